import { FindgateError } from "../errors.js";

/** docs/auditing.md explains each. */
export type AuditErrorCode =
  | "seed-invalid"
  | "since-invalid"
  | "policies-differ"
  | "facts-differ"
  | "decision-differs"
  | "reasons-differ"
  | "resource-differs"
  | "evidence-missing"
  | "evidence-altered"
  | "evidence-unusable"
  | "observation-differs"
  | "proof-outdated"
  | "analysis-failed"
  | "source-differs"
  | "seed-differs"
  | "newer-journal"
  | "predecessor-invalid";

export class AuditError extends FindgateError<AuditErrorCode> {
  override readonly name = "AuditError";
  /** The first entry that is at fault, where one can be named. */
  readonly seq: number | undefined;

  constructor(code: AuditErrorCode, message: string, options?: ErrorOptions & { seq?: number }) {
    super("integrity", code, message, options);
    this.seq = options?.seq;
  }
}

/** An entry that is properly signed, but that an honest gate would not have written. */
export function forged(code: AuditErrorCode, entry: { seq: number; action: string }, what: string): AuditError {
  const { seq, action } = entry;
  const message = `Entry ${seq} (${action}) ${what}. The key signed this entry, so trust nothing that it signed from here on.`;
  return new AuditError(code, message, { seq });
}
