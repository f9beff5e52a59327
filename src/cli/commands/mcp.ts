import { FindgateError, messageOf } from "../../errors.js";
import { serveOnStdio } from "../../server/stdio.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { readRequests } from "../requests.js";
import { type DoorOptions, withDoor } from "../with-door.js";

export function run(call: Call<DoorOptions>): Promise<ExitStatus> {
  return withDoor(call, { via: "launch" }, async (door, gate) => {
    if (gate && !gate.casebook.state.principals.has(door.principal)) {
      const message = `There is no principal ${door.principal}. \`findgate principal list\` shows who there is.`;
      throw new FindgateError("input", "unknown-principal", message);
    }
    // An empty commit writes nothing, but fails now if the key is missing.
    await gate?.casebook.journal.commit(() => {});

    const stop = new AbortController();
    process.once("SIGINT", () => stop.abort()).once("SIGTERM", () => stop.abort());
    const report = (error: unknown): void => call.out.warn(messageOf(error));
    const toolbox = { tools: door.tools, lane: (signal: AbortSignal) => door.actor(signal).submit, report };
    const input = readRequests(process.stdin, "standard input");
    await serveOnStdio(toolbox, input, stop.signal).finally(() => process.stdin.destroy());
    return EXIT.done;
  });
}
