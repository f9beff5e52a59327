import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCases, runCase } from "../../../src/gate/policy/cases.js";
import { checkInvariants } from "../../../src/gate/policy/invariants.js";
import { suppliedFacts } from "../../../src/gate/policy/supplied.js";
import { readBundle } from "../../../src/policy/bundle.js";
import { findFormatProblem } from "../../../src/policy/format.js";
import { PolicySet } from "../../../src/policy/policy-set.js";
import { APP, aFinding, newEngagement, REPOSITORY } from "../../support/engagement.js";
import { scratch } from "../../support/scratch.js";
import { DEFAULT_CASES, DEFAULTS, policyFiles } from "./support.js";

const EXAMPLES = join(REPOSITORY, "examples/policies");
const WITHHOLDING = "nothing-withheld-without-cause";

/** For each variant: the invariants that it breaks, and the default cases that it means to change. */
const VARIANTS = {
  "accepted-risk-90-days": [[], []],
  "located-in-tests": [["no-unproven-rebuttal"], []],
  "second-reviewer": [[], []],
  "severity-floor": [[WITHHOLDING], ["an open finding is handed off"]],
  "withhold-refuted": [[WITHHOLDING], ["so is one whose reproducer was refuted"]],
};

function bundleOf(variant) {
  const folder = join(scratch(policyFiles(DEFAULTS)), "policies");
  cpSync(join(EXAMPLES, variant), folder, { recursive: true });
  return readBundle(folder);
}

async function failingCases(policies, path) {
  const cases = await readCases(path, await suppliedFacts());
  return cases.filter((each) => !runCase(policies, each).ok).map(({ name }) => name);
}

async function engagementUnder(variant, files, options) {
  const opened = await newEngagement(files, options);
  const request = { bundle: await bundleOf(variant), break_invariants: VARIANTS[variant][0] };
  expect((await opened.as("operator").applyPolicies(request)).decision).toBe("allow");
  const withheld = async () => (await opened.engagement.list({ withheld: true })).findings.map(({ id }) => id);
  return { ...opened, withheld };
}

test.each(readdirSync(EXAMPLES))("%s changes what it says, and nothing else", async (variant) => {
  const [breaks, changes] = VARIANTS[variant];
  const policies = PolicySet.load(await bundleOf(variant));
  const ownCases = join(EXAMPLES, variant, "tests.yaml");
  expect(await failingCases(policies, ownCases)).toEqual([]);
  expect(await failingCases(PolicySet.load(DEFAULTS), ownCases)).not.toEqual([]);
  expect(await failingCases(policies, DEFAULT_CASES)).toEqual(changes);
  const failing = checkInvariants(policies, await suppliedFacts()).filter(({ status }) => status !== "holds");
  expect(failing).toMatchObject(breaks.map((id) => ({ id, status: "broken" })));
  const own = policies.bundle.files.filter(({ name }) => readdirSync(join(EXAMPLES, variant)).includes(name));
  expect(own.flatMap((file) => findFormatProblem(file) ?? [])).toEqual([]);
});

test("through the gate, a critical finding takes two different people", async () => {
  const { as, withheld } = await engagementUnder("second-reviewer");
  await as("operator").setPrincipal({ name: "ada", kind: "person", roles: ["reviewer"] });
  await as("pattern_scout").storeFinding(aFinding({ severity: "critical" }));
  const dismissal = { finding: "F-1", outcome: "dismissed", reason: "Only reachable from localhost." };
  await as("operator").reviewFinding(dismissal);
  await as("operator").reviewFinding(dismissal);
  expect((await as("operator").reviewFinding({ ...dismissal, severity: "low" })).decision).toBe("deny");
  expect(await withheld()).toEqual([]);
  await as("ada").reviewFinding(dismissal);
  expect(await withheld()).toEqual(["F-1"]);
});

test("through the gate, an accepted risk is back after its 90 days", async () => {
  let now = new Date("2100-01-01T00:00:00Z");
  const { as, withheld } = await engagementUnder("accepted-risk-90-days", APP, { now: () => now });
  await as("pattern_scout").storeFinding(aFinding());
  const accept = (expires) =>
    as("operator").reviewFinding({ finding: "F-1", outcome: "accepted_risk", reason: "Retired soon.", expires });
  expect([(await accept("2100-04-02")).decision, (await accept("2100-04-01")).decision]).toEqual(["deny", "allow"]);
  expect(await withheld()).toEqual(["F-1"]);
  now = new Date("2100-04-01T00:00:00Z");
  expect(await withheld()).toEqual([]);
});

test("through the gate, a located witness counts in a test folder only", async () => {
  const { as, withheld } = await engagementUnder("located-in-tests", { ...APP, "test/app.js": APP["src/app.js"] });
  for (const path of ["src/app.js", "test/app.js", "test/../src/app.js"]) {
    const location = { path, start_line: 5 };
    const { resource: finding } = await as("pattern_scout").storeFinding(
      aFinding({ location, title: path, citations: [{ type: "code", ...location, quote: "exec(" }] }),
    );
    const witnesses = [{ type: "constant_caller", ...location, quote: "exec(" }];
    await as("devils_advocate").advocateFinding({
      finding,
      verdict: "rebutted",
      reason: "Only tests call it.",
      witnesses,
    });
  }
  expect(await withheld()).toEqual(["F-2"]);
});
