import { writeOutputFile } from "../../files.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { withGate } from "../with-gate.js";

export async function run(call: Call<{ readonly out?: string }, [number]>): Promise<ExitStatus> {
  const [seq] = call.args;
  const file = call.options.out;
  const receipt = await withGate(call, ({ casebook }) => casebook.journal.receipt(seq));
  if (file !== undefined) await writeOutputFile(file, receipt);
  call.out.result({ seq, receipt }, () =>
    file === undefined ? receipt.trimEnd().split("\n") : [`Wrote the receipt for entry ${seq} to ${file}.`],
  );
  return EXIT.done;
}
