import { explainBreak, explainEnd } from "./damage.js";
import { NO_ENTRY } from "./entry.js";
import { LineSplitter } from "./lines.js";
import { hasLink } from "./link.js";
import { type Frontier, leafHash } from "./merkle.js";
import type { TreeHead } from "./proofs.js";
import type { Position } from "./store.js";

/** The entries seen so far, as a hash chain and as a Merkle tree. */
export class Chain<Tree extends Frontier = Frontier> {
  readonly tree: Tree;
  /** The hash of the last entry, which the next must name as `prev`. */
  last = NO_ENTRY;
  #length = 0;
  readonly #roots: Map<number, string | undefined>;

  /** `sizes`: the numbers of entries at which to remember the root. */
  constructor(tree: Tree, sizes: readonly number[] = []) {
    this.tree = tree;
    this.#roots = new Map(sizes.map((size) => [size, size === 0 ? tree.root() : undefined]));
  }

  get end(): Position {
    return { seq: this.tree.size, offset: this.#length };
  }

  /** The root at one of the remembered sizes, once the chain is that long. */
  rootAt(size: number): string | undefined {
    return this.#roots.get(size);
  }

  /** `line` is without its newline. */
  add(line: Uint8Array): void {
    this.last = leafHash(this.tree.sha256, line);
    this.tree.append(this.last);
    this.#length += line.length + 1;
    if (this.#roots.has(this.tree.size)) this.#roots.set(this.tree.size, this.tree.root());
  }

  /**
   * Adds the lines in `chunks` until the chain is the tree `head`, and throws the first damage if it never is.
   * Yields the lines as it goes, good until the next are asked for. They are proven only once it has returned.
   */
  async *follow(chunks: AsyncIterable<Uint8Array>, head: TreeHead): AsyncGenerator<Uint8Array[]> {
    const splitter = new LineSplitter();
    let before: Uint8Array | undefined;
    // The line that does not link, and the one after it, which tells which side of the break was changed.
    const broken: Uint8Array[] = [];
    for await (const chunk of this.tree.size < head.size ? chunks : []) {
      const lines = splitter.split(chunk);
      const count = broken.length === 0 ? this.#addLinked(lines, head.size) : 0;
      const lastLinked = lines[count - 1];
      if (lastLinked) before = lastLinked.slice();
      if (this.tree.size === head.size) {
        if (this.tree.root() !== head.root) break;
        yield lines.slice(0, count);
        return;
      }
      broken.push(...lines.slice(count, count + 2).map((line) => line.slice()));
      if (broken.length >= 2 || splitter.overflowed) break;
      if (broken.length === 0) yield lines;
    }
    const scene = { tree: this.tree, last: this.last, head, before };
    const [line, after] = broken;
    if (line) throw explainBreak(scene, line, after);
    if (this.tree.size !== head.size || this.tree.root() !== head.root) throw explainEnd(scene, splitter.rest());
  }

  /** Returns how many of `lines` it added. */
  #addLinked(lines: readonly Uint8Array[], size: number): number {
    let count = 0;
    for (const line of lines) {
      if (this.tree.size === size || !hasLink(line, this.tree.size, this.last)) break;
      this.add(line);
      count += 1;
    }
    return count;
  }
}
