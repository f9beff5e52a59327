import { FindgateError } from "../errors.js";

/** Its `code` is the server's, or one of the client's own: see docs/agents.md. */
export class ClientError extends FindgateError {
  override readonly name = "ClientError";
}
