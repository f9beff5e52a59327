import { once } from "node:events";
import { PassThrough } from "node:stream";
import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer, type Toolbox } from "./mcp.js";

/** Serves MCP on standard input and output until the input ends or `stop` fires. */
export async function serveOnStdio(toolbox: Toolbox, stop: AbortSignal): Promise<void> {
  const transport = new PatientTransport();
  const server = serveStdio(() => createMcpServer(toolbox), { transport, onerror: toolbox.report });
  if (!stop.aborted) await Promise.race([transport.closed, once(stop, "abort")]);
  await server.close();
}

/** The SDK's own drops the calls under way when the input ends, which leaves a script that pipes them in unanswered. */
class PatientTransport extends StdioServerTransport {
  readonly closed: Promise<unknown>;
  readonly #input: PassThrough;
  readonly #unanswered = new Set<unknown>();

  constructor(input = new PassThrough()) {
    super(input);
    this.#input = input;
    this.closed = once(input, "close");
  }

  override async start(): Promise<void> {
    const deliver = this.onmessage;
    this.onmessage = (message) => {
      if ("method" in message && "id" in message && message.method !== "subscriptions/listen") {
        this.#unanswered.add(message.id);
      } else if ("method" in message && message.method === "notifications/cancelled") {
        this.#unanswered.delete(message.params?.requestId);
      }
      deliver?.(message);
    };
    await super.start();
    process.stdin.on("end", () => setImmediate(() => this.#endIfDone())).pipe(this.#input, { end: false });
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    await super.send(message);
    if (!("method" in message)) this.#unanswered.delete(message.id);
    this.#endIfDone();
  }

  override async close(): Promise<void> {
    await super.close();
    process.stdin.destroy();
    this.#input.destroy();
  }

  #endIfDone(): void {
    if (process.stdin.readableEnded && this.#unanswered.size === 0) this.#input.end();
  }
}
