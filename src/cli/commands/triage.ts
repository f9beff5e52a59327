import { describeObstacle } from "../../gate/observing/witnesses.js";
import { type TriageSummary, triageFindings } from "../../pipeline/triage.js";
import { plural, truncate } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { table } from "../table.js";
import { cancellable, withGate } from "../with-gate.js";

export function run(call: Call): Promise<ExitStatus> {
  const { out } = call;
  return withGate(call, async (gate) => {
    const summary = await cancellable((signal) =>
      triageFindings(gate, { signal, onProgress: (text) => out.progress(text) }),
    );
    out.result(summary, () => describe(summary));
    return summary.denied > 0 ? EXIT.denied : EXIT.done;
  });
}

function describe({ findings, rebutted, kept, settled, denied, results }: TriageSummary): string[] {
  const rows = results.map((result) => [
    result.finding,
    result.status,
    truncate(result.status === "kept" ? describeObstacle(result.obstacle) : result.message, 240),
  ]);
  return [
    ...table(rows),
    `${plural(findings, "finding")}: ${rebutted} rebutted, ${kept} kept, ${settled} settled before, ${denied} denied.`,
  ];
}
