import { exportEngagement } from "../../pipeline/transfer.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { withGate } from "../with-gate.js";

export function run(call: Call<{ readonly out: string }>): Promise<ExitStatus> {
  const { options, out } = call;
  return withGate(call, async (gate) => {
    const copied = await exportEngagement(gate, options.out, (entries) => out.progress(`${entries} entries copied…`));
    out.result({ ...copied, out: options.out }, () => [
      `Wrote ${plural(copied.entries, "entry", "entries")} and ${plural(copied.evidence, "evidence file")} to ${options.out}.`,
      `An auditor runs: findgate verify --replay --workspace ${options.out} --key THEIR_COPY.pub`,
    ]);
    return EXIT.done;
  });
}
