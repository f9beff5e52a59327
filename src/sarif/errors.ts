import { FindgateError } from "../errors.js";

export type SarifErrorCode = "not-sarif" | "unsupported-sarif-version" | "too-large" | "too-deep";

/** A file that cannot be read as SARIF 2.1.0 at all. A flaw in a single result is never an error. */
export class SarifError extends FindgateError<SarifErrorCode> {
  override readonly name = "SarifError";

  constructor(code: SarifErrorCode, message: string) {
    super("input", code, message);
  }
}
