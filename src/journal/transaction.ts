import type { Chain } from "./chain.js";
import { type Checkpoint, signCheckpoint } from "./checkpoint.js";
import { type Draft, type Entry, firstBadKey, MAX_LINE_BYTES } from "./entry.js";
import { JournalError } from "./errors.js";
import { sha256Hex } from "./hash.js";
import { hasLink } from "./link.js";
import type { Signing } from "./note.js";
import type { Commit, Position } from "./store.js";

export interface Transaction {
  /** One time for the whole commit. */
  readonly time: string;
  readonly nextSeq: number;
  append(draft: Draft): Entry;
  /** Stores bytes with this commit and returns their SHA-256. The next entry to be appended lists it as `evidence`. */
  attach(evidence: Uint8Array): string;
}

/** A commit in the making. It extends its chain as it goes. */
export class PendingCommit implements Transaction {
  readonly time: string;
  readonly at: Position;
  readonly lines: Uint8Array[] = [];
  readonly #chain: Chain;
  readonly #evidence = new Map<string, Uint8Array>();
  readonly #unlisted = new Set<string>();
  #ended = false;

  constructor(chain: Chain, time: string) {
    this.#chain = chain;
    this.time = time;
    this.at = chain.end;
  }

  get nextSeq(): number {
    return this.#chain.tree.size;
  }

  append(draft: Draft): Entry {
    if (this.#ended) throw new Error("This commit has ended.");
    const [seq, prev] = [this.nextSeq, this.#chain.last];
    const placed = { seq, prev, time: this.time, commit: this.at.seq, ...draft };
    const entry = this.#unlisted.size === 0 ? placed : { ...placed, evidence: [...this.#unlisted] };
    const terminated = Buffer.from(`${JSON.stringify(entry)}\n`);
    const line = terminated.subarray(0, -1);
    if (!hasLink(line, seq, prev) || entry.time !== this.time || entry.commit !== this.at.seq) {
      throw new Error("A draft must leave seq, prev, time and commit to the journal.");
    }
    const badKey = firstBadKey(entry);
    if (badKey) throw new Error(`The draft's "${badKey}" would make the journal unreadable.`);
    if (line.length > MAX_LINE_BYTES) {
      throw new JournalError("entry-too-large", `An entry can have at most ${MAX_LINE_BYTES} bytes. Ask for less.`);
    }
    this.#chain.add(line);
    this.lines.push(terminated);
    if (this.#unlisted.size > 0) this.#unlisted.clear();
    return entry;
  }

  attach(evidence: Uint8Array): string {
    const hash = sha256Hex(evidence);
    this.#evidence.set(hash, evidence);
    this.#unlisted.add(hash);
    return hash;
  }

  /** From here on, appending is a mistake. */
  end(): void {
    this.#ended = true;
  }

  sign(signer: Signing): { commit: Commit; checkpoint: Checkpoint } {
    const { tree } = this.#chain;
    const checkpoint = signCheckpoint(signer, { size: tree.size, root: tree.root() });
    const commit = { at: this.at, lines: this.lines, evidence: this.#evidence, checkpoint: checkpoint.note };
    return { commit, checkpoint };
  }
}
