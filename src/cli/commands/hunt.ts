import type { HuntEvent, HuntSummary } from "../../pipeline/hunt/api.js";
import { hunt } from "../../pipeline/hunt/hunt.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import type { Output } from "../output.js";
import { cancellable } from "../with-gate.js";

interface Options {
  readonly out?: string;
  readonly threatModel?: string;
  readonly restart?: boolean;
  readonly fix?: boolean;
  readonly model?: string[];
  readonly advocateModel?: string[];
  readonly models?: string;
  readonly maxTokens?: number;
  readonly maxSteps?: number;
  readonly modelTimeout?: number;
}

export async function run({ args: [source], options, out }: Call<Options, [string]>): Promise<ExitStatus> {
  const { workspace, engagement: name, store, threatModel, restart, fix } = options;
  const limits = { tokens: options.maxTokens, steps: options.maxSteps, timeoutSeconds: options.modelTimeout };
  const models = { generator: options.model, advocate: options.advocateModel, file: options.models, limits };
  out.progress("Pinning the tree…");
  const summary = await cancellable((signal) =>
    hunt({
      ...{ workspace, name, store, source, threatModel, restart, fix, models, signal },
      out: options.out,
      onEvent: (event) => show(event, out),
      onWarning: (message) => out.warn(message),
    }),
  );
  out.result(summary, () => describe(summary));
  if (summary.cancelled) return EXIT.cancelled;
  return summary.stages.some(({ outcome }) => outcome === "failed") ? EXIT.failed : EXIT.done;
}

function show(event: HuntEvent, out: Output): void {
  if (event.type === "started")
    out.note(`${event.resumed ? "Resuming" : "Starting"} ${event.hunt} of ${event.engagement}.`);
  if (event.type === "progress") out.progress(`${event.stage}: ${event.message}`);
  if (event.type === "stage_ended")
    out.note(`  ${event.stage.padEnd(16)} ${event.outcome.padEnd(10)} ${event.summary}`);
}

function describe({ hunt: id, engagement, models, report }: HuntSummary): string[] {
  if (!report) return [`Cancelled ${id}. Run the same command to resume it.`];
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? ["", `${heading}:`, ...lines.map((line) => `  ${line}`)] : [];
  return [
    `${engagement}: ${plural(report.findings, "finding")} handed over, ${report.withheld} withheld.`,
    ...section(
      "Limits",
      report.limits.map(({ message }) => message),
    ),
    ...section(
      "Models",
      models.map(
        ({ model, calls, failures, input_tokens, output_tokens }) =>
          `${model}: ${plural(calls, "call")} (${failures} failed), ${input_tokens} tokens in, ${output_tokens} out`,
      ),
    ),
    ...section("Signed handoff", report.files),
  ];
}
