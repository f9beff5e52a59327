// What the commands that go through the gate share.
import type { Answer } from "../gate/answer.js";
import type { Gate } from "../gate/gate.js";
import { openGate } from "../gate/open.js";
import type { Call } from "./call.js";
import { EXIT, type ExitStatus } from "./exit.js";
import type { Output } from "./output.js";
import "./wasm-tiering.js";

/** Opens the engagement that the call names, for as long as `use` takes. */
export async function withGate<T>(
  { options, out }: Call<object, readonly unknown[]>,
  use: (gate: Gate) => Promise<T>,
  source = process.env.FINDGATE_SOURCE || undefined,
): Promise<T> {
  const gate = await openGate({
    workspace: options.workspace,
    name: options.engagement,
    store: options.store,
    source,
    onWarning: (message) => out.warn(message),
  });
  try {
    return await use(gate);
  } finally {
    await gate.close();
  }
}

/** Prints one answer, and gives the exit status that it calls for. */
export function printAnswer(out: Output, answer: Answer): ExitStatus {
  out.result(answer, () => [`${answer.message} (entry ${answer.seq})`]);
  return answer.decision === "allow" ? EXIT.done : EXIT.denied;
}

/** Runs `work` with a signal that the first Ctrl-C or SIGTERM aborts. A second one ends the process. */
export async function cancellable<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  process.once("SIGINT", abort).once("SIGTERM", abort);
  try {
    return await work(controller.signal);
  } finally {
    process.off("SIGINT", abort).off("SIGTERM", abort);
  }
}
