import { type ErrorKind, FindgateError } from "../../errors.js";

const KINDS = {
  "invalid-store-url": "input",
  "store-refused": "input",
  "store-not-set-up": "input",
  "store-version": "input",
  "store-unreachable": "fault",
  "store-failed": "fault",
  "commit-unknown": "fault",
} as const satisfies Record<string, ErrorKind>;

export type StoreErrorCode = keyof typeof KINDS;

export class StoreError extends FindgateError<StoreErrorCode> {
  override readonly name = "StoreError";

  constructor(code: StoreErrorCode, message: string, options?: ErrorOptions) {
    super(KINDS[code], code, message, options);
  }
}
