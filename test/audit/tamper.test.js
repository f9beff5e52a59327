import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { verifyJournal } from "../../src/audit/verify-journal.js";
import { sha256Hex } from "../../src/journal/hash.js";
import { fileJournal, memoryReader } from "../journal/support.js";

/** Four entries, and a way to verify any other bytes in their place. */
async function smallJournal() {
  const { paths, signer } = await fileJournal([["é"], ["b", "c"]]);
  const original = readFileSync(paths.entries);
  const note = readFileSync(paths.checkpoint);
  // The same signature is checked many thousand times over, so its verdict is remembered.
  const verdicts = new Map();
  const verifier = {
    ...signer.verifier,
    verify(message, signature) {
      const question = Buffer.concat([signature, message]).toString("latin1");
      if (!verdicts.has(question)) verdicts.set(question, signer.verifier.verify(message, signature));
      return verdicts.get(question);
    },
  };
  const verify = (bytes, { checkpoint = note, chunk = 700 } = {}) =>
    verifyJournal(memoryReader(Buffer.from(bytes), checkpoint.toString(), chunk), { verifier, sha256: sha256Hex });
  const seqAt = (offset) => original.subarray(0, offset).filter((byte) => byte === 0x0a).length;
  return { original, note, verify, seqAt, lines: original.toString().split(/(?<=\n)/) };
}

const splice = (bytes, offset, count, ...added) =>
  Buffer.concat([bytes.subarray(0, offset), Buffer.from(added), bytes.subarray(offset + count)]);

const firstDifference = (one, other) => [...one, -1].findIndex((byte, offset) => byte !== other[offset]);

const EDITS = {
  "flipped bit": (bytes, at) => [0, 1, 2, 3, 4, 5, 6, 7].map((bit) => splice(bytes, at, 1, bytes[at] ^ (1 << bit))),
  "byte changed to a newline": (bytes, at) => [splice(bytes, at, 1, 0x0a)],
  "deleted byte": (bytes, at) => [splice(bytes, at, 1)],
  "inserted byte": (bytes, at) => [0x00, 0x0a, 0x0d, 0x20, 0x30].map((byte) => splice(bytes, at, 0, byte)),
  "swap of two bytes": (bytes, at) => (at + 1 < bytes.length ? [splice(bytes, at, 2, bytes[at + 1], bytes[at])] : []),
  truncation: (bytes, at) => [bytes.subarray(0, at)],
};

function* editsOf(bytes, edit) {
  for (let at = 0; at < bytes.length; at++) yield* edit(bytes, at).filter((edited) => !edited.equals(bytes));
}

describe.each(Object.entries(EDITS))("every %s", (_, edit) => {
  test("in the entries is caught, and the entry that it hit is named", async () => {
    const { original, verify, seqAt } = await smallJournal();
    const wrong = [];
    let count = 0;
    for (const edited of editsOf(original, edit)) {
      const at = firstDifference(original, edited);
      const { ok, error } = await verify(edited);
      if (ok || error.seq !== seqAt(at)) wrong.push({ at, expected: seqAt(at), error });
      count += 1;
    }
    expect(wrong.slice(0, 3)).toEqual([]);
    expect(count).toBeGreaterThan(original.length / 2);
  });

  test("in the checkpoint is caught", async () => {
    const { original, note, verify } = await smallJournal();
    for (const checkpoint of editsOf(note, edit)) {
      expect((await verify(original, { checkpoint })).ok, checkpoint.toString()).toBe(false);
    }
  });
});

test("the untouched journal passes in chunks of any size", async () => {
  const { original, verify } = await smallJournal();
  for (let chunk = 1; chunk <= original.length; chunk += chunk < 40 ? 1 : 7) {
    expect(await verify(original, { chunk })).toMatchObject({ ok: true, entries: 4 });
  }
});

describe.each([1, 64, 4096])("in chunks of %i bytes", (chunk) => {
  test.each([
    ["a changed decision", ([a, b, c, d]) => [a, b.replace("allow", "deny"), c, d], "entry-altered", 1],
    ["a changed last entry", ([a, b, c, d]) => [a, b, c, d.replace("allow", "deny")], "root-mismatch", 3],
    ["a deleted first entry", ([, b, c, d]) => [b, c, d], "entry-missing", 0],
    ["a deleted entry", ([a, b, , d]) => [a, b, d], "entry-missing", 2],
    ["two deleted entries", ([a, , , d]) => [a, d], "entry-missing", 1],
    ["a deleted last entry", ([a, b, c]) => [a, b, c], "truncated", 3],
    ["swapped neighbours", ([a, b, c, d]) => [a, c, b, d], "entry-reordered", 1],
    ["swapped ends", ([a, b, c, d]) => [d, b, c, a], "entry-reordered", 0],
    ["a repeated entry", ([a, b, c, d]) => [a, b, b, c, d], "entry-inserted", 2],
    ["a forged entry", ([a, b, c, d]) => [a, b.replace("allow", "deny"), b, c, d], "entry-inserted", 1],
    ["an old entry appended", (all) => [...all, all[1]], "entry-inserted", 4],
    ["a blank line", ([a, b, c, d]) => [a, b, "\n", c, d], "entry-malformed", 2],
    ["a blank last line", (all) => [...all, "\n"], "unsigned-tail", 4],
    ["an emptied file", () => [], "journal-empty", 0],
    ["CRLF", (all) => all.map((line) => line.replace("\n", "\r\n")), "line-ends-converted", 0],
    ["CR", (all) => all.map((line) => line.replace("\n", "\r")), "line-ends-converted", 0],
    ["a BOM", (all) => ["\ufeff", ...all], "byte-order-mark", 0],
    ["a merge conflict", ([a, b, c, d]) => [a, b, "<<<<<<< HEAD\n", c, "=======\n", d], "diverged", 2],
  ])("%s is named", async (_, edit, code, seq) => {
    const { lines, verify } = await smallJournal();
    expect(await verify(edit(lines).join(""), { chunk })).toMatchObject({ ok: false, error: { code, seq } });
  });
});

test("a chain that was linked again after an edit fails at the signed root", async () => {
  const { lines, verify } = await smallJournal();
  lines[1] = lines[1].replace("allow", "deny");
  for (const seq of [2, 3]) {
    lines[seq] = lines[seq].replace(/[0-9a-f]{64}/, sha256Hex(`\0${lines[seq - 1].slice(0, -1)}`));
  }
  expect((await verify(lines.join(""))).error.code).toBe("root-mismatch");
});
