import { FindgateError } from "../errors.js";

export type ReportErrorCode = "denied" | "handoff-incomplete";

export class ReportError extends FindgateError<ReportErrorCode> {
  override readonly name = "ReportError";
}
