import { JournalError } from "../errors.js";
import { sha256Hex } from "../hash.js";
import { isHash } from "../merkle.js";
import { alteredEvidence, type Commit, type Head, type Position, START, type Store, type Writer } from "../store.js";
import { Database, type DatabaseOptions, type Query } from "./database.js";
import { StoreError } from "./errors.js";
import { deleteEvidence, insertCommit, insertJournal, selectEvidence, selectJournal, selectLines } from "./rows.js";
import { checkSchema, checkVersion, setUp } from "./schema.js";

type Written = Pick<Commit, "at" | "lines">;

/** One journal in a PostgreSQL database. Entries, evidence and checkpoint change in one transaction. */
export class PostgresStore implements Store {
  readonly #database: Database;
  readonly #name: string;
  #schemaChecked = false;
  #stamp: string | undefined;
  #generation = 0;

  constructor(url: string, name: string, options?: DatabaseOptions) {
    this.#database = new Database(url, options);
    this.#name = name;
  }

  create(commit: Commit): Promise<void> {
    return this.createFrom((append) => append(commit));
  }

  /** Stores a journal that comes in many pieces, whole or not at all. Sets up an empty database if the user may. */
  async createFrom<T>(fill: (append: Writer["append"]) => Promise<T>): Promise<T> {
    await setUp(this.#database);
    return this.#database.transaction(async (query) => {
      const id = await insertJournal(query, this.#name);
      if (id === undefined) {
        throw new JournalError(
          "journal-exists",
          `${this.#where} exists, and a journal is never overwritten. Choose another name.`,
        );
      }
      return fill(async (commit) => void (await this.#append(query, id, commit)));
    });
  }

  async head(): Promise<Head> {
    return (await this.#select(this.#database.query, "")).head;
  }

  read(from: Position, end: number): AsyncIterable<Uint8Array> {
    return selectLines(this.#database.query, this.#name, from, end);
  }

  async exclusively<T>(work: (writer: Writer) => Promise<T>): Promise<T> {
    let started = false;
    let finished: { value: T } | undefined;
    let last: Written = { at: START, lines: [] };
    const attempt = (): Promise<T> =>
      this.#database.transaction(async (query) => {
        let { id, head } = await this.#select(query, "FOR UPDATE");
        started = true;
        const append = async (commit: Commit): Promise<void> => {
          const end = await this.#append(query, id, commit);
          head = { ...head, checkpoint: commit.checkpoint, length: end.offset };
          last = commit;
        };
        const read: Writer["read"] = (from, end) => selectLines(query, this.#name, from, end);
        finished = { value: await work({ head: async () => head, read, append }) };
        return finished.value;
      });
    try {
      return await this.#database.retrying(attempt, () => !started);
    } catch (error) {
      if (!finished || !(error instanceof StoreError && error.code === "commit-unknown")) throw error;
      await this.#requireStored(last, error);
      return finished.value;
    }
  }

  async getEvidence(hash: string): Promise<Uint8Array | undefined> {
    const bytes = isHash(hash) ? await selectEvidence(this.#database.query, this.#name, hash) : undefined;
    if (bytes && sha256Hex(bytes) !== hash) throw alteredEvidence(hash);
    return bytes;
  }

  async removeEvidence(hash: string): Promise<void> {
    if (isHash(hash)) await this.#database.transaction((query) => deleteEvidence(query, this.#name, hash));
  }

  close(): Promise<void> {
    return this.#database.close();
  }

  get #where(): string {
    return `The journal ${this.#name} in the database ${this.#database.label}`;
  }

  async #select(query: Query, lock: "" | "FOR UPDATE"): Promise<{ id: number; head: Head }> {
    const row = await this.#checkSchemaOnce(query).then(() => selectJournal(query, this.#name, lock));
    if (!row) throw this.#missing();
    checkVersion(row.version, this.#database.label);
    if (row.has_strays) throw this.#editedByHand(Number(row.size));
    if (row.stamp !== (this.#stamp ?? row.stamp)) this.#generation += 1;
    this.#stamp = row.stamp;
    return {
      id: row.id,
      head: { checkpoint: row.checkpoint, length: Number(row.length), generation: this.#generation },
    };
  }

  /** Apart from the other statements, since under another version they might not even parse. */
  async #checkSchemaOnce(query: Query): Promise<void> {
    if (this.#schemaChecked) return;
    try {
      await checkSchema(query, this.#database.label);
    } catch (error) {
      throw error instanceof StoreError && error.code === "store-not-set-up" ? this.#missing() : error;
    }
    this.#schemaChecked = true;
  }

  async #append(query: Query, id: number, commit: Commit): Promise<Position> {
    const end = await insertCommit(query, id, commit);
    if (!end) throw this.#editedByHand(commit.at.seq);
    return end;
  }

  /**
   * Finds out what became of a commit whose confirmation was lost. Taking the lock waits until that transaction has
   * ended, one way or the other; and a new transaction that commits proves that all before it is durable.
   */
  async #requireStored({ at, lines }: Written, unknown: StoreError): Promise<void> {
    const expected = Buffer.concat(lines);
    const look = async (query: Query): Promise<boolean> => {
      await this.#select(query, "FOR UPDATE");
      const chunks: Uint8Array[] = [];
      for await (const chunk of selectLines(query, this.#name, at, at.offset + expected.length)) chunks.push(chunk);
      return expected.equals(Buffer.concat(chunks));
    };
    const stored = await this.#database
      .retrying(() => this.#database.transaction(look))
      .catch(() => Promise.reject(unknown));
    if (stored) return;
    const message = `The connection to the database ${this.#database.label} broke, and the commit was not stored. Try again.`;
    throw new StoreError("store-unreachable", message, { cause: unknown.cause });
  }

  #missing(): JournalError {
    const fix = "Check the URL and the name, or move the engagement in with: findgate store import";
    return new JournalError("journal-missing", `${this.#where} does not exist. ${fix}`);
  }

  /** A file can have a crash's tail, which the next writer recovers. Here a commit is whole or absent. */
  #editedByHand(seq: number): JournalError {
    const message = `${this.#where} does not end where its checkpoint does, at entry ${seq}. No crash leaves a database so: rows were added or changed, or an old checkpoint was put back. Restore it from a backup.`;
    return new JournalError("unsigned-tail", message, { seq });
  }
}
