import { existsSync } from "node:fs";
import { join } from "node:path";
import { FIRST_PRINCIPALS } from "../../../engagement/principals.js";
import { DEFAULT_POLICIES } from "../../../gate/furnish.js";
import { type CaseResult, readCases, runCase } from "../../../gate/policy/cases.js";
import { rolesOf } from "../../../gate/policy/spelling.js";
import { suppliedFacts } from "../../../gate/policy/supplied.js";
import type { Call } from "../../call.js";
import { EXIT, type ExitStatus } from "../../exit.js";
import { type FolderOption, loadFolder, policyFolder } from "./folder.js";

const CASES_FILE = "tests.yaml";

export async function run({ args: [named], options, out }: Call<FolderOption, [string[]]>): Promise<ExitStatus> {
  const folder = policyFolder(options);
  const policies = await loadFolder(folder);
  const usual = join(existsSync(join(folder, CASES_FILE)) ? folder : DEFAULT_POLICIES, CASES_FILE);
  const files = named.length > 0 ? named : [usual];

  const cases: CaseResult[] = [];
  const roles = rolesOf(FIRST_PRINCIPALS, [...policies.rules.values()]);
  for (const path of files) {
    for (const each of await readCases(path, await suppliedFacts())) {
      cases.push(runCase(policies, each));
      for (const role of each.request.principal.roles.filter((role) => !roles.has(role)))
        out.warn(`${each.place}: no rule names the role ${JSON.stringify(role)}.`);
    }
  }
  const failed = cases.filter(({ ok }) => !ok);
  const deciding = new Set(cases.flatMap(({ actual }) => actual.reasons));
  const untested = [...policies.rules.keys()].filter((id) => !deciding.has(id));
  const counts = { passed: cases.length - failed.length, failed: failed.length };

  out.result({ ok: failed.length === 0, ...counts, cases, untested_rules: untested }, () => [
    ...failed.flatMap(describeFailure),
    `${counts.passed} passed, ${counts.failed} failed, from ${files.join(", ")}.`,
    ...(untested.length > 0 && named.length === 0 ? [`No case is decided by: ${untested.join(", ")}.`] : []),
  ]);
  return failed.length === 0 ? EXIT.done : EXIT.failed;
}

function describeFailure({ name, place, expected, actual }: CaseResult): string[] {
  return [
    `${place}: ${name}`,
    `  expected ${expected.decision}${expected.reasons ? ` (${expected.reasons.join(", ")})` : ""}`,
    `  but got  ${actual.decision} (${[...actual.reasons, ...actual.errors].join(", ")})`,
  ];
}
