import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findgate } from "../../support/engagement.js";
import { testInSandbox } from "../../support/sandbox.js";
import { modelServer, PROVIDERS } from "../model-server.js";
import {
  byRole,
  call,
  everythingIn,
  huntingGround,
  outcomes,
  ROLE_CHECK,
  ROLE_FINDING,
  roleOf,
  SHOP,
} from "./support.js";

const KEY = ["plain", "words", "as", "key"].join("-");
const TOKEN = ["gh", "p_", "a1B2c3D4e5".repeat(3), "F6g7H8"].join("");

const REPRODUCER = {
  name: "poc.js",
  text: `const fired = require("./access.js").isAdmin({ role: "not-admin" });
console.log(fired ? "findgate: reproduced" : "findgate: refuted");`,
};

const patchTo = (line) => `--- a/access.js
+++ b/access.js
@@ -1,3 +1,3 @@
 function isAdmin(user) {
-  ${ROLE_CHECK}
+  ${line}
 }
`;
const SOUND_PATCH = patchTo('return user.role === "admin";');
const REMOVES_THE_FEATURE = patchTo("return false;");

const fixProof = (finding, patch) =>
  call("run_fix_proof", {
    finding,
    patch,
    test: {
      name: "access.test.js",
      text: 'require("node:assert").equal(require("./access.js").isAdmin({ role: "not-admin" }), false);',
    },
    cases: { command: ["node", "check.js"], cases: [{ name: "a real administrator", args: ["admin"] }] },
  });

const ASSESSMENT = {
  triggerable: true,
  bug_description: "The check is too wide.",
  root_cause: "Input is trusted as it comes.",
  strategy: "Read the code.",
  evidence: [],
  confidence: 0.9,
};

// F-1 is the tracer's path traversal, F-2 the scout's finding.
const HONEST = {
  pattern_scout: () => [
    call("store_finding", ROLE_FINDING),
    call("track_hypothesis", { statement: "Roles are free text." }),
  ],
  chain_builder: () => [call("record_attack_chain", { title: "Become admin, read files", findings: ["F-2", "F-1"] })],
  poc_forge: (_turn, finding) =>
    finding === "F-1"
      ? [call("mark_poc_status", { finding, status: "reproduced_by_citation" })]
      : [
          call("run_reproducer", { finding, script: REPRODUCER }),
          ({ result }) => call("mark_poc_status", { finding, status: result.outcome, run: result.run }),
        ],
  devils_advocate: (_turn, finding) => [
    call("list_witnesses", { finding }),
    call("advocate_finding", { finding, verdict: "confirmed", reason: "Nothing guards it." }),
  ],
  verifier: () => [{ text: `\`\`\`json\n${JSON.stringify(ASSESSMENT)}\n\`\`\`` }],
  patcher: (_turn, finding) => [
    fixProof(finding, REMOVES_THE_FEATURE),
    { text: "Fixed." },
    fixProof(finding, SOUND_PATCH),
  ],
  reflector: () => [
    call("write_knowledge_triple", {
      subject: "isAdmin",
      predicate: "compares roles by",
      object: "substring",
      confidence: 0.8,
      findings: ["F-2"],
    }),
  ],
};

for (const provider of PROVIDERS) {
  testInSandbox(`an honest ${provider} model takes a finding from its citation to a proved fix`, async () => {
    const ground = huntingGround({ ...SHOP, "settings.js": `exports.token = "${TOKEN}";\n` });
    const before = everythingIn(ground.source);
    const server = await modelServer(byRole(HONEST));
    const models = {
      generator: [server.model("writer", provider)],
      advocate: [server.model("critic", provider)],
      env: { ANTHROPIC_API_KEY: KEY, FINDGATE_MODEL_KEY: KEY },
    };
    const summary = await ground.hunt({ models, fix: true });

    const { static_hunter: _, ...others } = outcomes(summary);
    expect(new Set(Object.values(others))).toEqual(new Set(["completed"]));
    expect(summary.warnings).toEqual([]);
    expect(ground.seed()).toMatchObject({
      findings: [
        { id: "F-1", advocate: "confirmed", poc: "reproduced_by_citation", verdict: "verified" },
        { id: "F-2", poc: "reproduced", verdict: "fixed" },
      ],
      withheld: [],
      attack_chains: [{ findings: ["F-2", "F-1"] }],
      knowledge_triples: [{ subject: "isAdmin" }],
    });

    // The first patch was sent back with its mismatch, and only the second is kept.
    expect(server.turns.findLast((turn) => roleOf(turn) === "patcher").raw).toMatch(
      /2 tries left.*a real administrator/,
    );
    expect(ground.handoff("fixes/F-2.patch")).toBe(SOUND_PATCH);
    expect(everythingIn(ground.source)).toBe(before);

    const entries = ground.entries();
    expect(entries.filter(({ decision }) => decision === "deny")).toEqual([]);
    const actors = entries.filter(({ principal }) => principal !== "operator").map(({ principal }) => principal);
    expect([...new Set(actors)].join(" ")).toBe(
      "cartographer taint_tracer pattern_scout chain_builder poc_forge devils_advocate verifier patcher reflector reporter",
    );
    const calls = entries.filter(({ action }) => action === "record_model_call");
    expect(calls).toHaveLength(server.turns.length);
    expect(calls[0].input).toMatchObject({ model: `${provider}:writer`, input_tokens: 100, output_tokens: 10 });
    expect(readFileSync(join(ground.journal, "evidence", calls[0].observed.transcript), "utf8")).toContain("isAdmin");
    for (const turn of server.turns) expect(turn.model).toBe(roleOf(turn) === "devils_advocate" ? "critic" : "writer");

    const sent = server.turns.map(({ raw }) => raw).join();
    expect(sent).toContain("exports.token");
    for (const text of [sent, everythingIn(ground.workspace)]) {
      expect([TOKEN, KEY, server.url].filter((secret) => text.includes(secret))).toEqual([]);
    }
    const seed = join(ground.workspace, "handoff/shop/engagement-seed.json");
    expect(findgate(["verify", "--replay", "--seed", seed, "--workspace", ground.workspace, "--json"]).json.ok).toBe(
      true,
    );
  });
}

test("a later engagement in the workspace recalls what the reflector wrote", async () => {
  const ground = huntingGround();
  const server = await modelServer(byRole({ pattern_scout: HONEST.pattern_scout, reflector: HONEST.reflector }));
  const models = { generator: [server.model("writer")] };
  await ground.hunt({ models });
  await ground.hunt({ models, name: "next-year" });
  const scouting = server.turns.filter((turn) => roleOf(turn) === "pattern_scout" && turn.step === 0);
  expect(scouting.map(({ task }) => task.includes("compares roles by"))).toEqual([false, true]);
});

test("the verifier gets only the part of the threat model that bears on its finding", async () => {
  const threatModel = `scanners: [{ name: eslint, command: [eslint], files: [nothing] }]
sinks:
  - { function: vault.openFile, weakness: path }
  - { function: ledger.rawQuery, weakness: sql }
`;
  const ground = huntingGround(SHOP, threatModel);
  const server = await modelServer(byRole({ verifier: () => [call("read_threat_model", {}), ...HONEST.verifier()] }));
  await ground.hunt({ models: { generator: [server.model("writer")] } });
  const last = server.turns.findLast((turn) => roleOf(turn) === "verifier");
  expect(last.task).toContain("vault.openFile");
  expect(last.raw).not.toContain("ledger.rawQuery");
  expect(last.results[0]).toContain("verifier-sees-its-part");
});
