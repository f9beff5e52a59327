import { Chain } from "./chain.js";
import { damagedEntry, type Entry, parseEntry } from "./entry.js";
import { sha256Hex } from "./hash.js";
import { LineSplitter } from "./lines.js";
import { leafHash, MerkleTree } from "./merkle.js";
import type { Reader } from "./store.js";

/** A chain that remembers each entry's place and hash, so that any can be read again without trusting the store. */
export class Ledger extends Chain<MerkleTree> {
  /** Where each entry starts, and after the last, where it ends. */
  readonly #offsets: number[] = [0];

  constructor() {
    super(new MerkleTree(sha256Hex));
  }

  override add(line: Uint8Array): void {
    super.add(line);
    this.#offsets.push(this.end.offset);
  }

  /** The entries from `from` up to, but without, `to`. Each line is good until the next is asked for. */
  async *reread(reader: Reader, from: number, to: number): AsyncGenerator<{ entry: Entry; line: Uint8Array }> {
    const [offset, end] = [this.#offsets[from], this.#offsets[to]];
    if (offset === undefined || end === undefined || from >= to) return;
    const splitter = new LineSplitter();
    let seq = from;
    for await (const chunk of reader.read({ seq, offset }, end)) {
      for (const line of splitter.split(chunk)) {
        if (leafHash(sha256Hex, line) !== this.tree.subtreeRoot(seq, seq + 1)) throw changedSinceChecked(seq);
        yield { entry: parseEntry(line, seq), line };
        seq += 1;
        if (seq === to) return;
      }
    }
    throw changedSinceChecked(seq);
  }
}

function changedSinceChecked(seq: number): Error {
  return damagedEntry("entry-altered", seq, "was changed while the journal was open");
}
