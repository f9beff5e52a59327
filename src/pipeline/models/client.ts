import { generateText, type JSONSchema7, jsonSchema, type LanguageModel, type ModelMessage, tool } from "ai";
import type { Endpoint } from "./endpoint.js";

// The SDK would print its warnings, which quote the model, unescaped and partly on standard output.
globalThis.AI_SDK_LOG_WARNINGS ??= false;

export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  readonly input_schema: object;
}

export interface Prompt {
  readonly system: string;
  readonly messages: readonly ModelMessage[];
  readonly tools: readonly ToolDefinition[];
}

export interface Reply {
  /** The model that the provider says answered. A router may have chosen it. */
  readonly servedBy: string;
  readonly text: string;
  /** As the model wrote them: unknown tools and malformed input are for the gate to deny and journal. */
  readonly toolCalls: readonly { readonly id: string; readonly name: string; readonly input: unknown }[];
  /** The reply as it is sent back in the next prompt. */
  readonly messages: readonly ModelMessage[];
  /** Whether the model was cut off or filtered before it had finished. */
  readonly cutShort: boolean;
  readonly inputTokens: number | undefined;
  readonly outputTokens: number | undefined;
}

/** One request to one endpoint, with no retry. */
export async function generate(
  endpoint: Endpoint,
  prompt: Prompt,
  maxOutputTokens: number,
  abortSignal: AbortSignal,
): Promise<Reply> {
  const tools = prompt.tools.map(({ name, description, input_schema }) => {
    return [name, tool({ description, inputSchema: jsonSchema(input_schema as JSONSchema7) })] as const;
  });
  const result = await generateText({
    model: await connect(endpoint),
    system: prompt.system,
    messages: [...prompt.messages],
    tools: Object.assign(Object.create(null), Object.fromEntries(tools)),
    maxOutputTokens,
    maxRetries: 0,
    abortSignal,
  });
  return {
    servedBy: result.response.modelId,
    text: result.text,
    toolCalls: result.toolCalls.map((call) => ({ id: call.toolCallId, name: call.toolName, input: call.input })),
    messages: result.response.messages.filter((message) => message.role === "assistant"),
    cutShort: result.finishReason === "length" || result.finishReason === "content-filter",
    inputTokens: result.usage.inputTokens,
    outputTokens: result.usage.outputTokens,
  };
}

/** Address and key are always passed, since the SDK would otherwise take its own from the environment. */
async function connect({ provider, format, model, baseUrl: baseURL, apiKey }: Endpoint): Promise<LanguageModel> {
  // A redirect would carry source and key to an address that the operator never named.
  const stayPut: typeof fetch = (url, init) => fetch(url, { ...init, redirect: "manual" });
  if (format === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return createAnthropic({ baseURL, apiKey: apiKey ?? "", fetch: stayPut })(model);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  const transformRequestBody = provider === "openai" ? withCompletionLimit : undefined;
  return createOpenAICompatible({ name: "provider", baseURL, apiKey, fetch: stayPut, transformRequestBody })(model);
}

/** OpenAI's own reasoning models refuse `max_tokens`, which is the only name that some compatible servers know. */
function withCompletionLimit({ max_tokens, ...body }: Record<string, unknown>): Record<string, unknown> {
  return { ...body, max_completion_tokens: max_tokens };
}
