import { FindgateError } from "../errors.js";

export class ServerError extends FindgateError<"cannot-listen" | "invalid-option"> {
  override readonly name = "ServerError";
}

export const REFUSAL_STATUS = {
  "bad-request": 400,
  unauthenticated: 401,
  "forbidden-host": 403,
  "forbidden-origin": 403,
  denied: 403,
  "not-found": 404,
  "too-large": 413,
  "rate-limited": 429,
  unavailable: 503,
} as const;

/** A call that the server turns away. */
export class Refusal extends FindgateError<keyof typeof REFUSAL_STATUS> {
  override readonly name = "Refusal";
  readonly headers: Readonly<Record<string, string>>;

  constructor(code: keyof typeof REFUSAL_STATUS, message: string, headers: Readonly<Record<string, string>> = {}) {
    super(code === "unavailable" ? "fault" : "input", code, message);
    this.headers = headers;
  }
}
