import { Rehearsal } from "../../gate/steps/rehearsal.js";
import { type ImportSummary, importScans, type ScanInput } from "../../pipeline/import.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { describeScan, openScan, type ScanFlags, warningsAbout } from "../scans.js";
import { withGate } from "../with-gate.js";

interface Options extends ScanFlags {
  readonly dryRun?: boolean;
  readonly as: string;
}

export function run(call: Call<Options, [string[]]>): Promise<ExitStatus> {
  const { args, options, out } = call;
  return withGate(call, async (gate) => {
    const inputs: ScanInput[] = [];
    for (const path of args[0]) {
      out.progress(`Reading ${path}…`);
      inputs.push(await openScan(path, options));
    }

    const actor = options.dryRun
      ? new Rehearsal(gate.casebook).as(options.as)
      : gate.actor({ principal: options.as, via: "claimed" });
    const summary = await importScans(actor, inputs, (name, done, total) =>
      out.progress(`Importing ${name}: ${done} of ${total}`),
    );
    for (const warning of [...summary.scans.flatMap(warningsAbout), ...summary.denials]) out.warn(warning);
    const refused = inputs.length - summary.scans.length;
    if (refused > 0) out.warn(`The counts leave out the results of ${plural(refused, "log")} that the gate refused.`);
    out.result(summary, () => describe(summary, options.dryRun === true));
    return summary.denials.length > 0 ? EXIT.denied : EXIT.done;
  });
}

function describe({ scans, stored, merged, skipped, denied, absent }: ImportSummary, dryRun: boolean): string[] {
  return [
    ...scans.flatMap(describeScan),
    `${stored} stored, ${merged} known already, ${skipped} skipped, ${denied} denied.`,
    ...(absent.length > 0 ? [`No longer reported, which closes nothing: ${plural(absent.length, "finding")}.`] : []),
    ...(dryRun ? ["This was a dry run: nothing was written."] : []),
  ];
}
