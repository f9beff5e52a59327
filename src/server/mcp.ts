import {
  type CallToolResult,
  INVALID_REQUEST,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  type JSONRPCMessage,
  PARSE_ERROR,
  Server,
} from "@modelcontextprotocol/server";
import { Unreadable } from "../gate/steps/parse.js";
import { faultOf, reporting, type Submit } from "../gate/tools/batch.js";
import { callTool, TOOL_INSTRUCTIONS, type Tool } from "../gate/tools/tool-call.js";
import { isRecord } from "../record.js";
import { VERSION } from "../version.js";

const NO_MESSAGE = 'An MCP request looks like {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {…}}.';

export interface Toolbox {
  tools(): Promise<readonly Tool[]>;
  /** A way to submit requests that are decided in order. */
  lane(signal: AbortSignal): Submit;
  /** Tells the operator of a fault. */
  readonly report: (error: unknown) => void;
}

export function isMessage(value: unknown): value is JSONRPCMessage {
  // A tool call without an id is no notification that the protocol knows, and would be dropped unseen.
  if (isJSONRPCNotification(value)) return value.method !== "tools/call";
  return isJSONRPCRequest(value) || isJSONRPCResponse(value);
}

/** Journals what is no message of the protocol, since it may have been meant as a call, and gives the error to send. */
export async function refuseMessage(submit: Submit, value: unknown): Promise<JSONRPCMessage> {
  const unreadable = value instanceof Unreadable ? value : new Unreadable(NO_MESSAGE, JSON.stringify(value));
  const isJson = unreadable !== value;
  // A remote gate sees only that this is no request, so the reason is taken from here.
  const message = await submit(unreadable).then(
    () => unreadable.problem,
    (error: unknown) => faultOf(error).error.message,
  );
  const id = isRecord(value) && (typeof value.id === "string" || typeof value.id === "number") ? value.id : undefined;
  const error = { code: isJson ? INVALID_REQUEST : PARSE_ERROR, message };
  return { jsonrpc: "2.0", ...(id !== undefined && { id }), error };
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
  server.use("tools/call", async (request, context, next) => {
    const { name, arguments: args = {} }: Record<string, unknown> = request.params ?? {};
    const { signal } = context.mcpReq;
    if (typeof name !== "string" || !isRecord(args)) return call(name, args, signal);
    try {
      return await next(request, context);
    } catch (error) {
      // The handler throws nothing, so the call did not reach it.
      await toolbox
        .lane(signal)(new Unreadable(NO_MESSAGE, JSON.stringify(request.params)))
        .catch(toolbox.report);
      throw error;
    }
  });
  return server;
}
