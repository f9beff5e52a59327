import { FindgateError } from "../errors.js";

/** Its `code` is the server's, or one of `invalid-url`, `invalid-token`, `unreachable`, `bad-response` and `closed`. */
export class ClientError extends FindgateError {
  override readonly name = "ClientError";
}
