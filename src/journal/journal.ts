import { concat } from "./bytes.js";
import { Chain } from "./chain.js";
import { checkExtends, extendChain, measureTail, openStoredCheckpoint } from "./check.js";
import type { Checkpoint } from "./checkpoint.js";
import { type Draft, type Entry, FORMAT, parseEntry } from "./entry.js";
import { JournalError } from "./errors.js";
import { fastVerifier } from "./fast-verifier.js";
import { sha256Hex } from "./hash.js";
import { Ledger } from "./ledger.js";
import { Frontier } from "./merkle.js";
import type { Signing, Verifier } from "./note.js";
import { proveInclusion } from "./proofs.js";
import { formatReceipt } from "./receipt.js";
import { type Head, type Reader, START, type Store, type Writer } from "./store.js";
import { PendingCommit, type Transaction } from "./transaction.js";

export type { Transaction };

/** Whoever folds the entries into state. */
export interface Follower {
  /** Each entry in order, except those appended through this journal's own transactions. */
  entry(entry: Entry): void;
  /** Forget everything: a check or a commit failed, and the entries will come again from 0. */
  reset(): void;
  /** The `recover` entry for a crash's tail, now stored as `evidence`. It comes back through `entry`. */
  recovered(tail: { evidence: string; bytes: number; entries: number }): Draft;
}

const LAST_SEEN = "the checkpoint that this process last saw";

/** An open journal. It signs only over entries that it has checked, and never accepts less than it has seen. */
export class Journal {
  readonly #store: Store;
  readonly #verifier: Verifier;
  readonly #signer: Signing | undefined;
  readonly #follower: Follower;
  readonly #now: () => Date;
  #ledger = new Ledger();
  /** The latest checkpoint known to be committed. It outlives a reset, which is how a rollback is noticed. */
  #trusted: Checkpoint | undefined;
  #generation: number | undefined;
  #lastTime = 0;
  #pending: PendingCommit | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** Writes entry 0. Never overwrites a journal. */
  static async create(store: Store, signer: Signing, opening: Draft, evidence: readonly Uint8Array[]): Promise<void> {
    const pending = new PendingCommit(new Chain(new Frontier(sha256Hex)), new Date().toISOString());
    for (const bytes of evidence) pending.attach(bytes);
    const first = { format: FORMAT, key: signer.verifier.text, ...opening };
    pending.append(first);
    await store.create(pending.sign(signer).commit);
  }

  constructor(
    store: Store,
    keys: { verifier: Verifier; signer?: Signing | undefined },
    follower: Follower,
    options: { now?: (() => Date) | undefined } = {},
  ) {
    this.#store = store;
    this.#signer = keys.signer;
    this.#verifier = fastVerifier(keys.verifier);
    this.#follower = follower;
    this.#now = options.now ?? (() => new Date());
  }

  /** The number of committed entries, as of the last `refresh` or `commit`. */
  get size(): number {
    return this.#trusted?.size ?? 0;
  }

  /** The signed note that covers them; empty before the first `refresh`. */
  get checkpoint(): string {
    return this.#trusted?.note ?? "";
  }

