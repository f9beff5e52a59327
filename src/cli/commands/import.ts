import { stat } from "node:fs/promises";
import { Rehearsal } from "../../gate/rehearsal.js";
import { type ImportSummary, importScans, type ScanInput } from "../../pipeline/import.js";
import { parseSarif } from "../../sarif/parse.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { describeScan, readScanFile, type ScanFlags, scanInput, warningsAbout } from "../scans.js";
import { withGate } from "../with-gate.js";

interface Options extends ScanFlags {
  readonly dryRun?: boolean;
  readonly as: string;
}

export function run(call: Call<Options, [string[]]>): Promise<ExitStatus> {
  const { args, options, out } = call;
  return withGate(call, async (gate) => {
    // Every file is checked first, so that a bad one leaves nothing written.
    const inputs: ScanInput[] = [];
    for (const path of args[0]) {
      out.progress(`Reading ${path}…`);
      const bytes = await readScanFile(path);
      parseSarif(bytes, path);
      // A file is read again when its turn comes, so that only one is in memory. A pipe cannot be.
      inputs.push(scanInput(path, (await stat(path)).isFile() ? () => readScanFile(path) : bytes, options));
    }

    const actor = options.dryRun
      ? new Rehearsal(gate.casebook).as(options.as)
      : gate.actor({ principal: options.as, via: "claimed" });
    const summary = await importScans(actor, inputs, (name, done, total) =>
      out.progress(`Importing ${name}: ${done} of ${total}`),
    );
    for (const warning of [...summary.scans.flatMap(warningsAbout), ...summary.denials]) out.warn(warning);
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
