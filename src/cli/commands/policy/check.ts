import { join } from "node:path";
import { FIRST_PRINCIPALS, type Principal } from "../../../engagement/principals.js";
import { writeOutputFile } from "../../../files.js";
import { findLockout, findUnfit } from "../../../gate/policy/admission.js";
import { checkInvariants, explainResult, type InvariantResult } from "../../../gate/policy/invariants.js";
import { findMisspellings } from "../../../gate/policy/spelling.js";
import { suppliedFacts } from "../../../gate/policy/supplied.js";
import { type Bundle, differingFiles, listPolicyFiles, readBundle } from "../../../policy/bundle.js";
import { formatProblem, type Problem } from "../../../policy/errors.js";
import { findFormatProblem, formatted } from "../../../policy/format.js";
import { plural } from "../../../text.js";
import type { Call } from "../../call.js";
import { EXIT, type ExitStatus } from "../../exit.js";
import { type FolderOption, policyFolder, tryLoad, withinFolder, withPinned } from "./folder.js";

interface Options extends FolderOption {
  readonly pinned?: boolean;
  readonly write?: boolean;
}

interface Findings {
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  /** Empty unless the policies are valid and fit the gate. */
  readonly invariants: readonly InvariantResult[];
  readonly lockout?: string | undefined;
  /** Actions of this release that the schema leaves out, and that are therefore always denied. */
  readonly undeclared_actions?: readonly string[];
}

export async function run(call: Call<Options>): Promise<ExitStatus> {
  const { options, out } = call;
  const folder = policyFolder(options);
  if (options.write) await layOut(folder, (path) => out.note(`Laid out ${path}.`));
  const bundle = await readBundle(folder);
  const inForce = options.pinned ? await withPinned(call, (gate) => gate.moment()) : undefined;
  const differing = inForce && differingFiles(bundle, inForce.policies.bundle);

  const found = await check(bundle, inForce ? [...inForce.state.principals.values()] : FIRST_PRINCIPALS);
  const findings = {
    ...found,
    problems: withinFolder(folder, found.problems),
    warnings: withinFolder(folder, found.warnings),
  };
  const failures =
    found.problems.length +
    found.invariants.filter(({ status }) => status !== "holds").length +
    Number(found.lockout !== undefined) +
    Number(Boolean(differing?.length));
  const pinned = differing && { in_force: differing.length === 0, differing_files: differing };
  out.result({ ok: failures === 0, ...findings, pinned }, () => [
    ...describe(findings),
    ...(differing
      ? [differing.length > 0 ? `Not what is in force: ${differing.join(", ")}.` : "These are the policies in force."]
      : []),
    failures === 0
      ? `${plural(bundle.files.length, "policy file")} checked, ${found.warnings.length > 0 ? `with ${plural(found.warnings.length, "warning")}` : "and nothing is wrong"}.`
      : `${plural(failures, "check")} failed.`,
  ]);
  return failures === 0 ? EXIT.done : EXIT.failed;
}

async function check(bundle: Bundle, principals: readonly Principal[]): Promise<Findings> {
  const { policies, problems } = tryLoad(bundle);
  if (!policies) return { problems, warnings: [], invariants: [] };
  const supplied = await suppliedFacts();
  const unfit = await findUnfit(policies, supplied);
  const layout = bundle.files.flatMap((file) => findFormatProblem(file) ?? []);
  const found = {
    problems: [...unfit, ...layout],
    warnings: [...policies.warnings, ...findMisspellings(policies, principals)],
  };
  if (unfit.length > 0) return { ...found, invariants: [] };
  return {
    ...found,
    invariants: checkInvariants(policies, supplied),
    lockout: findLockout(policies, principals),
    undeclared_actions: [...supplied.keys()].filter((action) => !policies.declares(action)),
  };
}

/** Files that do not load are left for the check to report. */
async function layOut(folder: string, tell: (path: string) => void): Promise<void> {
  const bundle = await readBundle(folder);
  if (!tryLoad(bundle).policies) return;
  for (const name of await listPolicyFiles(folder)) {
    const file = bundle.files.find((each) => each.name === name.normalize("NFC"));
    if (!file || !findFormatProblem(file)) continue;
    await writeOutputFile(join(folder, name), formatted(file));
    tell(join(folder, name));
  }
}

function describe({
  problems,
  warnings,
  invariants,
  lockout,
  undeclared_actions: undeclared = [],
}: Findings): string[] {
  return [
    ...problems.map(formatProblem),
    ...warnings.map((warning) => formatProblem({ ...warning, message: `warning: ${warning.message}` })),
    ...(undeclared.length > 0
      ? [`warning: the schema leaves out these actions, so they are always denied: ${undeclared.join(", ")}`]
      : []),
    ...(lockout ? [lockout] : []),
    ...invariants.flatMap((result) => [
      `${(result.status === "holds" ? "holds" : result.status.toUpperCase()).padEnd(10)} ${result.id}: ${result.statement}`,
      `${" ".repeat(10)} ${explainResult(result)}`,
    ]),
  ];
}
