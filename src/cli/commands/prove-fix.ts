import { readInputText } from "../../files.js";
import type { InputOf } from "../../gate/actor.js";
import type { Gate } from "../../gate/gate.js";
import { proveFix } from "../../pipeline/evidence.js";
import type { Call } from "../call.js";
import { actingAs, describeOutput, type RunOptions, readCases, readPatch, readScript } from "../evidence-files.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { cancellable, printAnswer, withGate } from "../with-gate.js";

interface Options extends RunOptions {
  readonly patch: string;
  readonly test: string;
  readonly cases?: string;
  readonly before?: string;
  readonly after?: string;
  readonly reproducer?: readonly string[];
}

// The broken links that the test's own output helps to explain.
const BEFORE = /without-assertion|misses-line|declared-output/;
const AFTER = /fails-after|declared-output/;

export function run(call: Call<Options, [string]>): Promise<ExitStatus> {
  const { options, out } = call;
  return withGate(call, async (gate) => {
    const request = await readRequest(gate, call.args[0], options);
    out.progress("Running the fix proof…");
    const { answer, ...result } = await cancellable((signal) => proveFix(gate, request, actingAs(options, signal)));
    if (result.run === null) return printAnswer(out, answer);
    const { rules } = await gate.casebook.policies();
    const isAbout = (side: RegExp): boolean => result.broken.some(({ code }) => side.test(code));
    const refusals = answer.reasons.flatMap((id) => {
      const { rule = "", fix } = rules.get(id)?.annotations ?? {};
      const seen = result.broken.filter(({ code }) => code === id).map(({ message }) => message);
      return [`  ${id}`, ...[...(seen.length > 0 ? seen : [rule]), ...(fix ? [fix] : [])].map((line) => `    ${line}`)];
    });
    out.result({ ...answer, ...result }, () => [
      ...describeOutput("Before the patch the test printed:", isAbout(BEFORE) ? result.output.before : null),
      ...describeOutput("After the patch the test printed:", isAbout(AFTER) ? result.output.after : null),
      ...describeOutput("After the patch the project's tests printed:", result.output.failing_project_tests),
      ...(result.checked.length > 0 ? [`Run ${result.run}:`, ...result.checked.map((line) => `  ${line}`)] : []),
      ...(result.fixed
        ? [`${answer.message} (entry ${answer.seq})`]
        : [`${result.finding} is not fixed by ${result.run} (entry ${answer.seq}):`, ...refusals]),
    ]);
    return result.fixed ? EXIT.done : EXIT.denied;
  });
}

async function readRequest(gate: Gate, finding: string, options: Options): Promise<InputOf<"run_fix_proof">> {
  const textOf = async (file: string | undefined): Promise<string | undefined> => file && readInputText(file);
  const reproducers = await Promise.all((options.reproducer ?? []).map((file) => readScript(gate, finding, file)));
  return {
    finding,
    patch: await readPatch(options.patch),
    test: await readScript(gate, finding, options.test),
    cases: options.cases === undefined ? undefined : await readCases(gate, finding, options.cases),
    declared: { before: await textOf(options.before), after: await textOf(options.after) },
    reproducers: reproducers.map(({ text }) => text),
    timeout_seconds: options.timeout,
  };
}
