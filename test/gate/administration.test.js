import { appendFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { aFinding, newEngagement } from "../support/engagement.js";

test("a principal acts by the roles that it has now", async () => {
  const { as } = await newEngagement();
  const store = async () => (await as("scout-2").storeFinding(aFinding())).decision;

  await as("operator").setPrincipal({ name: "scout-2", kind: "agent", roles: ["pattern_scout"] });
  expect(await store()).toBe("allow");
  await as("operator").setPrincipal({ name: "scout-2", kind: "agent", roles: ["pattern_scout", "devils_advocate"] });
  expect(await store()).toBe("deny");
  await as("operator").setPrincipal({ name: "scout-2", kind: "agent", roles: ["pattern_scout"] });
  await as("operator").removePrincipal({ name: "scout-2" });
  expect(await store()).toBe("deny");
});

test("an agent neither administers nor reviews, whatever its roles", async () => {
  const { as } = await newEngagement();
  await as("pattern_scout").storeFinding(aFinding());
  await as("operator").setPrincipal({ name: "bot", kind: "agent", roles: ["operator", "reviewer"] });

  const promotion = await as("bot").setPrincipal({ name: "bot", kind: "person", roles: ["reviewer"] });
  const review = await as("bot").reviewFinding({ finding: "F-1", outcome: "dismissed", reason: "Noise." });
  expect(promotion.reasons).toEqual(["only-people-administer"]);
  expect(review.reasons).toEqual(["only-people-review"]);
});

test("the last operator cannot lock everyone out", async () => {
  const { as } = await newEngagement();
  const leave = () => as("operator").removePrincipal({ name: "operator" });

  expect((await leave()).reasons).toEqual(["an-operator-remains"]);
  await as("operator").setPrincipal({ name: "second", kind: "person", roles: ["operator"] });
  expect((await leave()).decision).toBe("allow");
});

test("a closed engagement takes no more findings, but is still handed off", async () => {
  const { as } = await newEngagement();
  await as("pattern_scout").storeFinding(aFinding());
  await as("operator").closeEngagement();

  expect((await as("pattern_scout").storeFinding(aFinding())).reasons).toEqual(["closed-is-final"]);
  expect((await as("reporter").emitToSeed({ finding: "F-1" })).decision).toBe("allow");
});

test("evidence that decisions rest on cannot be withdrawn", async () => {
  const { as, entries, journal } = await newEngagement();
  const [opening] = entries();

  for (const evidence of [opening.policies, opening.observed.specifier_hash]) {
    const answer = await as("operator").withdrawEvidence({ evidence, reason: "A secret." });
    expect(answer.reasons).toEqual(["deciding-evidence-stays"]);
    expect(existsSync(join(journal, "evidence", evidence))).toBe(true);
  }
});

test("the pinned policies decide, with a warning, when the folder was edited", async () => {
  const { run, workspace } = await newEngagement();
  appendFileSync(join(workspace, "policies/roles.cedar"), '@id("anything") permit (principal, action, resource);');

  const { status, stderr } = run(["submit", "--as", "verifier"], {
    input: JSON.stringify({ action: "store_finding", ...aFinding() }),
  });
  expect(status).toBe(3);
  expect(stderr).toMatch(/policies\/ differs from the pinned policies/);
});

test("attack chains and knowledge triples rest on stored findings only", async () => {
  const { as } = await newEngagement();
  await as("pattern_scout").storeFinding(aFinding());
  const triple = { subject: "/ping", predicate: "trusts", object: "host", confidence: 0.9 };

  expect((await as("reflector").writeKnowledgeTriple({ ...triple, findings: ["F-1"] })).resource).toBe("K-1");
  expect((await as("chain_builder").recordAttackChain({ title: "In", findings: ["F-1"] })).resource).toBe("A-1");
  const invented = await as("reflector").writeKnowledgeTriple({ ...triple, findings: ["F-1", "F-2"] });
  expect(invented.reasons).toEqual(["linked-findings-must-exist"]);
  expect(invented.message).toMatch(/no finding "F-2"/);
});

test("a private key that cannot be read stops writing, and not reading", async () => {
  const { workspace, run } = await newEngagement();
  const privateKey = join(workspace, "keys/acme.key");
  rmSync(privateKey);
  mkdirSync(privateKey);
  expect((await run(["list"])).status).toBe(0);
  expect((await run(["trace"])).stderr).toContain("where this user can read it");
});
