import { once } from "node:events";
import { type JSONRPCMessage, serializeMessage, type Transport } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer, isMessage, refuseMessage, type Toolbox } from "./mcp.js";

/** Serves MCP on standard output until `input` ends or `stop` fires. */
export async function serveOnStdio(toolbox: Toolbox, input: AsyncIterable<unknown>, stop: AbortSignal): Promise<void> {
  const transport = new LineTransport();
  const server = serveStdio(() => createMcpServer(toolbox), { transport, onerror: toolbox.report });
  const relay = async (): Promise<void> => {
    await transport.started;
    for await (const value of input) {
      if (isMessage(value)) transport.receive(value);
      else await transport.send(await refuseMessage(toolbox.lane(stop), value));
    }
    await transport.answered();
  };
  try {
    if (!stop.aborted) await Promise.race([relay(), once(stop, "abort")]);
  } finally {
    await server.close();
  }
}

/** The SDK's own skips what it cannot read, and drops the calls under way when the input ends. */
class LineTransport implements Transport {
  onmessage: Transport["onmessage"];
  onclose: Transport["onclose"];
  readonly #events = new EventTarget();
  readonly #unanswered = new Set<unknown>();
  readonly started = once(this.#events, "start");

  async start(): Promise<void> {
    this.#events.dispatchEvent(new Event("start"));
  }

  receive(message: JSONRPCMessage): void {
    if ("method" in message && "id" in message && message.method !== "subscriptions/listen") {
      this.#unanswered.add(message.id);
    } else if ("method" in message && message.method === "notifications/cancelled") {
      this.#unanswered.delete(message.params?.requestId);
    }
    this.onmessage?.(message);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    await new Promise((resolve) => process.stdout.write(serializeMessage(message), resolve));
    if (!("method" in message)) this.#unanswered.delete(message.id);
    this.#events.dispatchEvent(new Event("sent"));
  }

  async answered(): Promise<void> {
    while (this.#unanswered.size > 0) await once(this.#events, "sent");
  }

  async close(): Promise<void> {
    this.onclose?.();
  }
}