  /** Catches up with other writers. It needs no private key and no write access, and leaves a crash's tail alone. */
  refresh(): Promise<void> {
    return this.#inTurn(async () => {
      for (;;) {
        const head = await this.#catchUp(this.#store);
        try {
          await measureTail(this.#store, this.#ledger.end, head);
          return;
        } catch (error) {
          // Without the lock, a writer may have recovered the tail and gone on while it was being read.
          if ((await this.#store.head()).checkpoint === head.checkpoint) throw error;
        }
      }
    });
  }

  /** Locks, catches up, recovers, and runs `write`. Resolves once what it appended is durable and signed. */
  commit<T>(write: (transaction: Transaction) => T | Promise<T>): Promise<{ value: T; checkpoint: string }> {
    return this.#inTurn(async () => {
      const signer = this.#requireSigner();
      let checkpoint: Checkpoint | undefined;
      let mayBeAhead = false;
      try {
        const value = await this.#store.exclusively(async (writer) => {
          const head = await this.#catchUp(writer);
          const transact = async <R>(fill: (transaction: Transaction) => R | Promise<R>): Promise<R> => {
            const pending = this.#begin();
            try {
              const result = await fill(pending);
              if (pending.lines.length === 0) return result;
              const signed = pending.sign(signer);
              await writer.append(signed.commit);
              checkpoint = signed.checkpoint;
              return result;
            } finally {
              pending.end();
              mayBeAhead ||= pending.lines.length > 0;
            }
          };
          if (head.length > this.#ledger.end.offset) await transact((each) => this.#recover(writer, head, each));
          return transact(write);
        });
        this.#trusted = checkpoint ?? this.#trusted;
        return { value, checkpoint: this.checkpoint };
      } catch (error) {
        if (mayBeAhead) this.#forget();
        throw error;
      } finally {
        this.#pending = undefined;
      }
    });
  }

  /** The committed entries from `from` on, as of this call. Each is checked against its known hash. */
  async *entries(from = 0): AsyncGenerator<Entry> {
    const ledger = await this.#settledLedger();
    for await (const { entry } of ledger.reread(this.#store, from, this.size)) yield entry;
  }

  /** One entry, without a scan. Inside a commit, that includes the entries appended so far. */
  async entry(seq: number): Promise<Entry> {
    const own = this.#pending?.lines[seq - this.#pending.at.seq];
    return own ? parseEntry(own.subarray(0, -1), seq) : (await this.#read(await this.#settledLedger(), seq)).entry;
  }

  /** One entry with the proof that the current checkpoint covers it, as a c2sp.org/tlog-proof. */
  async receipt(seq: number): Promise<string> {
    const ledger = await this.#settledLedger();
    const { size, checkpoint } = this;
    const { line } = await this.#read(ledger, seq);
    return formatReceipt({ line, index: seq, proof: proveInclusion(ledger.tree, seq, size), checkpoint });
  }

  async #read(ledger: Ledger, seq: number): Promise<{ entry: Entry; line: Uint8Array }> {
    if (seq < this.size) for await (const found of ledger.reread(this.#store, seq, seq + 1)) return found;
    throw new JournalError("no-such-entry", `There is no entry ${seq}: the journal has 0 to ${this.size - 1}.`);
  }

  /** A ledger that covers the trusted checkpoint. After a reset, that takes a refresh. */
  async #settledLedger(): Promise<Ledger> {
    if (this.#generation === undefined) await this.refresh();
    return this.#ledger;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  #requireSigner(): Signing {
    const { name, text } = this.#verifier;
    if (!this.#signer) {
      const fix = "Put it in keys/NAME.key, where this user can read it, or in FINDGATE_PRIVATE_KEY.";
      throw new JournalError("key-missing", `Writing to ${name} takes its private key. ${fix}`);
    }
    if (this.#signer.verifier.text !== text) {
      const fix = "Check keys/NAME.key and FINDGATE_PRIVATE_KEY.";
      throw new JournalError("wrong-key", `The private key does not belong to the public key ${text}. ${fix}`);
    }
    return this.#signer;
  }

  async #catchUp(reader: Reader): Promise<Head> {
    try {
      const head = await reader.head();
      const trusted = this.#trusted;
      const checkpoint = head.checkpoint === trusted?.note ? trusted : openStoredCheckpoint(head, this.#verifier);
      if (trusted && checkpoint.size < trusted.size) checkExtends(checkpoint, trusted, undefined, LAST_SEEN);
      const known = this.#ledger.end.seq;
      if (known > 0 && this.#isInDoubt(head, checkpoint)) await this.#checkAgain(reader, head, checkpoint);
      if (checkpoint.size > known) await this.#follow(reader, head, checkpoint);
      this.#trusted = checkpoint;
      this.#generation = head.generation;
      return head;
    } catch (error) {
      this.#forget();
      throw error;
    }
  }

  /** Whether the store changed other than by commits. A crash's tail counts: an edit further up looks the same. */
  #isInDoubt(head: Head, checkpoint: Checkpoint): boolean {
    const { seq, offset } = this.#ledger.end;
    if (head.generation !== this.#generation || head.length < offset) return true;
    return checkpoint.size === seq && (head.length !== offset || checkpoint.root !== this.#trusted?.root);
  }

  /** Hashes the stored entries afresh, without troubling the follower. */
  async #checkAgain(reader: Reader, head: Head, checkpoint: Checkpoint): Promise<void> {
    const chain = new Chain(new Frontier(sha256Hex), [this.size]);
    await extendChain(chain, reader.read(START, head.length), { checkpoint, verifier: this.#verifier });
    if (this.#trusted) checkExtends(checkpoint, this.#trusted, chain.rootAt(this.size), LAST_SEEN);
  }

  /** Takes in the entries that other writers added. */
  async #follow(reader: Reader, head: Head, checkpoint: Checkpoint): Promise<void> {
    const ledger = this.#ledger;
    const { end } = ledger;
    try {
      const signed = { checkpoint, verifier: this.#verifier };
      await extendChain(ledger, reader.read(end, head.length), signed, this.#deliver(end.seq));
    } catch (error) {
      // The cause may lie before the place where reading resumed.
      if (end.seq > 0) await this.#checkAgain(reader, head, checkpoint);
      throw error;
    }
    if (this.#trusted) checkExtends(checkpoint, this.#trusted, ledger.tree.subtreeRoot(0, this.size), LAST_SEEN);
  }

  #deliver(from: number): (lines: readonly Uint8Array[]) => void {
    let seq = from;
    return (lines) => {
      let last: Entry | undefined;
      for (const line of lines) {
        last = parseEntry(line, seq++);
        this.#follower.entry(last);
      }
      if (last) this.#lastTime = Date.parse(last.time);
    };
  }

  #begin(): PendingCommit {
    // A clock that was set back must not reorder the record.
    this.#lastTime = Math.max(this.#now().getTime(), this.#lastTime);
    this.#pending = new PendingCommit(this.#ledger, new Date(this.#lastTime).toISOString());
    return this.#pending;
  }

  /** Moves a crash's unacknowledged tail into evidence, in a commit of its own that takes the tail's place. */
  async #recover(writer: Writer, head: Head, transaction: Transaction): Promise<void> {
    const { end } = this.#ledger;
    const tail = await measureTail(writer, end, head);
    const chunks: Uint8Array[] = [];
    for await (const chunk of writer.read(end, head.length)) chunks.push(new Uint8Array(chunk));
    const draft = this.#follower.recovered({ evidence: transaction.attach(concat(chunks)), ...tail });
    this.#follower.entry(transaction.append(draft));
  }

  #forget(): void {
    this.#ledger = new Ledger();
    this.#generation = undefined;
    this.#follower.reset();
  }
}
