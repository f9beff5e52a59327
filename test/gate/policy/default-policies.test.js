import { describe, expect, test } from "vitest";
import { ACTIONS } from "../../../src/gate/actions/index.js";
import { readCases, runCase } from "../../../src/gate/policy/cases.js";
import { suppliedFacts } from "../../../src/gate/policy/supplied.js";
import { ActionPolicy } from "../../../src/policy/action-policy.js";
import { findFormatProblem } from "../../../src/policy/format.js";
import { PolicySet } from "../../../src/policy/policy-set.js";
import { parseSchema } from "../../../src/policy/schema.js";
import { aFinding, newEngagement } from "../../support/engagement.js";
import { BLANKET_PERMIT, DEFAULT_CASES, DEFAULTS, withFile } from "./support.js";

const policies = PolicySet.load(DEFAULTS);
const cases = await readCases(DEFAULT_CASES, await suppliedFacts());
const { groups } = parseSchema(DEFAULTS.schema);

/** What Cedar decides when one rule is left out. Only the rules for the request's action are parsed again. */
function decideWithout(id, request) {
  const { shape, rules } = policies.actions.get(request.action);
  const others = rules.filter((rule) => rule.id !== id);
  return new ActionPolicy(shape, others, groups).evaluate(request).decision;
}

test("every case in policies/tests.yaml passes", () => {
  expect(cases.map((each) => runCase(policies, each)).filter(({ ok }) => !ok)).toEqual([]);
});

describe("deleting a default rule fails a case in policies/tests.yaml", () => {
  test.each([...policies.rules.keys()])("%s", (id) => {
    const decided = cases.filter(({ request }) => policies.decide(request).reasons.includes(id));
    const failing = decided.filter(({ request, expect }) => decideWithout(id, request) !== expect);
    expect(failing.length, `Add a case to policies/tests.yaml whose decision turns on ${id} alone.`).toBeGreaterThan(0);
  });
});

test("every rule has a sentence, every forbid a fix, and Cedar finds nothing suspect", () => {
  const unexplained = ({ effect, annotations }) => !annotations.rule || (effect === "forbid" && !annotations.fix);
  expect([...policies.rules.values()].filter(unexplained).map(({ id }) => id)).toEqual([]);
  expect(policies.warnings).toEqual([]);
});

test("the files are laid out as the formatter would", () => {
  expect(DEFAULTS.files.flatMap((file) => findFormatProblem(file) ?? [])).toEqual([]);
});

test("the schema declares every action of the gate, and a rule permits each", () => {
  expect(Object.keys(ACTIONS).filter((action) => policies.permitsFor(action).length === 0)).toEqual([]);
});

test("devils_advocate_forbids_store_finding_unconditionally", async () => {
  const { as, engagement, entries } = await newEngagement();
  const bundle = withFile(BLANKET_PERMIT);
  expect((await as("operator").applyPolicies({ bundle })).decision).toBe("allow");
  const everyRole = ["devils_advocate", "pattern_scout", "static_hunter", "taint_tracer", "operator", "reviewer"];
  await as("operator").setPrincipal({ name: "many_hats", kind: "agent", roles: everyRole });
  await as("operator").setPrincipal({ name: "eve", kind: "person", roles: everyRole });

  for (const advocate of ["devils_advocate", "many_hats", "eve"]) {
    const denial = { decision: "deny", reasons: ["advocate-never-stores"] };
    expect(await as(advocate).storeFinding(aFinding())).toMatchObject(denial);
    expect(entries().at(-1)).toMatchObject({ ...denial, principal: advocate, action: "store_finding" });
  }
  expect((await engagement.list()).total).toBe(0);
  // The same finding passes for a role that only the blanket permit lets in.
  expect(await as("reflector").storeFinding(aFinding())).toMatchObject({
    decision: "allow",
    reasons: ["anything-goes"],
  });
});
