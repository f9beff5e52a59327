import { reproduce } from "../../pipeline/evidence.js";
import type { Call } from "../call.js";
import { actingAs, describeOutput, type RunOptions, readScript } from "../evidence-files.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { cancellable, printAnswer, withGate } from "../with-gate.js";

export function run(call: Call<RunOptions & { script: string }, [string]>): Promise<ExitStatus> {
  const { options, out } = call;
  const [finding] = call.args;
  return withGate(call, async (gate) => {
    const request = {
      finding,
      script: await readScript(gate, finding, options.script),
      timeout_seconds: options.timeout,
    };
    out.progress("Running the reproducer…");
    const { answer, ...result } = await cancellable((signal) => reproduce(gate, request, actingAs(options, signal)));
    if (result.run === null) return printAnswer(out, answer);
    out.result({ ...answer, ...result }, () => [
      ...describeOutput("The script printed:", result.output),
      `Run ${result.run}: ${result.outcome}. ${result.why}`,
      `${answer.message} (entry ${answer.seq})`,
    ]);
    return answer.decision === "allow" ? EXIT.done : EXIT.denied;
  });
}
