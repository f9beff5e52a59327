import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { initEngagement } from "../../../src/gate/init.js";
import { openGate } from "../../../src/gate/open.js";
import { sha256Hex } from "../../../src/journal/hash.js";
import { encodeBundle } from "../../../src/policy/bundle.js";
import { aFinding, newEngagement, readEntries } from "../../support/engagement.js";
import { scratch } from "../../support/scratch.js";
import { DEFAULTS, forbid, policyFiles, withFile, withoutRule, withSchema } from "./support.js";

const WITHHOLDING = "nothing-withheld-without-cause";
const FLOOR = withFile(forbid("floor", "emit_to_seed", "resource.severity_rank < 2"));
const canary = ["ghp", "_", "a1B2c3D4e5F6g7H8i9J0", "k1L2m3N4o5P6q7R8"].join("");

const REFUSED = [
  ["a broken invariant", FLOOR, /nothing-withheld-without-cause is broken.*\n.*--break-invariant nothing-withheld/],
  [
    "an undecided one",
    withFile(forbid("odd", "emit_to_seed", "resource.closing_reviewers * resource.severity_rank == 7")),
    /is undecided.*in odd/,
  ],
  ["no permit for the operator", withoutRule("operator-administers"), /lock the operator out.*default-deny/],
  [
    "a need for a token",
    withFile(forbid("tokens", "apply_policies", 'context.call.via != "token"')),
    /lock the operator out.*\(tokens\)/,
  ],
  [
    "a rule that fails",
    withFile(forbid("sums", "apply_policies", "9223372036854775807 + 1 > 0")),
    /lock the operator out.*overflow/,
  ],
  [
    "a fact that the gate lacks",
    withSchema("type Call = {", "type Call = {\n  mfa: Bool,"),
    /cedarschema:\d+:3: the gate supplies no fact `call\.mfa`/,
  ],
  [
    "an optional such fact",
    withSchema("entity Finding {", "entity Finding { team?: String,"),
    /no fact `team` about a Finding/,
  ],
  [
    "a fact of another type",
    withSchema("cwes: Set<String>", "cwes: String"),
    /`cwes` about a Candidate as Set<String>, not String/,
  ],
  ["an unknown action", withSchema("action issue_seed", "action deploy, issue_seed"), /no action `deploy`/],
  ["a mistake", withFile("permit (principal, action resource);"), /zz-own\.cedar:1:27/],
  ["a secret", withFile(`// fetch with\n// ${canary}\n`), /zz-own\.cedar:2:4: this looks like a secret/],
];

test("apply_policies refuses what may not be pinned, journals that, and stores no bundle", async () => {
  const { as, gate, entries, journal } = await newEngagement();
  const evidence = readdirSync(join(journal, "evidence"));
  for (const [name, bundle, message] of REFUSED) {
    expect(await as("operator").applyPolicies({ bundle }), name).toMatchObject({
      decision: "deny",
      message: expect.stringMatching(message),
    });
  }
  expect(
    entries()
      .slice(1)
      .map(({ decision }) => decision),
  ).toEqual(REFUSED.map(() => "deny"));
  expect(JSON.stringify(entries())).not.toContain(canary);
  expect(readdirSync(join(journal, "evidence"))).toEqual(evidence);
  expect((await gate.current()).policies).toBe(sha256Hex(encodeBundle(DEFAULTS)));
});

test.each(REFUSED)("init refuses %s, and writes nothing", async (_, bundle, message) => {
  const workspace = scratch(policyFiles(bundle));
  await expect(initEngagement({ workspace, name: "acme" })).rejects.toThrow(message);
  expect(readdirSync(workspace)).toEqual(["policies"]);
});

