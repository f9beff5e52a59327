import { type ErrorKind, FindgateError } from "../errors.js";

/** Every code, with whose problem it is. docs/auditing.md explains each. */
const KINDS = {
  "invalid-key": "input",
  "key-exists": "input",
  "key-missing": "input",
  "wrong-key": "input",
  "journal-exists": "input",
  "no-such-entry": "input",
  "entry-too-large": "input",
  "unsupported-format": "input",

  "journal-missing": "integrity",
  "journal-empty": "integrity",
  "checkpoint-missing": "integrity",
  "checkpoint-malformed": "integrity",
  "bad-signature": "integrity",
  "unknown-signer": "integrity",
  "envelope-malformed": "integrity",
  "receipt-malformed": "integrity",
  "bad-proof": "integrity",
  "line-ends-converted": "integrity",
  "byte-order-mark": "integrity",
  "entry-malformed": "integrity",
  "entry-altered": "integrity",
  "entry-missing": "integrity",
  "entry-inserted": "integrity",
  "entry-reordered": "integrity",
  truncated: "integrity",
  "root-mismatch": "integrity",
  "unsigned-tail": "integrity",
  "stale-checkpoint": "integrity",
  "rolled-back": "integrity",
  diverged: "integrity",
  "evidence-altered": "integrity",

  "lock-timeout": "fault",
  "read-failed": "fault",
  "write-failed": "fault",
} as const satisfies Record<string, ErrorKind>;

export type JournalErrorCode = keyof typeof KINDS;

export class JournalError extends FindgateError<JournalErrorCode> {
  override readonly name = "JournalError";
  /** The first entry that is at fault, where one can be named. */
  readonly seq: number | undefined;

  constructor(code: JournalErrorCode, message: string, options?: ErrorOptions & { seq?: number }) {
    super(KINDS[code], code, message, options);
    this.seq = options?.seq;
  }
}
