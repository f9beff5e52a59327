import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeLimit } from "../../../src/report/limit-words.js";
import { BIN, findgate, REPOSITORY } from "../../support/engagement.js";
import { findProgram, testNeeding } from "../../support/needs.js";
import { hasSandbox, testInSandbox } from "../../support/sandbox.js";
import { scratch } from "../../support/scratch.js";
import { modelServer } from "../model-server.js";
import { everythingIn, huntingGround, outcomes, SHOP } from "./support.js";

const NO_MODELS = { FINDGATE_MODEL: "", FINDGATE_ADVOCATE_MODEL: "", FINDGATE_MODELS_FILE: "" };
const run = (args, env) => findgate(args, { env: { ...NO_MODELS, ...env } });
const testWithScanners = testNeeding(hasSandbox && findProgram("eslint") && findProgram("bandit"), "ESLint and Bandit");

testWithScanners("with no model, the example app's real faults are handed over and its false alarms withheld", () => {
  const [workspace, source] = [scratch(), join(REPOSITORY, "examples/app")];
  const out = join(workspace, "hand off");
  const hunted = run(["hunt", source, "--workspace", workspace, "--out", out, "--json"]);
  expect(hunted.status).toBe(0);
  expect(hunted.stderr).toMatch(/static_hunter .*eslint 5 results, bandit 6 results/);

  const { findings } = run(["list", "--workspace", workspace, "--json"]).json;
  const places = (withheld) => [
    ...new Set(
      findings
        .filter((each) => each.withheld === withheld)
        .map(({ location }) => `${location.path}:${location.start_line}`)
        .sort(),
    ),
  ];
  expect(places(false)).toEqual([
    "reports/accounts.py:11",
    "reports/exports.py:12",
    "reports/parcels.py:14",
    "web/documents.js:14",
    "web/printers.js:8",
  ]);
  expect(places(true)).toHaveLength(6);
  const seed = join(out, "engagement-seed.json");
  expect(run(["verify", "--replay", "--seed", seed, "--workspace", workspace]).status).toBe(0);
});

testWithScanners("a line separator cannot move a real result onto a line that can be proved safe", async () => {
  const code = (separator) => `const { exec } = require("node:child_process");
const pick = (all) => (all ? "ls -a" : "ls");
/*${separator}*/ exports.run = (command) => exec(command);
exports.list = (all) => exec(pick(all));
`;
  const ground = huntingGround({ "plain.js": code(" "), "shifted.js": code("\u2028") }, "{}");
  await ground.hunt();
  expect(ground.seed().withheld.map(({ location }) => location)).toMatchObject([{ path: "plain.js", start_line: 4 }]);
});

test("on a bare machine the handoff names each stage and scanner that did not run, and why", () => {
  const ground = huntingGround({ ...SHOP, "tool.py": "", "main.go": "" });
  const hunted = run(["hunt", ground.source, "--workspace", ground.workspace, "--fix", "--json"], { PATH: scratch() });
  expect(hunted.status).toBe(0);
  expect(hunted.json.report.findings).toBe(1);
  const limits = ground.seed().limits.map(describeLimit);
  for (const stage of ["pattern_scout", "chain_builder", "poc_forge", "patcher", "reflector"]) {
    expect(limits).toContain(`The stage ${stage} did not run: no model is configured.`);
  }
  expect(limits.join("\n")).toMatch(/eslint did not scan 3 files.*\nbandit did not scan 1 file.*\nruff.*\n.*1 Go file/);
  expect(ground.handoff("report.md")).toContain("no scanner could run");
});

test("a second hunt of the same tree adds no finding", async () => {
  const ground = huntingGround();
  await ground.hunt();
  expect(await ground.hunt()).toMatchObject({ hunt: "hunt-2", resumed: false, report: { findings: 1 } });
});

test("a hunt does not drift onto another tree, a changed tree or another threat model", async () => {
  const ground = huntingGround();
  await ground.hunt();
  const { length } = ground.entries();
  await expect(ground.hunt({ source: scratch({ "other.js": "" }) })).rejects.toMatchObject({ code: "other-tree" });
  const threatModel = join(scratch({ "other.yaml": "scope: { exclude: [server.js] }" }), "other.yaml");
  await expect(ground.hunt({ threatModel })).rejects.toMatchObject({ code: "other-threat-model" });

  const moved = scratch();
  cpSync(ground.source, moved, { recursive: true });
  appendFileSync(join(ground.source, "server.js"), "// edited\n");
  await expect(ground.hunt()).rejects.toThrow(/1 file changed .*server.js.*findgate repin/);
  expect(ground.entries()).toHaveLength(length);
  expect((await ground.hunt({ source: moved })).report.findings).toBe(1);
});

