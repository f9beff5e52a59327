// Inclusion and consistency proofs, RFC 6962, sections 2.1.1 and 2.1.2. A proof lists hashes from the leaves upward.
import { isHash, type MerkleTree, nodeHash, type Sha256, splitPoint } from "./merkle.js";

export interface TreeHead {
  readonly size: number;
  readonly root: string;
}

/** The leaves from `start` up to, but without, `end`. */
interface Range {
  readonly start: number;
  readonly end: number;
}

/** Walks from the root toward leaf `index` until `arrived`. Returns that subtree and its siblings, lowest first. */
function descend(index: number, size: number, arrived: (range: Range) => boolean): { at: Range; siblings: Range[] } {
  const siblings: Range[] = [];
  let at: Range = { start: 0, end: size };
  while (!arrived(at)) {
    const middle = at.start + splitPoint(at.end - at.start);
    const left = { start: at.start, end: middle };
    const right = { start: middle, end: at.end };
    siblings.unshift(index < middle ? right : left);
    at = index < middle ? left : right;
  }
  return { at, siblings };
}

/** The subtrees of PATH(m, D[n]). */
function inclusionPath(index: number, size: number): Range[] {
  return descend(index, size, ({ start, end }) => end - start === 1).siblings;
}

/** The subtrees of PROOF(m, D[n]). The first, where the old tree ends, is left out if it is the whole old tree. */
function consistencyPath(oldSize: number, size: number): Range[] {
  const { at, siblings } = descend(oldSize - 1, size, ({ end }) => end === oldSize);
  return at.start === 0 ? siblings : [at, ...siblings];
}

function isIndex(index: number, size: number): boolean {
  return Number.isSafeInteger(index) && Number.isSafeInteger(size) && index >= 0 && index < size;
}

export function proveInclusion(tree: MerkleTree, index: number, size: number): string[] {
  if (!isIndex(index, size)) throw new RangeError(`A tree of ${size} leaves has no leaf ${index}.`);
  return inclusionPath(index, size).map(({ start, end }) => tree.subtreeRoot(start, end));
}

export function checkInclusion(
  sha256: Sha256,
  leaf: { readonly index: number; readonly hash: string },
  head: TreeHead,
  proof: readonly string[],
): boolean {
  if (!isIndex(leaf.index, head.size) || ![leaf.hash, ...proof].every(isHash)) return false;
  const path = inclusionPath(leaf.index, head.size);
  if (proof.length !== path.length) return false;
  let node = leaf.hash;
  for (const [step, { start }] of path.entries()) {
    const sibling = proof[step] as string;
    node = start > leaf.index ? nodeHash(sha256, node, sibling) : nodeHash(sha256, sibling, node);
  }
  return node === head.root;
}

export function proveConsistency(tree: MerkleTree, oldSize: number, size: number): string[] {
  if (!isIndex(oldSize - 1, size)) throw new RangeError(`A tree of ${size} leaves never had ${oldSize}.`);
  return consistencyPath(oldSize, size).map(({ start, end }) => tree.subtreeRoot(start, end));
}

export function checkConsistency(sha256: Sha256, old: TreeHead, head: TreeHead, proof: readonly string[]): boolean {
  if (!isIndex(old.size - 1, head.size) || ![old.root, ...proof].every(isHash)) return false;
  const path = consistencyPath(old.size, head.size);
  if (proof.length !== path.length) return false;
  let oldRoot = old.root;
  let newRoot = old.root;
  for (const [step, { start, end }] of path.entries()) {
    const node = proof[step] as string;
    if (end === old.size) {
      oldRoot = node;
      newRoot = node;
    } else if (start < old.size) {
      oldRoot = nodeHash(sha256, node, oldRoot);
      newRoot = nodeHash(sha256, node, newRoot);
    } else {
      newRoot = nodeHash(sha256, newRoot, node);
    }
  }
  return oldRoot === old.root && newRoot === head.root;
}
