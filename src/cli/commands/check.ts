import { FindgateError } from "../../errors.js";
import { type Check, type CheckOptions, checkScans } from "../../pipeline/check.js";
import type { ScanInput } from "../../pipeline/import.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { describeChanges } from "../describe-change.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { openScan, type ScanFlags } from "../scans.js";
import { withGate } from "../with-gate.js";

interface Options extends ScanFlags, CheckOptions {
  readonly source?: string;
}

export async function run(call: Call<Options, [string[]]>): Promise<ExitStatus> {
  const { args, options, out } = call;
  const inputs: ScanInput[] = [];
  const missing: string[] = [];
  for (const path of args[0]) {
    try {
      inputs.push(await openScan(path, options));
    } catch (error) {
      // A scanner that crashed leaves no file, or half of one. That fails the check: it is no mistake in the call.
      if (!(error instanceof FindgateError)) throw error;
      missing.push(`A scan is missing or unusable. ${error.message}`);
    }
  }

  out.progress("Checking…");
  const found = await withGate(call, ({ casebook }) => checkScans(casebook, inputs, options), options.source);
  const check = { ...found, ok: found.ok && missing.length === 0, problems: [...missing, ...found.problems] };
  for (const tool of check.other_tools) out.warn(`The journal has scans by ${tool}, and none of these is by it.`);
  out.result(check, () => describe(check, options));
  return check.ok ? EXIT.done : EXIT.failed;
}

function describe(check: Check, { failOn }: CheckOptions): string[] {
  const all = [...check.new, ...check.reopened];
  const failing = all.filter(({ fails }) => fails).length;
  const causes = [
    ...(failing > 0 ? [`${plural(failing, "new or reopened finding")} of severity ${failOn} or above`] : []),
    ...(check.problems.length > 0 ? [`${plural(check.problems.length, "problem")} with the scans`] : []),
  ];
  return [
    ...describeChanges(
      "New",
      check.new.filter(({ fails }) => fails),
    ),
    ...describeChanges(
      "Reopened",
      check.reopened.filter(({ fails }) => fails),
    ),
    ...describeChanges(
      `New or reopened, but below ${failOn} or out of scope`,
      all.filter(({ fails }) => !fails),
    ),
    ...check.problems,
    check.ok
      ? `Passed: nothing new or reopened of severity ${failOn} or above; ${plural(check.known, "result")} known already.`
      : `Failed: ${causes.join(", and ")}.`,
  ];
}
