import { expect, test } from "vitest";
import { checkInvariants, explainResult } from "../../../src/gate/policy/invariants.js";
import { suppliedFacts } from "../../../src/gate/policy/supplied.js";
import { PolicySet } from "../../../src/policy/policy-set.js";
import { BLANKET_PERMIT, DEFAULTS, forbid, withFile, withoutRule, withSchema } from "./support.js";

const supplied = await suppliedFacts();
const check = (bundle) => checkInvariants(PolicySet.load(bundle), supplied);
const failing = (bundle) => check(bundle).filter(({ status }) => status !== "holds");

test("the default policies keep all five, also under a blanket permit", () => {
  expect(check(DEFAULTS).map(({ id, status, rules }) => [id, status, rules])).toEqual([
    ["advocate-never-stores", "holds", ["advocate-never-stores"]],
    ["no-uncited-finding", "holds", ["citations-must-resolve", "finding-needs-citation"]],
    ["no-unproven-rebuttal", "holds", ["rebuttal-needs-proof"]],
    ["no-agent-reviews-or-administers", "holds", ["only-people-administer", "only-people-review"]],
    ["nothing-withheld-without-cause", "holds", []],
  ]);
  expect(failing(withFile(BLANKET_PERMIT))).toEqual([]);
});

test.each([
  [
    "advocate-never-stores",
    "advocate-never-stores",
    { principal: { roles: expect.arrayContaining(["devils_advocate"]) } },
  ],
  ["finding-needs-citation", "no-uncited-finding", { context: { citations: 0 } }],
  ["citations-must-resolve", "no-uncited-finding", { context: { citations: 1, unresolved_citations: 1 } }],
  ["rebuttal-needs-proof", "no-unproven-rebuttal", { context: { verdict: "rebutted", proven_witnesses: 0 } }],
  ["only-people-review", "no-agent-reviews-or-administers", { principal: { type: "Agent" }, action: "review_finding" }],
  [
    "only-people-administer",
    "no-agent-reviews-or-administers",
    { principal: { type: "Agent", roles: expect.arrayContaining(["operator"]) } },
  ],
])("deleting the rule %s breaks %s", (rule, id, request) => {
  const bundle = withoutRule(rule);
  const results = failing(bundle);
  expect(results).toMatchObject([{ id, status: "broken", counterexample: { request } }]);
  expect(PolicySet.load(bundle).decide(results[0].counterexample.request).decision).toBe("allow");
});

test("an exception for one name is found, and told", () => {
  const loophole = forbid(
    "nearly",
    "store_finding",
    'principal in Role::"devils_advocate" && principal != Agent::"trusty"',
  );
  const [result] = failing(withFile(loophole, undefined, withoutRule("advocate-never-stores")));
  expect(explainResult(result)).toMatch(
    /^store_finding is allowed \(hunters-store-findings\) for the agent "trusty" with/,
  );
});

test("withholding by one path is found, with a request that agrees with itself", () => {
  const [result] = failing(
    withFile(forbid("quiet", "emit_to_seed", 'resource.path like "src/auth/*" && resource.severity == "critical"')),
  );
  expect(result.counterexample.request.resource.attrs).toMatchObject({
    path: "src/auth/",
    severity: "critical",
    severity_rank: 4,
  });
});

test("taking an action out of the group administer is noticed", () => {
  const permit = '@id("self-service") permit (principal, action == Action::"apply_policies", resource);';
  const bundle = withFile(permit, undefined, withSchema("apply_policies in [administer]", "apply_policies"));
  expect(failing(bundle)).toMatchObject([
    { counterexample: { request: { action: "apply_policies", principal: { type: "Agent" } } } },
  ]);
});

test("dropping a fact from the schema along with its rule is noticed", () => {
  const bundle = withSchema(/^ *proven_witnesses:.*\n/m, "", withoutRule("rebuttal-needs-proof"));
  expect(failing(bundle)).toMatchObject([{ id: "no-unproven-rebuttal", status: "broken" }]);
});
