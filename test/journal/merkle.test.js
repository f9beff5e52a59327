import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { sha256Hex } from "../../src/journal/hash.js";
import { Frontier, leafHash, MerkleTree } from "../../src/journal/merkle.js";
import { checkConsistency, checkInclusion, proveConsistency, proveInclusion } from "../../src/journal/proofs.js";

const LEAVES = Array.from({ length: 40 }, (_, index) => Buffer.from(`leaf ${index}`));

/** MTH, word for word as RFC 6962 defines it. */
function plainRoot(leaves) {
  const hash = (...parts) => createHash("sha256").update(Buffer.concat(parts)).digest();
  if (leaves.length === 0) return hash();
  if (leaves.length === 1) return hash(Buffer.of(0), leaves[0]);
  const k = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
  return hash(Buffer.of(1), plainRoot(leaves.slice(0, k)), plainRoot(leaves.slice(k)));
}

const headAt = (size) => ({ size, root: plainRoot(LEAVES.slice(0, size)).toString("hex") });

function fullTree() {
  const tree = new MerkleTree(sha256Hex);
  for (const leaf of LEAVES) tree.append(leafHash(sha256Hex, leaf));
  return tree;
}

function flip(hash, bit) {
  const bytes = Buffer.from(hash, "hex");
  bytes[(bit >> 3) % 32] ^= 1 << (bit & 7);
  return bytes.toString("hex");
}

/** The proof with one hash changed, dropped or added. */
function* spoiled(proof, bit) {
  for (const [step, hash] of proof.entries()) {
    yield proof.with(step, flip(hash, bit));
    yield proof.toSpliced(step, 1);
  }
  yield [...proof, sha256Hex("")];
}

test("the frontier has the RFC's root at every size, and foresees the next", () => {
  const frontier = new Frontier(sha256Hex);
  for (const [size, leaf] of LEAVES.entries()) {
    expect(frontier.root()).toBe(headAt(size).root);
    expect(frontier.rootWith(leafHash(sha256Hex, leaf))).toBe(headAt(size + 1).root);
    frontier.append(leafHash(sha256Hex, leaf));
  }
});

test.each([0, 65_534, 65_535, 65_536, 200_000])("a leaf of %i bytes hashes as the RFC says", (length) => {
  const leaf = Buffer.alloc(length, 7);
  expect(leafHash(sha256Hex, leaf)).toBe(plainRoot([leaf]).toString("hex"));
});

test("every leaf is proved at every size, and no spoiled proof passes", () => {
  const tree = fullTree();
  for (let size = 1; size <= LEAVES.length; size++) {
    const head = headAt(size);
    for (let index = 0; index < size; index++) {
      const leaf = { index, hash: leafHash(sha256Hex, LEAVES[index]) };
      const proof = proveInclusion(tree, index, size);
      const passes = (each, at = leaf) => checkInclusion(sha256Hex, at, head, each);
      expect(passes(proof)).toBe(true);
      expect([...spoiled(proof, size * index)].filter((each) => passes(each))).toEqual([]);
      expect(passes(proof, { ...leaf, index: index + 1 })).toBe(false);
      expect(passes(proof, { ...leaf, hash: flip(leaf.hash, index) })).toBe(false);
    }
  }
});

test("every size is proved to extend every smaller one, and no spoiled proof passes", () => {
  const tree = fullTree();
  const heads = LEAVES.map((_, index) => headAt(index + 1));
  for (const head of heads) {
    for (const old of heads.slice(0, head.size)) {
      const proof = proveConsistency(tree, old.size, head.size);
      const passes = (each, from = old, to = head) => checkConsistency(sha256Hex, from, to, each);
      expect(passes(proof)).toBe(true);
      expect([...spoiled(proof, head.size * old.size)].filter((each) => passes(each))).toEqual([]);
      expect(passes(proof, { ...old, root: flip(old.root, old.size) })).toBe(false);
      expect(passes(proof, old, { ...head, root: flip(head.root, old.size) })).toBe(false);
    }
  }
});

test("nothing is proved about leaves that are not there", () => {
  const tree = fullTree();
  expect(() => proveInclusion(tree, 40, 40)).toThrow(RangeError);
  expect(() => proveInclusion(tree, 0, 41)).toThrow(RangeError);
  expect(() => proveConsistency(tree, 0, 4)).toThrow(RangeError);
});
