import { FindgateError } from "../errors.js";

export type GateErrorCode =
  | "already-exists"
  | "closed"
  | "denied"
  | "evidence-missing"
  | "evidence-withdrawn"
  | "foreign-policies"
  | "newer-journal"
  | "no-engagement"
  | "no-key"
  | "no-opening"
  | "policy-error"
  | "unknown-finding";

export class GateError extends FindgateError<GateErrorCode> {
  override readonly name = "GateError";
}

/**
 * Thrown by an action when a request cannot be put to Cedar at all, such as one about a finding that does not exist.
 * The gate journals it as a denial for `invalid-request`. It is never a way to state who may do what.
 */
export class InvalidRequest extends Error {
  override readonly name = "InvalidRequest";
}
