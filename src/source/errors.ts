import { FindgateError } from "../errors.js";

export type SourceErrorCode = "no-such-tree" | "tree-too-large" | "git-failed" | "invalid-threat-model";

/** The tree or the threat model that the operator named cannot be used. */
export class SourceError extends FindgateError<SourceErrorCode> {
  override readonly name = "SourceError";

  constructor(code: SourceErrorCode, message: string, options?: ErrorOptions) {
    super("input", code, message, options);
  }
}
