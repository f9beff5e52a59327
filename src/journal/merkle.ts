// The Merkle tree of RFC 6962, section 2.1. Hashes are lower-case hex.
import { toHex, writeHex } from "./bytes.js";

/** Supplied by the caller: `node:crypto` where there is one, noble in a browser. */
export type Sha256 = (data: Uint8Array) => string;

const HASH_BYTES = 32;

// Shared buffers spare a million allocations for a million entries. The first byte of each is its domain prefix.
const leafInput = new Uint8Array(64 * 1024);
const nodeInput = new Uint8Array(1 + 2 * HASH_BYTES).fill(0x01);

export function isHash(value: unknown): value is string {
  return typeof value === "string" && /^[0-9a-f]{64}$/.test(value);
}

/** SHA-256(0x00 ‖ data) */
export function leafHash(sha256: Sha256, data: Uint8Array): string {
  const length = 1 + data.length;
  const input = length <= leafInput.length ? leafInput.subarray(0, length) : new Uint8Array(length);
  input.set(data, 1);
  return sha256(input);
}

/** SHA-256(0x01 ‖ left ‖ right) */
export function nodeHash(sha256: Sha256, left: string, right: string): string {
  writeHex(left, nodeInput, 1);
  writeHex(right, nodeInput, 1 + HASH_BYTES);
  return sha256(nodeInput);
}

/** The largest power of two below `count`: where the RFC splits a tree of that many leaves. */
export function splitPoint(count: number): number {
  let power = 1;
  while (power * 2 < count) power *= 2;
  return power;
}

/** A growing tree that keeps only its right edge: enough for the root, in O(log n) memory. */
export class Frontier {
  readonly sha256: Sha256;
  /** The roots of the largest complete subtrees, from left to right. */
  readonly #peaks: string[] = [];
  #size = 0;

  constructor(sha256: Sha256) {
    this.sha256 = sha256;
  }

  get size(): number {
    return this.#size;
  }

  append(leaf: string): void {
    let node = leaf;
    let level = 0;
    this.completed?.(level, node);
    // As in binary addition: each trailing one in the old size is a peak that now gets its sibling.
    for (let carry = this.#size; carry % 2 === 1; carry = (carry - 1) / 2) {
      node = nodeHash(this.sha256, this.#peaks.pop() as string, node);
      level += 1;
      this.completed?.(level, node);
    }
    this.#peaks.push(node);
    this.#size += 1;
  }

  root(): string {
    return this.#fold(this.#peaks);
  }

  /** The root that appending `leaf` would give. */
  rootWith(leaf: string): string {
    return this.#fold([...this.#peaks, leaf]);
  }

  /** Told of each complete subtree of 2^level leaves, from left to right. */
  protected completed?(level: number, node: string): void;

  #fold(peaks: readonly string[]): string {
    if (peaks.length === 0) return this.sha256(new Uint8Array());
    return peaks.reduceRight((right, left) => nodeHash(this.sha256, left, right));
  }
}

/** A growing tree that keeps every node, 64 bytes for each leaf, and so can make proofs. */
export class MerkleTree extends Frontier {
  readonly #levels: { hashes: Uint8Array; count: number }[] = [];

  /** MTH(D[start:end]), for the ranges that the RFC's recursion reaches. */
  subtreeRoot(start: number, end: number): string {
    const count = end - start;
    const level = Math.round(Math.log2(count));
    if (2 ** level !== count) {
      const middle = start + splitPoint(count);
      return nodeHash(this.sha256, this.subtreeRoot(start, middle), this.subtreeRoot(middle, end));
    }
    const row = this.#levels[level];
    if (!row || end > this.size) throw new RangeError(`The tree has no leaves ${start} to ${end}.`);
    const offset = (start / count) * HASH_BYTES;
    return toHex(row.hashes.subarray(offset, offset + HASH_BYTES));
  }

  protected override completed(level: number, node: string): void {
    this.#levels[level] ??= { hashes: new Uint8Array(HASH_BYTES), count: 0 };
    const row = this.#levels[level];
    if (row.count * HASH_BYTES === row.hashes.length) {
      const larger = new Uint8Array(2 * row.hashes.length);
      larger.set(row.hashes);
      row.hashes = larger;
    }
    writeHex(node, row.hashes, row.count * HASH_BYTES);
    row.count += 1;
  }
}
