// From whatever a caller sent to a request of a known action, or to the reason why it is none.
import type * as z from "zod";
import { findSyntaxError, isRecord, nestsDeeperThan } from "../../json.js";
import { positionAt, truncate } from "../../text.js";
import type { Action } from "../action.js";
import { ACTIONS, actionNamed } from "../actions/index.js";

export interface ValidRequest {
  readonly name: string;
  readonly action: Action;
  readonly input: Record<string, unknown>;
  readonly idempotencyKey: string | undefined;
}

export interface MalformedRequest {
  /** The action, if a known one was named. */
  readonly name: string;
  readonly problem: string;
  /** As much of what was sent as is worth keeping. */
  readonly excerpt: unknown;
}

/** What a door submits when the bytes that it received never became a value, so that this is journaled too. */
export class Unreadable {
  readonly problem: string;
  readonly text: string;

  constructor(problem: string, text: string) {
    this.problem = problem;
    this.text = text;
  }
}

const MAX_DEPTH = 256;

/** A request from its JSON text, or an `Unreadable` that says where in `source` it goes wrong. */
export function readRequest(text: string, source: string, firstLine = 1): unknown {
  if (nestsDeeperThan(MAX_DEPTH, text)) {
    return new Unreadable(`${source}:${firstLine}: nested deeper than the limit of ${MAX_DEPTH} levels.`, text);
  }
  try {
    return JSON.parse(text);
  } catch {
    const { offset, problem } = findSyntaxError(text);
    const { line, column } = positionAt(text, offset);
    const place = `${source}:${firstLine + line - 1}:${column}`;
    return new Unreadable(`${place}: not valid JSON (${problem}). Correct it and submit it again.`, text);
  }
}

const UNKNOWN_ACTION = "unknown";
const MAX_KEY_LENGTH = 500;
const MAX_ISSUES = 8;

export function parseRequest(request: unknown): ValidRequest | MalformedRequest {
  if (request instanceof Unreadable) return malformed(UNKNOWN_ACTION, request.problem, request.text);
  if (!isRecord(request)) {
    return malformed(UNKNOWN_ACTION, 'A request is an object such as {"action": "store_finding", …}.', request);
  }

  const { action: name, idempotency_key: idempotencyKey, ...input } = request;
  const action = typeof name === "string" ? actionNamed(name) : undefined;
  if (typeof name !== "string" || !action) {
    return malformed(UNKNOWN_ACTION, `\`action\` must be one of: ${Object.keys(ACTIONS).join(", ")}.`, request);
  }
  // Replay knows an excerpt by its `action`, so that must not be cut off.
  const named = { action: name, ...request };
  if (idempotencyKey !== undefined && !isIdempotencyKey(idempotencyKey)) {
    return malformed(name, `\`idempotency_key\` must be text of 1 to ${MAX_KEY_LENGTH} characters.`, named);
  }

  const parsed = action.input.safeParse(input);
  if (!parsed.success) return malformed(name, describeIssues(name, action, parsed.error.issues), named);
  return { name, action, input: parsed.data, idempotencyKey: action.readOnly ? undefined : idempotencyKey };
}

function isIdempotencyKey(value: unknown): value is string {
  return typeof value === "string" && value.length > 0 && value.length <= MAX_KEY_LENGTH;
}

function describeIssues(name: string, action: Action, issues: readonly z.core.$ZodIssue[]): string {
  const sentences = issues.slice(0, MAX_ISSUES).map(({ path, message }) => {
    const place = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`)).join("");
    return `${place ? `\`${place.slice(1)}\`: ` : ""}${cut(message)}.`;
  });
  return `${sentences.join(" ")} ${name} takes: ${Object.keys(action.input.shape).join(", ") || "nothing"}.`;
}

function malformed(name: string, problem: string, request: unknown): MalformedRequest {
  return { name, problem, excerpt: excerptOf(request, { values: 100 }, 0) };
}

const MAX_EXCERPT_DEPTH = 5;
const MAX_EXCERPT_TEXT = 1_000;

/** A bounded copy that JSON can hold, whatever was sent: cycles, BigInts and megabytes included. */
function excerptOf(value: unknown, budget: { values: number }, depth: number): unknown {
  budget.values -= 1;
  if (typeof value === "string") return cut(value);
  if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value;
  if (typeof value !== "object" || ArrayBuffer.isView(value)) return `[${typeof value}]`;
  if (depth === MAX_EXCERPT_DEPTH) return "[…]";

  const members: [string, unknown][] = [];
  for (const [key, member] of Object.entries(value)) {
    if (budget.values <= 0) break;
    members.push([cut(key), excerptOf(member, budget, depth + 1)]);
  }
  return Array.isArray(value) ? members.map(([, member]) => member) : Object.fromEntries(members);
}

/** Cuts between words, because half of a secret would no longer be recognised as one. */
export function cut(text: string): string {
  if (text.length <= MAX_EXCERPT_TEXT) return text;
  const words = truncate(text, MAX_EXCERPT_TEXT).split(/(?<=\s)/);
  return `${words.slice(0, -1).join("")}…`;
}
