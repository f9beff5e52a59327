import { FindgateError } from "../errors.js";

/** docs/auditing.md explains each. */
export type AuditErrorCode = "seed-invalid" | "since-invalid";

export class AuditError extends FindgateError<AuditErrorCode> {
  override readonly name = "AuditError";
  /** The first entry that is at fault, where one can be named. */
  readonly seq: number | undefined;

  constructor(code: AuditErrorCode, message: string, options?: ErrorOptions & { seq?: number }) {
    super("integrity", code, message, options);
    this.seq = options?.seq;
  }
}
