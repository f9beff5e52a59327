import { writeReport } from "../../report/report.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { cancellable, withGate } from "../with-gate.js";

export function run(call: Call<{ out: string; as: string }>): Promise<ExitStatus> {
  const { options, out } = call;
  return withGate(call, async (gate) => {
    const report = await cancellable((signal) =>
      writeReport(gate, {
        out: options.out,
        caller: { principal: options.as, via: "claimed" },
        signal,
        onProgress: (message) => out.progress(message),
      }),
    );
    out.result(report, () => [
      `Handed over ${plural(report.findings, "finding")}, and withheld ${report.withheld}.`,
      ...report.files.map((path) => `  ${path}`),
      ...(report.limits.length > 0 ? ["Limits:", ...report.limits.map(({ message }) => `  ${message}`)] : []),
    ]);
    return EXIT.done;
  });
}