test("a file added since the tree was pinned is a gap", async () => {
  const ground = huntingGround();
  await ground.hunt();
  writeFileSync(join(ground.source, "new.js"), "");
  const { stages } = await ground.hunt();
  expect(stages[1].gaps).toEqual(["The hunt did not see 1 file added since the tree was pinned: new.js."]);
});

test("a repin under a running hunt ends it, and the next hunt starts afresh", async () => {
  const ground = huntingGround();
  const onEvent = ({ type, stage }) => {
    if (type !== "stage_ended" || stage !== "specifier") return;
    appendFileSync(join(ground.source, "server.js"), "// edited\n");
    expect(run(["repin", "--workspace", ground.workspace]).status).toBe(0);
  };
  await expect(ground.hunt({ onEvent })).rejects.toThrow("hunt-stays-on-its-tree");
  const next = await ground.hunt();
  expect([next.hunt, outcomes(next).report]).toEqual(["hunt-2", "completed"]);
});

test.each([
  ["SIGINT", 130],
  ["SIGKILL", null],
])("after %s the same command resumes", async (signal, status) => {
  const ground = huntingGround();
  const server = await modelServer(() => new Promise(() => child.kill(signal)));
  const args = ["hunt", ground.source, "--workspace", ground.workspace, "--threat-model", ground.threatModel, "--json"];
  const env = { PATH: process.env.PATH, FINDGATE_MODEL: server.model("slow") };
  const child = spawn(process.execPath, [BIN, ...args], { env, stdio: "ignore" });
  expect((await once(child, "exit"))[0]).toBe(status);

  const resumed = run(args);
  expect(resumed.json).toMatchObject({ hunt: "hunt-1", resumed: true, report: { findings: 1 } });
  expect(resumed.stderr).not.toContain("cartographer");
});

test.each([
  [["no-such-folder"], "no-such-folder"],
  [[".", "--model", "large"], "PROVIDER:MODEL"],
  [[".", "--max-steps", "0"], "from 1 to"],
])("hunt %j is refused before anything is written", (args, said) => {
  const workspace = join(scratch(), "workspace");
  const refused = run(["hunt", ...args, "--workspace", workspace]);
  expect([refused.status, existsSync(workspace)]).toEqual([2, false]);
  expect(refused.stderr).toContain(said);
});

test("doctor says how to install what is missing", () => {
  const { status, stdout } = run(["doctor"], { PATH: scratch() });
  expect(status).toBe(0);
  expect(stdout).toMatch(/sandbox +missing .*bubblewrap/);
  expect(stdout).toMatch(/flawfinder +missing[\s\S]*apt-get install flawfinder/);
});

testWithScanners("doctor gives the version of what works", () => {
  const bandit = run(["doctor", "--json"]).json.scanners.find(({ name }) => name === "bandit");
  expect(bandit).toMatchObject({ status: "ready", version: expect.stringMatching(/^bandit \d/) });
});

testInSandbox("a scanner that crashes is a limit of the handoff, with what it printed kept as evidence", async () => {
  const ground = huntingGround(SHOP, 'scanners: [{ name: eslint, command: [ls, no-such-rules], files: ["*.js"] }]');
  expect(outcomes(await ground.hunt()).static_hunter).toBe("partial");
  expect(
    ground
      .seed()
      .limits.map(describeLimit)
      .filter((message) => /eslint.*status 2/.test(message)),
  ).toHaveLength(1);
  expect(everythingIn(join(ground.journal, "evidence"))).toMatch(/"version":"ls .*no-such-rules/);
});

testNeeding(hasSandbox && findProgram("eslint"), "bubblewrap and ESLint")(
  "a file that crowds out the other findings is named, with how to leave it out",
  async () => {
    const { warnings } = await huntingGround(
      { "vendor.js": "eval(x);\n".repeat(100), "own.js": "eval(y);" },
      "{}",
    ).hunt();
    expect(warnings).toEqual([expect.stringMatching(/^100 of 101 findings lie in vendor.js.*scope.exclude/)]);
  },
);
