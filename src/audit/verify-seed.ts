// Runs in a browser too.
import { messageOf } from "../errors.js";
import { fromUtf8 } from "../journal/bytes.js";
import { type Checkpoint, openCheckpoint } from "../journal/checkpoint.js";
import { openEnvelope } from "../journal/dsse.js";
import type { Verifier } from "../journal/note.js";
import { isRecord } from "../record.js";
import { SEED_PAYLOAD_TYPE, SEED_PREDICATE_TYPE, STATEMENT_TYPE } from "../seed-format.js";
import { decodeText } from "../text.js";
import { AuditError } from "./errors.js";

/** V8 holds no longer string than this. */
export const MAX_SEED_BYTES = 511 * 1024 * 1024;

/** A file's text, its bytes however it was saved, or for JSON, the parsed value. */
export type Contents = string | Uint8Array | object;

/** The in-toto statement in a seed. docs/formats.md describes its parts. */
export interface SeedStatement {
  readonly _type: string;
  readonly subject: readonly unknown[];
  readonly predicateType: string;
  readonly predicate: {
    readonly engagement: string;
    readonly specifier_hash: string;
    readonly checkpoint: string;
    readonly findings: readonly unknown[];
    readonly withheld: readonly unknown[];
    readonly [part: string]: unknown;
  };
}

export interface OpenedSeed {
  /** The statement as it was signed. */
  readonly payload: string;
  readonly statement: SeedStatement;
  readonly checkpoint: Checkpoint;
}

/** Text without its byte order mark; a parsed value as it is. */
export function decodeContents(contents: Contents): string | object {
  if (contents instanceof Uint8Array) return decodeText(contents).text;
  return typeof contents === "string" ? contents.replace(/^\ufeff/, "") : contents;
}

/** What a seed says, if `verifier` signed both it and the checkpoint inside it. */
export function openSeed(seed: Contents, verifier: Verifier): OpenedSeed {
  try {
    const decoded = decodeContents(seed);
    const envelope = typeof decoded === "string" ? parse(decoded) : decoded;
    const payload = fromUtf8(openEnvelope(envelope, verifier, SEED_PAYLOAD_TYPE));
    const statement = parse(payload);
    if (!isSeedStatement(statement))
      throw new Error(`It is signed, but is no in-toto statement of ${SEED_PREDICATE_TYPE}.`);
    return { payload, statement, checkpoint: openCheckpoint(statement.predicate.checkpoint, verifier) };
  } catch (cause) {
    throw new AuditError("seed-invalid", `The seed does not verify. ${messageOf(cause)}`, { cause });
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error("It is not JSON. Use engagement-seed.json, whole, as findgate report wrote it.", { cause });
  }
}

function isSeedStatement(value: unknown): value is SeedStatement {
  if (!isRecord(value) || value._type !== STATEMENT_TYPE || value.predicateType !== SEED_PREDICATE_TYPE) return false;
  const { subject, predicate } = value;
  return (
    isRecord(predicate) &&
    [predicate.engagement, predicate.specifier_hash, predicate.checkpoint].every((part) => typeof part === "string") &&
    [subject, predicate.findings, predicate.withheld].every(Array.isArray)
  );
}
