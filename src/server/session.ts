// From a bearer token to the one caller that it stands for. Nothing else in a request has a say in that.
import type { Principal } from "../engagement/principals.js";
import { statusOf, type Token } from "../engagement/tokens.js";
import type { Caller } from "../gate/action.js";
import { TOKEN_SYNTAX } from "../gate/actions/access/tokens.js";
import type { Submit } from "../gate/tools/batch.js";
import { sha256Hex } from "../journal/hash.js";
import type { Allowance } from "./allowance.js";
import { Refusal } from "./errors.js";
import type { Served } from "./served.js";

/** One authenticated call. */
export class Session {
  readonly served: Served;
  readonly token: Token;
  readonly caller: Caller;
  readonly allowance: Allowance;
  #requests = 0;

  /** The token also says which engagement is meant. */
  static async open(engagements: readonly Served[], authorization: string | undefined): Promise<Session> {
    const secret = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
    if (secret === undefined) throw unauthenticated("Send a token in the header `Authorization: Bearer TOKEN`.");
    if (!TOKEN_SYNTAX.test(secret)) throw unauthenticated("This is not a findgate token.");

    const hash = sha256Hex(secret);
    let session = Session.#find(engagements, hash);
    if (!session) {
      // Another process may have issued it a moment ago. An engagement that cannot be read may be the one it is for.
      const refreshed = await Promise.allSettled(engagements.map((served) => served.refresh()));
      session = Session.#find(engagements, hash);
      const failure = refreshed.find((outcome) => outcome.status === "rejected");
      if (!session) throw failure ? new Refusal("unavailable", UNREADABLE) : unauthenticated("This token is unknown.");
    }
    session.#check();
    return session;
  }

  static #find(engagements: readonly Served[], hash: string): Session | undefined {
    for (const served of engagements) {
      const token = served.tokenWithHash(hash);
      if (token) return new Session(served, token);
    }
    return undefined;
  }

  private constructor(served: Served, token: Token) {
    this.served = served;
    this.token = token;
    this.caller = { principal: token.principal, via: "token", token: token.id };
    this.allowance = served.allowanceOf(token.principal);
  }

  /** The gate checks the token again as it decides each request, with the lock held. */
  lane(signal: AbortSignal): Submit {
    const submit = this.served.gate.lane(this.caller, signal);
    return (request) => {
      if (this.#requests > 0) this.allowance.charge(1);
      this.#requests += 1;
      return submit(request);
    };
  }

  /** For whatever is answered without the gate: catches up, and fails if the token has ended meanwhile. */
  async confirm(): Promise<Principal> {
    await this.served.refresh();
    return this.#check();
  }

  #check(): Principal {
    const { state, now } = this.served.gate.casebook;
    const token = state.tokens.get(this.token.id) ?? this.token;
    const status = statusOf(token, state.timeAt(now()));
    const principal = state.principals.get(token.principal);
    if (status === "active" && principal) return principal;
    throw unauthenticated(
      `The token ${token.id} ${status === "expired" ? `expired at ${token.expires}` : "was revoked"}.`,
    );
  }
}

const UNREADABLE = "The server cannot read its store, so it cannot check this token. Try again shortly.";

function unauthenticated(problem: string): Refusal {
  const message = `${problem} The operator issues one with \`findgate token issue PRINCIPAL\`.`;
  return new Refusal("unauthenticated", message, { "WWW-Authenticate": 'Bearer realm="findgate"' });
}
