import type { ModelMessage, ToolResultPart } from "ai";
import { redactValues } from "../../gate/secrets/redact.js";
import { truncate } from "../../text.js";
import { type Call, type ModelChain, ModelFailure } from "./chain.js";
import type { ToolDefinition } from "./client.js";

/** All that a model can do. */
export interface Toolbox {
  readonly definitions: readonly ToolDefinition[];
  /** Takes any name and any input. */
  call(name: string, input: unknown): Promise<unknown>;
}

/** What one call added to a conversation. Following `previous` back gives the whole prompt. */
export interface Transcript {
  readonly previous: string | null;
  readonly system?: string;
  readonly tools?: readonly string[];
  readonly sent: readonly ModelMessage[];
  readonly received: readonly ModelMessage[];
}

export interface Conversation {
  readonly system: string;
  /** Text, or a value that is sent as JSON. */
  readonly task: readonly unknown[];
  readonly toolbox: Toolbox;
  /** Keeps a call and returns its transcript's hash. */
  record(call: Call, transcript: Transcript): Promise<string>;
  readonly signal?: AbortSignal | undefined;
}

const MAX_TEXT = 60_000;

/** Lets a model work with its tools until it stops, and returns its last words. Throws `ModelFailure` otherwise. */
export async function converse(chain: ModelChain, conversation: Conversation): Promise<string> {
  const { system, toolbox, signal } = conversation;
  const tools = toolbox.definitions;
  const messages: ModelMessage[] = [];
  let next: ModelMessage = { role: "user", content: (await toPromptText(conversation.task)).join("\n\n") };
  let previous: string | null = null;

  const record = async (call: Call): Promise<void> => {
    const opening = previous === null && { system, tools: tools.map(({ name }) => name) };
    const transcript = { previous, ...opening, sent: [next], received: call.reply?.messages ?? [] };
    const hash = await conversation.record(call, transcript);
    if (call.reply) previous = hash;
  };

  for (let step = 0; step < chain.limits.steps; step++) {
    messages.push(next);
    const reply = await chain.ask({ system, messages, tools }, record, signal);
    if (reply.toolCalls.length === 0) {
      if (reply.cutShort) throw new ModelFailure("the model's reply was cut short");
      if (step === 0 && reply.text.trim() === "") throw new ModelFailure("the model's reply was empty");
      return reply.text;
    }
    const results: ToolResultPart[] = [];
    for (const { id, name, input } of reply.toolCalls) {
      signal?.throwIfAborted();
      const [value = ""] = await toPromptText([await toolbox.call(name, input)]);
      results.push({ type: "tool-result", toolCallId: id, toolName: name, output: { type: "text", value } });
    }
    messages.push(...reply.messages);
    next = { role: "tool", content: results };
  }
  throw new ModelFailure(`the model did not finish within ${chain.limits.steps} steps`);
}

/** The one way into a prompt. Redacted first: once quoted as JSON, or cut in two, a secret may not be recognised. */
async function toPromptText(values: readonly unknown[]): Promise<string[]> {
  const redacted = await redactValues(values);
  return redacted.map((value) => truncate(typeof value === "string" ? value : JSON.stringify(value), MAX_TEXT));
}
