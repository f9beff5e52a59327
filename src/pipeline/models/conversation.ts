import type { ModelMessage, ToolResultPart } from "ai";
import { redactValues } from "../../gate/secrets/redact.js";
import { truncate } from "../../text.js";
import { ModelFailure, type TokenBudget } from "./budget.js";
import type { Call, ModelChain } from "./chain.js";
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
  readonly budget: TokenBudget;
  /** Asked when the model stops: what to tell it so that it goes on, if anything. */
  readonly followUp?: (() => readonly unknown[] | undefined) | undefined;
  /** Keeps a call and returns its transcript's hash. */
  record(call: Call, transcript: Transcript): Promise<string>;
  readonly signal?: AbortSignal | undefined;
}

const MAX_TEXT = 60_000;

/** Lets a model work with its tools until it stops, and returns its last words. Throws `ModelFailure` otherwise. */
export async function converse(chain: ModelChain, conversation: Conversation): Promise<string> {
  const { system, toolbox, budget, signal } = conversation;
  const tools = toolbox.definitions;
  const messages: ModelMessage[] = [];
  let next: ModelMessage = await fromUser(conversation.task);
  let previous: string | null = null;

  const record = async (call: Call): Promise<void> => {
    const opening = previous === null && { system, tools: tools.map(({ name }) => name) };
    const transcript = { previous, ...opening, sent: [next], received: call.reply?.messages ?? [] };
    const hash = await conversation.record(call, transcript);
    if (call.reply) previous = hash;
  };

  for (let step = 0; step < chain.limits.steps; step++) {
    messages.push(next);
    const reply = await chain.ask({ system, messages, tools }, { budget, record, signal });
    messages.push(...reply.messages);
    if (reply.toolCalls.length === 0) {
      if (reply.cutShort) throw new ModelFailure("the model's reply was cut short");
      if (step === 0 && reply.text.trim() === "") throw new ModelFailure("the model's reply was empty");
      const more = conversation.followUp?.();
      if (!more) return reply.text;
      next = await fromUser(more);
      continue;
    }
    const results: ToolResultPart[] = [];
    for (const { id, name, input } of reply.toolCalls) {
      signal?.throwIfAborted();
      const [value = ""] = await toPromptText([await toolbox.call(name, input)]);
      results.push({ type: "tool-result", toolCallId: id, toolName: name, output: { type: "text", value } });
    }
    next = { role: "tool", content: results };
  }
  throw new ModelFailure(`the model did not finish within ${chain.limits.steps} steps`);
}

async function fromUser(parts: readonly unknown[]): Promise<ModelMessage> {
  return { role: "user", content: (await toPromptText(parts)).join("\n\n") };
}

/** The one way into a prompt. Redacted first: once quoted as JSON, or cut in two, a secret may not be recognised. */
async function toPromptText(values: readonly unknown[]): Promise<string[]> {
  const redacted = await redactValues(values);
  return redacted.map((value) => truncate(typeof value === "string" ? value : JSON.stringify(value), MAX_TEXT));
}
