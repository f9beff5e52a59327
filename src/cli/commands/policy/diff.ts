import { diffPolicies, type Flip, type HandoffChange } from "../../../gate/policy/diff.js";
import { checkInvariants } from "../../../gate/policy/invariants.js";
import { suppliedFacts } from "../../../gate/policy/supplied.js";
import { differingFiles } from "../../../policy/bundle.js";
import { plural, truncate } from "../../../text.js";
import type { Call } from "../../call.js";
import { EXIT, type ExitStatus } from "../../exit.js";
import { table } from "../../table.js";
import { type FolderOption, loadFolder, policyFolder, withPinned } from "./folder.js";

const ROWS_SHOWN = 50;

export async function run(call: Call<FolderOption>): Promise<ExitStatus> {
  const edited = await loadFolder(policyFolder(call.options));
  const broken = checkInvariants(edited, await suppliedFacts()).flatMap(({ id, status }) =>
    status === "holds" ? [] : [id],
  );
  return withPinned(call, async (gate) => {
    const files = differingFiles(edited.bundle, (await gate.moment()).policies.bundle);
    call.out.progress("Deciding the recorded requests again…");
    const diff = await diffPolicies(gate, edited);
    const { compared, flips, entering, leaving, stopping } = diff;
    call.out.result({ differing_files: files, ...diff, broken_invariants: broken }, () => [
      files.length > 0 ? `Edited: ${files.join(", ")}.` : "The folder holds the policies in force.",
      `${flips.length} of ${plural(compared, "recorded decision")} would flip.`,
      ...rows(flips.map(flipRow)),
      `${plural(entering.length, "finding")} would enter the handoff.`,
      ...rows(entering.map((change) => handoffRow(change, "now withheld by"))),
      `${plural(leaving.length, "finding")} would leave the handoff.`,
      ...rows(leaving.map((change) => handoffRow(change, "withheld by"))),
      ...(stopping.length > 0
        ? [`No report could be made: ${plural(stopping.length, "finding")} would be neither permitted nor withheld.`]
        : []),
      ...rows(stopping.map((change) => handoffRow(change, "denied by"))),
      ...(broken.length > 0 ? [`Not shown to hold: ${broken.join(", ")}. See: findgate policy check`] : []),
    ]);
    return EXIT.done;
  });
}

function rows(all: readonly string[][]): string[] {
  const more = all.length > ROWS_SHOWN ? [`… and ${all.length - ROWS_SHOWN} more; --json lists them all.`] : [];
  return [...table(all.slice(0, ROWS_SHOWN)), ...more].map((line) => `  ${line}`);
}

function flipRow({ seq, principal, action, resource, recorded, edited, earlier_policies }: Flip): string[] {
  const was = `${recorded.decision} (${recorded.reasons.join(", ")}${earlier_policies ? ", under earlier policies" : ""})`;
  return [`#${seq}`, principal, action, resource, `${was} -> ${edited.decision} (${edited.reasons.join(", ")})`];
}

function handoffRow({ id, severity, title, reasons }: HandoffChange, verb: string): string[] {
  return [id, severity, truncate(title, 60), `${verb} ${reasons.join(", ")}`];
}
