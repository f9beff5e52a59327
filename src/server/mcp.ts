import { type CallToolResult, Server } from "@modelcontextprotocol/server";
import { reporting, type Submit } from "../gate/batch.js";
import { callTool, TOOL_INSTRUCTIONS, type Tool } from "../gate/tool-call.js";
import { isRecord } from "../record.js";
import { VERSION } from "../version.js";

export interface Toolbox {
  tools(): Promise<readonly Tool[]>;
  /** A way to submit requests that are decided in order. */
  lane(signal: AbortSignal): Submit;
  /** Tells the operator of a fault. */
  readonly report: (error: unknown) => void;
}

/** Built on the SDK's low-level server, because its high-level one answers bad calls itself and the journal would miss them. */
export function createMcpServer(toolbox: Toolbox): Server {
  const server = new Server(
    { name: "findgate", version: VERSION },
    { capabilities: { tools: {} }, instructions: TOOL_INSTRUCTIONS },
  );

  const call = async (name: unknown, args: unknown, signal: AbortSignal): Promise<CallToolResult> => {
    const unlessCancelled = (error: unknown): void => (signal.aborted ? undefined : toolbox.report(error));
    const { failed, value } = await callTool(reporting(toolbox.lane(signal), unlessCancelled), name, args);
    return {
      isError: failed,
      content: [{ type: "text", text: JSON.stringify(value) }],
      structuredContent: { ...value },
    };
  };

  server.setRequestHandler("tools/list", async () => ({
    tools: (await toolbox.tools()).map(({ name, description, input_schema, read_only }) => ({
      name,
      description,
      inputSchema: input_schema,
      annotations: { readOnlyHint: read_only, openWorldHint: false },
    })),
  }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
    call(params.name, params.arguments, mcpReq.signal),
  );

  // Middleware sees a call before the protocol's own schema can reject it.
  server.use("tools/call", (request, context, next) => {
    const { name, arguments: args = {} }: Record<string, unknown> = request.params ?? {};
    return typeof name === "string" && isRecord(args)
      ? next(request, context)
      : call(name, args, context.mcpReq.signal);
  });
  return server;
}
