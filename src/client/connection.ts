import { setTimeout as sleep } from "node:timers/promises";
import { errnoOf, messageOf } from "../errors.js";
import type { Fault } from "../gate/tools/batch.js";
import { isRecord } from "../record.js";
import { ClientError } from "./errors.js";
import type { Identity } from "./wire.js";

export interface ConnectOptions {
  /** The server. Given several that share one store, the client moves on to the next when one fails. */
  readonly url: string | readonly string[];
  /** It says which engagement is meant, and who is calling. */
  readonly token: string;
  /** For how many milliseconds a failing call is tried again. By default, 30 seconds. */
  readonly retryFor?: number | undefined;
}

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2_000;
/** What a proxy or a server under strain answers, and a later try may not. */
const PASSING_STATUSES = [429, 502, 503, 504];

/** HTTP to a gate, tried again while the failure is one that can pass. */
export class Connection {
  readonly #urls: readonly URL[];
  readonly #authorization: string;
  readonly #retryFor: number;
  #current = 0;

  constructor({ url, token, retryFor = 30_000 }: ConnectOptions) {
    const [first, ...others] = [url].flat();
    this.#urls = [first, ...others].map(baseOf);
    // The runtime's own complaint about a bad header would quote the token.
    if (typeof token !== "string" || !/^[\x21-\x7e]+$/.test(token.trim())) {
      throw new ClientError("input", "invalid-token", "A token is one word. `findgate token issue` makes one.");
    }
    this.#authorization = `Bearer ${token.trim()}`;
    this.#retryFor = retryFor;
  }

  json<T>(path: string, init?: RequestInit): Promise<T> {
    return this.fetch(path, init, async (response) => JSON.parse(await response.text()) as T);
  }

  text(path: string): Promise<string> {
    return this.fetch(path, {}, (response) => response.text());
  }

  /** Only for calls that are safe to repeat. `read` is part of each try, so a body that is cut off is fetched again. */
  async fetch<T>(path: string, init: RequestInit = {}, read: (response: Response) => Promise<T>): Promise<T> {
    const headers = { Authorization: this.#authorization, "Content-Type": "application/json" };
    let deadline: number | undefined;
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      const index = this.#current;
      const base = this.#urls[index] as URL;
      let wait = pause * (0.5 + Math.random());
      try {
        const response = await fetch(new URL(path, base), { ...init, headers, redirect: "manual" });
        if (response.ok) return await read(response);
        wait = Math.max(wait, Number(response.headers.get("Retry-After")) * 1000 || 0);
        throw await errorOf(response, base);
      } catch (cause) {
        init.signal?.throwIfAborted();
        const error = asClientError(cause, base);
        deadline ??= Date.now() + this.#retryFor;
        if (error.kind !== "fault" || Date.now() + wait > deadline) throw error;
      }
      this.#current = (index + 1) % this.#urls.length;
      await sleep(wait, undefined, { signal: init.signal ?? undefined });
    }
  }
}

/** The first call, which does not wait long: a failure here is most likely a wrong URL. */
export function identityOf(options: ConnectOptions): Promise<Identity> {
  return new Connection({ ...options, retryFor: options.retryFor ?? 1_000 }).json("v1/identity");
}

function baseOf(text = ""): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    const message = "A server's URL looks like http://127.0.0.1:7411, and holds no password.";
    throw new ClientError("input", "invalid-url", message);
  }
  return new URL(url.pathname.replace(/(?:\/mcp)?\/?$/, "/"), url);
}

export function isFault(value: unknown): value is Fault {
  return isRecord(value) && isRecord(value.error) && typeof value.error.message === "string";
}

export function errorFrom({ error }: Fault): ClientError {
  return new ClientError(error.kind, error.code, error.message);
}

async function errorOf(response: Response, base: URL): Promise<ClientError> {
  const body: unknown = await response.json().catch(() => undefined);
  const mayPass = PASSING_STATUSES.includes(response.status);
  const { kind, code, message } = isFault(body)
    ? body.error
    : ({ kind: "input", code: "bad-response", message: notAGate(base, `status ${response.status}`) } as const);
  return new ClientError(mayPass ? "fault" : kind === "fault" ? "integrity" : kind, code, message);
}

function asClientError(cause: unknown, base: URL): ClientError {
  if (cause instanceof ClientError) return cause;
  if (cause instanceof SyntaxError) return new ClientError("input", "bad-response", notAGate(base, "no JSON"));
  const reason = cause instanceof Error && cause.cause ? cause.cause : cause;
  const message = `Cannot reach ${base.origin} (${errnoOf(reason) ?? messageOf(reason)}). Check the URL, and that \`findgate serve\` is running.`;
  return new ClientError("fault", "unreachable", message, { cause });
}

function notAGate(base: URL, what: string): string {
  return `${base.href} answered with ${what}, unlike a findgate server. Check the URL.`;
}
