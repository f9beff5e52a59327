import { expect, test } from "vitest";
import { diffPolicies } from "../../../src/gate/policy/diff.js";
import { PolicySet } from "../../../src/policy/policy-set.js";
import { aFinding, newEngagement } from "../../support/engagement.js";
import { DEFAULTS, forbid, withFile, withoutRule, withSchema } from "./support.js";

test("a rule on a fact that the pinned schema never recorded is judged on the real fact", async () => {
  const { as, gate } = await newEngagement();
  await as("operator").applyPolicies({ bundle: withSchema(/^ *origin:.*\n/m, "") });
  const { seq } = await as("pattern_scout").storeFinding(aFinding());
  const edited = PolicySet.load(withFile(forbid("scanners-only", "store_finding", 'resource.origin == "agent"')));
  const { flips } = await diffPolicies(gate, edited);
  expect(flips).toMatchObject([{ seq, edited: { reasons: ["scanners-only"] }, earlier_policies: false }]);
});

test("policies under which no report could be made say so, and the same policies change nothing", async () => {
  const { as, gate } = await newEngagement();
  await as("pattern_scout").storeFinding(aFinding());
  const nothing = { compared: 2, flips: [], entering: [], leaving: [], stopping: [] };
  expect(await diffPolicies(gate, PolicySet.load(DEFAULTS))).toEqual(nothing);
  const diff = await diffPolicies(gate, PolicySet.load(withoutRule("reporter-hands-off")));
  expect(diff).toMatchObject({ ...nothing, stopping: [{ id: "F-1", reasons: ["default-deny"] }] });
});
