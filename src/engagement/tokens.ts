import type { Stamp } from "./judgements.js";

/** A way to act as one principal through a server. The secret is not kept: only its SHA-256. */
export interface Token {
  readonly id: string;
  readonly principal: string;
  readonly note: string | undefined;
  readonly issued: Stamp;
  expires: string;
  revoked: boolean;
}

export type TokenStatus = "active" | "expired" | "revoked";

export function statusOf(token: Token, time: string): TokenStatus {
  if (token.revoked) return "revoked";
  return time < token.expires ? "active" : "expired";
}

export class Tokens {
  readonly #byId = new Map<string, Token>();
  readonly #byHash = new Map<string, Token>();

  get nextId(): string {
    return `token-${this.#byId.size + 1}`;
  }

  get all(): Token[] {
    return [...this.#byId.values()];
  }

  add(token: Token, sha256: string): void {
    this.#byId.set(token.id, token);
    this.#byHash.set(sha256, token);
  }

  get(id: string): Token | undefined {
    return this.#byId.get(id);
  }

  /** By the SHA-256 of their secrets. */
  get byHash(): ReadonlyMap<string, Token> {
    return this.#byHash;
  }

  /** Whether the token lets its bearer act as `principal` at that time. */
  admits(id: string | undefined, principal: string, time: string): boolean {
    const token = this.#byId.get(id ?? "");
    return token?.principal === principal && statusOf(token, time) === "active";
  }

  /** For a principal that is removed, so that a later one of the same name inherits nothing. */
  revokeAll(principal: string): void {
    for (const token of this.#byId.values()) token.revoked ||= token.principal === principal;
  }
}
