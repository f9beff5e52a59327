import { once } from "node:events";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { FindgateError } from "../../errors.js";
import { createMcpServer } from "../../server/mcp.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { type DoorOptions, withDoor } from "../with-door.js";

export function run(call: Call<DoorOptions>): Promise<ExitStatus> {
  return withDoor(call, { via: "launch" }, async (door, gate) => {
    if (gate && !gate.casebook.state.principals.has(door.principal)) {
      const message = `There is no principal ${door.principal}. \`findgate principal list\` shows who there is.`;
      throw new FindgateError("input", "unknown-principal", message);
    }
    await gate?.casebook.journal.commit(() => {});

    const server = serveStdio(
      () => createMcpServer({ tools: door.tools, lane: (signal) => door.actor(signal).submit }),
      { onerror: (error) => call.out.warn(error.message) },
    );
    const { stdin } = process;
    await Promise.race([once(stdin, "end"), once(stdin, "close"), once(process, "SIGTERM"), once(process, "SIGINT")]);
    await server.close();
    return EXIT.done;
  });
}