test("a named invariant may be broken, and stays on the record after it is mended", async () => {
  const { as, entries, workspace, engagement } = await newEngagement();
  const apply = (bundle, ...break_invariants) => as("operator").applyPolicies({ bundle, break_invariants });
  await as("pattern_scout").storeFinding(aFinding({ severity: "low" }));
  expect((await apply(FLOOR, "no-uncited-finding")).decision).toBe("deny");
  expect((await apply(FLOOR, WITHHOLDING, "all")).message).toMatch(/no invariant "all"/);
  const { seq } = await apply(FLOOR, WITHHOLDING);
  const floor = sha256Hex(encodeBundle(FLOOR));
  expect(entries()[seq]).toMatchObject({
    decision: "allow",
    input: { bundle: floor, break_invariants: [WITHHOLDING] },
    evidence: [floor],
  });
  expect((await engagement.list()).findings[0].withheld).toBe(true);

  await apply(DEFAULTS);
  expect(
    entries()
      .slice(seq)
      .map(({ policies }) => policies),
  ).toEqual([entries()[0].policies, floor]);
  const reopened = await openGate({ workspace });
  expect((await reopened.current()).policyHistory).toMatchObject([
    { seq: 0, broken_invariants: [] },
    { seq, policies: floor, broken_invariants: [{ id: WITHHOLDING, status: "broken" }] },
    { seq: seq + 1, broken_invariants: [] },
  ]);
  await reopened.close();
});

test("init journals the flag too", async () => {
  const workspace = scratch(policyFiles(FLOOR));
  await initEngagement({ workspace, name: "acme", breakInvariants: [WITHHOLDING] });
  expect(readEntries(join(workspace, "journal/acme"))).toMatchObject([
    { input: { break_invariants: [WITHHOLDING] }, observed: { broken_invariants: [{ id: WITHHOLDING }] } },
  ]);
});

test("an agent's bundle is not even looked at", async () => {
  const { as, entries, journal } = await newEngagement();
  await as("operator").setPrincipal({ name: "usurper", kind: "agent", roles: ["operator"] });
  const answer = await as("usurper").applyPolicies({ bundle: FLOOR, break_invariants: [WITHHOLDING] });
  expect(answer.reasons).toEqual(["only-people-administer"]);
  expect(entries().at(-1).observed).toBeNull();
  expect(existsSync(join(journal, "evidence", sha256Hex(encodeBundle(FLOOR))))).toBe(false);
});

test("the lock-out check goes by the operators that the engagement has", async () => {
  const { as } = await newEngagement();
  const bundle = withFile(forbid("only-ada", "apply_policies", 'principal != Person::"ada"'));
  expect((await as("operator").applyPolicies({ bundle })).decision).toBe("deny");
  await as("operator").setPrincipal({ name: "ada", kind: "person", roles: ["operator"] });
  expect((await as("operator").applyPolicies({ bundle })).decision).toBe("allow");
  expect((await as("ada").applyPolicies({ bundle: DEFAULTS })).decision).toBe("allow");
});

test("requests behind a change are decided by the new policies, whatever its line ends and order", async () => {
  const { as, entries } = await newEngagement();
  const bundle = withFile(forbid("frozen", "set_principal", "true"));
  const saved = {
    ...bundle,
    files: bundle.files.map(({ name, text }) => ({ name, text: text.replaceAll("\n", "\r\n") })).reverse(),
  };
  const operator = as("operator");
  const answers = await Promise.all([
    operator.applyPolicies({ bundle: saved }),
    operator.setPrincipal({ name: "a", kind: "agent", roles: [] }),
  ]);
  expect(answers[1].reasons).toEqual(["frozen"]);
  expect(entries().at(-1).policies).toBe(sha256Hex(encodeBundle(bundle)));
});

test("an older schema that declares fewer facts is accepted, and the gate passes only those", async () => {
  const { as, entries } = await newEngagement();
  expect((await as("operator").applyPolicies({ bundle: withSchema(/^ *in_scope:.*\n/m, "") })).decision).toBe("allow");
  expect((await as("pattern_scout").storeFinding(aFinding())).decision).toBe("allow");
  expect(entries().at(-1).facts.resource.attrs).not.toHaveProperty("in_scope");
});

test.each(["../x.cedar", "x.txt", ".x.cedar", "roles.cedar"])("a further file cannot be called %s", async (name) => {
  const { as } = await newEngagement();
  const answer = await as("operator").applyPolicies({
    bundle: { ...DEFAULTS, files: [...DEFAULTS.files, { name, text: "" }] },
  });
  expect(answer).toMatchObject({ reasons: ["invalid-request"], message: expect.stringContaining("file name") });
});
