import { join } from "node:path";
import { expect, test } from "vitest";
import { readCases, runCase } from "../../../src/gate/policy/cases.js";
import { suppliedFacts } from "../../../src/gate/policy/supplied.js";
import { PolicySet } from "../../../src/policy/policy-set.js";
import { scratch } from "../../support/scratch.js";
import { forbid, withFile } from "./support.js";

const CASE = "cases:\n  - name: n\n    as: reporter\n    action: emit_to_seed\n    expect: deny\n";
const read = async (text) => readCases(join(scratch({ "c.yaml": text }), "c.yaml"), await suppliedFacts());

test.each([
  ["no cases", "", /c\.yaml:1:1: cases: this key is missing/],
  ["an empty list", "cases: []", /at least one case/],
  ["a misspelt key", `${CASE}    contxt: {}\n`, /c\.yaml:6:5: .*no such key/],
  [
    "a misspelt fact",
    `${CASE}    resource: { severty: low }\n`,
    /c\.yaml:6:17: there is no such fact; resource has .*severity/,
  ],
  ["a fact called __proto__", `${CASE}    resource: { __proto__: low }\n`, /no such fact/],
  [
    "a fact of another type",
    `${CASE}    context: { call: { closed: "yes" } }\n`,
    /c\.yaml:6:24: context\.call\.closed is not a Bool/,
  ],
  ["an unknown action", CASE.replace("emit_to_seed", "emit"), /c\.yaml:4:5: there is no such action/],
  ["an unknown principal", CASE.replace("reporter", "ada"), /c\.yaml:3:5: .*kind: agent/],
  ["another expectation", CASE.replace("deny", "denied"), /c\.yaml:5:5: .*one of allow, deny/],
])("a file with %s is refused", async (_, text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test("a severity and its rank follow from each other", async () => {
  for (const stated of ["severity: high", "severity_rank: 3"]) {
    const [{ request }] = await read(`${CASE}    resource: { ${stated} }\n`);
    expect(request.resource.attrs).toMatchObject({ severity: "high", severity_rank: 3, closing_review: "none" });
  }
});

test("a policy error does not pass for the denial that a case expects", async () => {
  const policies = PolicySet.load(withFile(forbid("sums", "emit_to_seed", "9223372036854775807 + 1 > 0")));
  const [each] = await read(CASE);
  expect(runCase(policies, each)).toMatchObject({ ok: false, actual: { decision: "deny", reasons: ["policy-error"] } });
});
