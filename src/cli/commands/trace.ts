import { formatLocation } from "../../engagement/finding.js";
import { type TraceSummary, traceTree } from "../../pipeline/trace.js";
import { firstFew } from "../../pipeline/words.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { table } from "../table.js";
import { cancellable, withGate } from "../with-gate.js";

const MAX_WARNINGS = 10;

export function run(call: Call): Promise<ExitStatus> {
  const { out } = call;
  return withGate(call, async (gate) => {
    const summary = await cancellable((signal) =>
      traceTree(gate, { signal, onProgress: (text) => out.progress(text) }),
    );
    const gaps = [
      ...summary.unparsed.map(({ path, reason }) => `${path} was not fully analysed: ${reason}`),
      ...summary.exhausted.map((place) => `${formatLocation(place)} ran out of steps, so chains may be missing.`),
    ];
    for (const gap of gaps.slice(0, MAX_WARNINGS)) out.warn(gap);
    if (gaps.length > MAX_WARNINGS) out.warn(`…and ${gaps.length - MAX_WARNINGS} more, which --json lists.`);
    out.result(summary, () => describe(summary));
    return summary.denied > 0 ? EXIT.denied : EXIT.done;
  });
}

function describe({ chains, stored, known, denied, results, languages }: TraceSummary): string[] {
  const rows = results.map(({ finding, status, weakness, source, sink, duplicates, message }) => [
    finding ?? "-",
    status,
    weakness,
    `${formatLocation(source)} -> ${formatLocation(sink)}`,
    message ?? (duplicates ? `also reported as ${firstFew(duplicates)}` : ""),
  ]);
  const read = languages.map(({ language, files }) => `${plural(files, `${language} file`)}`).join(", ");
  return [
    ...table(rows),
    `${plural(chains, "chain")} in ${read || "no file of a supported language"}: ${stored} stored, ${known} known, ${denied} denied.`,
  ];
}
