import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { VERDICTS } from "../../engagement/judgements.js";
import { FindgateError, messageOf } from "../../errors.js";
import type { AssessSummary } from "../../pipeline/assess/assess.js";
import { assessInto, RESULTS_FILE } from "../../pipeline/assess/files.js";
import type { Verifier } from "../../pipeline/assess/verifier.js";
import { plural, truncate } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { table } from "../table.js";
import { cancellable, withGate } from "../with-gate.js";

interface Options {
  readonly out?: string;
  readonly workers?: number;
  readonly verifier?: string;
}

export async function run(call: Call<Options>): Promise<ExitStatus> {
  const { options, out } = call;
  const verifier = options.verifier === undefined ? undefined : await loadVerifier(options.verifier);
  return withGate(call, async (gate) => {
    const folder = options.out ?? join(options.workspace, "assessment");
    const onProgress = (text: string): void => out.progress(text);
    const summary = await cancellable((signal) =>
      assessInto(folder, gate, { verifier, workers: options.workers, signal, onProgress }),
    );
    const file = join(folder, RESULTS_FILE);
    out.result({ file, ...summary }, () => describe(summary, file));
    if (summary.cancelled) return EXIT.cancelled;
    return summary.denied.length > 0 ? EXIT.denied : EXIT.done;
  });
}

/** The operator's own code: it runs in this process, outside the sandbox. */
async function loadVerifier(file: string): Promise<Verifier> {
  const unusable = (problem: string): FindgateError => {
    const message = `Cannot use ${file} as a verifier: ${problem}. Name a module whose default export is a function.`;
    return new FindgateError("input", "invalid-verifier", message);
  };
  const { default: verify } = await import(pathToFileURL(resolve(file)).href).catch((error: unknown) => {
    throw unusable(messageOf(error).replace(/ imported from .*/, ""));
  });
  if (typeof verify !== "function") throw unusable("it has no such export");
  return { name: basename(file), verify: async (task) => verify(task) };
}

function describe({ results, denied, resumed, cancelled, remaining }: AssessSummary, file: string): string[] {
  const counts = VERDICTS.flatMap((verdict) => {
    const count = results.filter(({ status }) => status === verdict).length;
    return count === 0 ? [] : `${count} ${verdict}`;
  });
  return [
    ...table([
      ...results.map(({ finding_id, status, bug_description, metadata }) => [
        finding_id,
        status,
        truncate(
          metadata.problem === null ? bug_description : `(verifier ${metadata.outcome}) ${metadata.problem}`,
          160,
        ),
      ]),
      ...denied.map(({ finding_id, message }) => [finding_id, "denied", message]),
    ]),
    `${plural(results.length, "finding")} assessed${resumed > 0 ? `, ${resumed} by an earlier run` : ""}: ${counts.join(", ") || "none"}.`,
    ...(cancelled ? [`Cancelled with ${plural(remaining, "finding")} to go. Run it again to resume.`] : []),
    `Wrote ${file}.`,
  ];
}
