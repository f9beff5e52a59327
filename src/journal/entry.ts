import { isRecord } from "../record.js";
import { fromUtf8 } from "./bytes.js";
import { JournalError } from "./errors.js";
import { isHash } from "./merkle.js";

export const FORMAT = 1;
/** The `prev` of entry 0. */
export const NO_ENTRY = "0".repeat(64);
/** Without its newline. Large things belong in evidence. */
export const MAX_LINE_BYTES = 32 * 1024 * 1024;

/** How the principal is known: by its own word, fixed when a server was launched, or by a token. */
export type Via = "claimed" | "launch" | "token";

/** An entry before it has a place in the chain. Further keys are written through. */
export interface Draft {
  readonly rules: number;
  readonly principal: string;
  readonly action: string;
  readonly resource: string;
  readonly via: Via;
  readonly decision: "allow" | "deny";
  readonly reasons: readonly string[];
  readonly policies: string;
  readonly input: unknown;
  readonly observed: unknown;
  readonly facts: unknown;
}

export interface Entry extends Draft {
  readonly seq: number;
  readonly prev: string;
  readonly time: string;
  /** The `seq` of the first entry that was written together with this one. */
  readonly commit: number;
  /** The hashes of the evidence that was stored for this entry, if any was. */
  readonly evidence?: readonly string[];
  /** In entry 0 only. */
  readonly format?: number;
  /** In entry 0 only: the verifier key. */
  readonly key?: string;
}

const isString = (value: unknown): value is string => typeof value === "string";
const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/;

export function firstBadKey(entry: Partial<Record<keyof Entry, unknown>>): keyof Entry | undefined {
  if (!isCount(entry.seq)) return "seq";
  if (!isString(entry.prev)) return "prev";
  if (!isString(entry.time) || !TIME.test(entry.time)) return "time";
  if (!isCount(entry.commit)) return "commit";
  if (!isCount(entry.rules)) return "rules";
  if (!isString(entry.principal)) return "principal";
  if (!isString(entry.action)) return "action";
  if (!isString(entry.resource)) return "resource";
  if (entry.via !== "claimed" && entry.via !== "launch" && entry.via !== "token") return "via";
  if (entry.decision !== "allow" && entry.decision !== "deny") return "decision";
  if (!Array.isArray(entry.reasons) || !entry.reasons.every(isString)) return "reasons";
  if (!isString(entry.policies)) return "policies";
  if ("evidence" in entry && !(Array.isArray(entry.evidence) && entry.evidence.every(isHash))) return "evidence";
  return undefined;
}

/** The JSON object on a line, if there is one. */
export function readObject(line: Uint8Array): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(fromUtf8(line));
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** `line` is without its newline. */
export function parseEntry(line: Uint8Array, seq: number): Entry {
  const entry = readObject(line);
  if (!entry) throw malformedEntry(seq, "it is not a JSON object in UTF-8");
  const badKey = entry.seq === seq ? firstBadKey(entry) : "seq";
  if (badKey) throw malformedEntry(seq, `its "${badKey}" is missing or invalid`);
  return entry as unknown as Entry;
}

export function malformedEntry(seq: number, problem: string): JournalError {
  return damagedEntry("entry-malformed", seq, `is malformed: ${problem}`);
}

export function damagedEntry(code: JournalError["code"], seq: number, what: string): JournalError {
  return new JournalError(code, `Entry ${seq} (line ${seq + 1}) ${what}. Restore the journal from a copy.`, { seq });
}
