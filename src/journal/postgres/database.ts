import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { errnoOf, FindgateError, messageOf } from "../../errors.js";
import { JournalError } from "../errors.js";
import { StoreError } from "./errors.js";

export type Query = <Row extends pg.QueryResultRow>(sql: string, values?: unknown[]) => Promise<Row[]>;

export interface DatabaseOptions {
  /** How long to wait for a database that has answered before to come back. */
  readonly patienceMs?: number | undefined;
}

const LOCK_SECONDS = 300;

// Settings are local to the transaction, so that they hold behind a connection pooler too.
// A server whose host has vanished loses the lock after two minutes; its transaction can then never commit.
const BEGIN = `
  BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL lock_timeout = '${LOCK_SECONDS}s';
  SET LOCAL idle_in_transaction_session_timeout = '120s';
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;

/** Connections to one database. Its errors are `FindgateError`s, and never hold the URL's user or password. */
export class Database {
  /** Host, port and database. */
  readonly label: string;
  readonly #pool: pg.Pool;
  readonly #patienceMs: number;
  #hasAnswered = false;
  #closing: Promise<void> | undefined;

  constructor(url: string, { patienceMs = 30_000 }: DatabaseOptions = {}) {
    this.label = labelOf(url);
    this.#patienceMs = patienceMs;
    this.#pool = new pg.Pool({
      connectionString: url,
      fallback_application_name: "findgate",
      max: 4,
      allowExitOnIdle: true,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      connectionTimeoutMillis: 10_000,
      query_timeout: (LOCK_SECONDS + 30) * 1000,
    });
    // A broken connection is reported by the query that meets it. Unheard, these events would end the process.
    this.#pool.on("error", () => {});
    this.#pool.on("connect", (client) => {
      this.#hasAnswered = true;
      client.on("error", () => {});
    });
  }

  /** One statement that is safe to repeat. */
  readonly query: Query = (sql, values) =>
    this.retrying(() => this.#explained(async () => (await this.#pool.query(sql, values)).rows));

  /** Repeats `attempt` while the database is away. A database that never answered is more likely misnamed than away. */
  async retrying<T>(attempt: () => Promise<T>, mayRepeat: () => boolean = () => true): Promise<T> {
    const started = performance.now();
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        const waited = performance.now() - started;
        const isAway = error instanceof StoreError && error.code === "store-unreachable" && this.#hasAnswered;
        if (!isAway || !mayRepeat() || this.#closing || waited >= this.#patienceMs) throw error;
        await sleep(Math.min(10 + waited / 4, 500));
      }
    }
  }

  /** Fails with `commit-unknown` if the answer to COMMIT is lost. After any other failure, nothing was stored. */
  async transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    const client = await this.#explained(() => this.#pool.connect());
    const query: Query = (sql, values) => this.#explained(async () => (await client.query(sql, values)).rows);
    let committed = false;
    try {
      await query(BEGIN);
      const result = await work(query);
      await this.#commit(client);
      committed = true;
      return result;
    } finally {
      // Dropping the connection rolls back, and cannot hang as a ROLLBACK over a dead one would.
      client.release(!committed);
    }
  }

  close(): Promise<void> {
    this.#closing ??= this.#pool.end();
    return this.#closing;
  }

  async #commit(client: pg.PoolClient): Promise<void> {
    const { command } = await client.query("COMMIT").catch((cause: unknown) => {
      const message = `The database ${this.label} did not confirm a commit (${reasonOf(cause)}), so it may or may not be stored. Look in the log once the database is back, or repeat the request with the same idempotency_key.`;
      throw new StoreError("commit-unknown", message, { cause });
    });
    // PostgreSQL answers ROLLBACK, and no error, to the COMMIT of a transaction in which a statement failed.
    if (command !== "COMMIT")
      throw new StoreError("store-failed", `The database ${this.label} rolled a commit back. Try again.`);
  }

  async #explained<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (cause) {
      throw cause instanceof FindgateError ? cause : explain(this.label, cause);
    }
  }
}

/** Codes are SQLSTATEs: https://www.postgresql.org/docs/current/errcodes-appendix.html */
function explain(label: string, cause: unknown): FindgateError {
  const state = cause instanceof pg.DatabaseError ? (cause.code ?? "") : undefined;
  const reason = reasonOf(cause);
  if (reason.includes("client password must be")) {
    return new StoreError("store-refused", `The database ${label} wants a password. Put it in PGPASSWORD.`, { cause });
  }
  if (state === undefined || /^(08|57P|25P03|53300)/.test(state)) {
    const message = `Cannot reach the database ${label}: ${reason}. Check that it is running, and the URL in --store or FINDGATE_STORE.`;
    return new StoreError("store-unreachable", message, { cause });
  }
  if (/^(28|3D000|42501|42704|25006)/.test(state)) {
    const message = `The database ${label} refused: ${reason}. Check the URL, and the roles given to: findgate store setup`;
    return new StoreError("store-refused", message, { cause });
  }
  if (state === "42P01" || state === "3F000") {
    return new StoreError(
      "store-not-set-up",
      `The database ${label} lacks findgate's tables. Check the URL, or run: findgate store setup`,
      { cause },
    );
  }
  if (state === "55P03") {
    const message = `The journal in ${label} has been locked for ${LOCK_SECONDS} seconds. End the session that holds it: see pg_stat_activity.`;
    return new JournalError("lock-timeout", message, { cause });
  }
  return new StoreError("store-failed", `The database ${label} failed: ${reason}. Its log says more.`, { cause });
}

/** A failure to reach any of a host's several addresses has a code and no message. */
function reasonOf(cause: unknown): string {
  return messageOf(cause) || (errnoOf(cause) ?? "no answer");
}

function labelOf(text: string): string {
  // Like libpq, pg takes a user without a host; the URL standard does not.
  const url = URL.parse(text.replace("@/", "@localhost/"));
  // An unescaped / ? or # in a password pushes the rest of it, and the @, into parts that messages would show.
  const spilled = url && [url.pathname, url.hash, ...url.searchParams.keys()].some((part) => part.includes("@"));
  if (!url || spilled || !/^postgres(ql)?:\/\//i.test(text)) {
    const message =
      "The store must be a URL such as postgres://USER@HOST:5432/DATABASE. Percent-encode special characters in a password, or put it in PGPASSWORD.";
    throw new StoreError("invalid-store-url", message);
  }
  return `${url.searchParams.get("host") ?? url.host}${url.pathname}`;
}
