// Runs in a browser too.
import { FindgateError, messageOf } from "../errors.js";
import { type CheckOptions, checkJournal } from "../journal/check.js";
import { asSigned, type Checkpoint, openCheckpoint } from "../journal/checkpoint.js";
import { openReceipt, RECEIPT_HEADER } from "../journal/receipt.js";
import type { Reader } from "../journal/store.js";
import { AuditError } from "./errors.js";
import { type Contents, decodeContents, type OpenedSeed, openSeed } from "./verify-seed.js";

export interface Failure {
  /** The kind of damage. docs/auditing.md lists the codes. */
  readonly code: string;
  /** The first bad entry, where one can be named. */
  readonly seq?: number;
  readonly message: string;
}

export interface Passed {
  readonly ok: true;
  readonly entries: number;
  /** Keep it: given later as `since`, it shows whether the journal was rolled back or rewritten. */
  readonly checkpoint: string;
  readonly error?: undefined;
}

export interface Failed {
  readonly ok: false;
  /** How many entries come before the first bad one; 0 if none can be named. */
  readonly entries: number;
  readonly error: Failure;
}

export type Verification = Passed | Failed;

export interface JournalOptions extends Omit<CheckOptions, "earlier"> {
  /** A handoff. It must be signed with the same key, and the journal must extend its checkpoint. */
  readonly seed?: Contents | undefined;
  /** A checkpoint, seed or receipt that was seen earlier, and that the journal must extend. */
  readonly since?: Contents | undefined;
}

/** Checks a journal, and that it extends what was signed before. Damage is a result, not an exception. */
export async function verifyJournal(reader: Reader, options: JournalOptions): Promise<Verification> {
  try {
    const seed = options.seed === undefined ? undefined : openSeed(options.seed, options.verifier);
    return passed(await checkHistory(reader, options, seed));
  } catch (error) {
    return failed(error);
  }
}

/** `verifyJournal` for a caller that has opened the seed, and goes on afterwards. */
export function checkHistory(reader: Reader, options: JournalOptions, seed?: OpenedSeed): Promise<Checkpoint> {
  const earlier = [];
  if (seed) earlier.push({ checkpoint: seed.checkpoint, what: "the seed's checkpoint" });
  if (options.since !== undefined) {
    earlier.push({ checkpoint: openEarlier(options.since, options), what: "the earlier checkpoint" });
  }
  return checkJournal(reader, { ...options, earlier });
}

function openEarlier(since: Contents, { verifier, sha256 }: JournalOptions): Checkpoint {
  try {
    const decoded = decodeContents(since);
    if (typeof decoded !== "string" || /^\s*\{/.test(decoded)) return openSeed(decoded, verifier).checkpoint;
    const text = asSigned(decoded);
    return text.startsWith(RECEIPT_HEADER)
      ? openReceipt(text, verifier, sha256).checkpoint
      : openCheckpoint(text, verifier);
  } catch (cause) {
    const message = `What was given as the earlier checkpoint does not verify. ${messageOf(cause)}`;
    throw new AuditError("since-invalid", message, { cause });
  }
}

export function passed({ size, note }: Checkpoint): Passed {
  return { ok: true, entries: size, checkpoint: note };
}

/** Rethrows what is no expected failure. */
export function failed(error: unknown): Failed {
  if (!(error instanceof FindgateError)) throw error;
  const { code, message } = error;
  if (!("seq" in error) || typeof error.seq !== "number") return { ok: false, entries: 0, error: { code, message } };
  return { ok: false, entries: error.seq, error: { code, seq: error.seq, message } };
}
