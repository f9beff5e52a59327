/**
 * Whose problem an error is.
 * - `input`: the call was wrong, or something the caller brought is unusable (exit status 2).
 * - `integrity`: a check failed, or stored data is damaged (exit status 1).
 * - `fault`: the machine let us down, for example with a full disk (exit status 1).
 */
export type ErrorKind = "input" | "integrity" | "fault";

/** An expected failure. Its message names the cause and the fix, and is shown without a stack trace. */
export class FindgateError<Code extends string = string> extends Error {
  override readonly name: string = "FindgateError";
  readonly kind: ErrorKind;
  readonly code: Code;

  constructor(kind: ErrorKind, code: Code, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
