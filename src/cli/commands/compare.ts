import type { CaseResult } from "../../engagement/runs.js";
import type { Call } from "../call.js";
import { type RunOptions, readCases, readPatch } from "../evidence-files.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { cancellable, printAnswer, withGate } from "../with-gate.js";

export function run(call: Call<RunOptions & { patch: string; cases?: string }, [string]>): Promise<ExitStatus> {
  const { options, out } = call;
  const [finding] = call.args;
  return withGate(call, async (gate) => {
    const request = {
      finding,
      patch: await readPatch(options.patch),
      cases: options.cases === undefined ? undefined : await readCases(gate, finding, options.cases),
      timeout_seconds: options.timeout,
    };
    out.progress("Comparing behaviour…");
    const { result, ...answer } = await cancellable((signal) =>
      gate.actor({ principal: options.as, via: "claimed" }, signal).compareBehaviour(request),
    );
    if (!result) return printAnswer(out, answer);
    out.result({ ...answer, finding, ...result }, () => [
      ...result.cases.flatMap(describeCase),
      `${answer.message} (entry ${answer.seq})`,
    ]);
    return result.ok ? EXIT.done : EXIT.failed;
  });
}

function describeCase({ id, name, regression, result, detail }: CaseResult): string[] {
  return [
    `${result.padEnd(8)}  ${name}${regression ? " (regression case)" : ""}`,
    ...(detail === null ? [] : [`  ${detail}`]),
    ...(result === "mismatch" || (regression && result !== "match")
      ? [`  Every later patch must pass case ${id}.`]
      : []),
  ];
}
