import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { anchorOf, findAnchor } from "../../src/source/anchor.js";
import { carry } from "../../src/source/carry.js";
import { SourceFile } from "../../src/source/source-file.js";
import { PinnedTree } from "../../src/source/tree.js";
import { TreeChanges } from "../../src/source/tree-changes.js";
import { scratch } from "../support/scratch.js";

const fileOf = (text) => new SourceFile("a.py", "", Buffer.from(text));
const manifestOf = (files) => ({
  files: Object.entries(files).map(([path, text]) => ({
    path,
    sha256: createHash("sha256").update(text).digest("hex"),
  })),
});

/** What becomes of each line that calls `sink`, in order. The old files are never on disk. */
function fates(before, after) {
  const items = Object.entries(before).flatMap(([path, text]) =>
    text.split("\n").flatMap((line, index) => {
      const place = { path, start_line: index + 1 };
      return line.includes("sink") ? [{ place, anchor: anchorOf(fileOf(text), place) }] : [];
    }),
  );
  const tree = new PinnedTree(scratch(after), manifestOf(after));
  const carried = carry(items, new TreeChanges(manifestOf(before), tree.manifest), tree);
  return items.map((item) => {
    const { lost, place, change } = carried.get(item) ?? { lost: "untouched" };
    return lost ?? `${place.path}:${place.start_line}${change === "none" ? "" : ` ${change}`}`;
  });
}

const fn = (name, ...body) => `def ${name}():\n${body.map((line) => `    ${line}\n`).join("")}`;
const [A, B] = [fn("a", "sink(q)", "return"), fn("b", "sink(q)", "return")];
const [SAFE, UNSAFE] = ["q = 1\nsink(q)\nlog(1)\n", "q = input()\nsink(q)\nlog(2)\n"];
const CALL = 'db.execute(\n  "SELECT sink "\n  "WHERE team = %s"\n  % TEAM\n)\nx = 1\n';
const BRANCHES = "if u not in OK:\n  return\nelse:\n  sink(u)\n";

test.each([
  ["shifted lines", A, `import os\n\n${A}`, ["a:4"]],
  ["new neighbours", A, fn("a", "x = 1", "sink(q)", "y = 2", "return"), ["a:3"]],
  ["CRLF, tabs and blank lines", A + B, (A + B).replaceAll("\n", "\r\n\r\n").replaceAll("    ", "\t"), ["a:3", "a:9"]],
  ["look-alikes whose functions swap", A + B, B + A, ["a:5", "a:2"]],
  ["look-alikes that swap with their context", SAFE + UNSAFE, UNSAFE + SAFE, ["a:5", "a:2"]],
  ["a look-alike added above", B, A + B, ["a:5"]],
  ["the first look-alike deleted", A + B, B, ["ambiguous", "a:2"]],
  [
    "a run of identical lines, shifted",
    "go()\nsink()\nsink()\nsink()\n",
    "#\ngo()\nsink()\nsink()\nsink()\n",
    ["a:3", "a:4", "a:5"],
  ],
  ["one of two identical lines deleted", fn("a", "sink()", "sink()"), fn("a", "sink()"), ["ambiguous", "ambiguous"]],
  ["a line doubled", A, fn("a", "sink(q)", "sink(q)", "return"), ["ambiguous"]],
  ["a line deleted, and its like added elsewhere", A, fn("a", "return") + fn("c", "q = 1", "sink(q)"), ["ambiguous"]],
  ["a line edited, and its like added nearby", SAFE, "q = 1\nsafe(q)\nlog(1)\nq = 2\nsink(q)\n", ["ambiguous"]],
  ["a renamed function", A, B, ["a:2 surroundings"]],
  ["an edited line", A, `\n${fn("a", "sink(q + r)", "return")}`, ["a:3 edited"]],
  ["an edit further down the statement", CALL, CALL.replace("% TEAM", "% name"), ["a:2 statement"]],
  ["an edit further up the statement", CALL, CALL.replace("db.execute", "db.script"), ["a:2 statement"]],
  ["a comment in the statement, and an edit after it", CALL, CALL.replace("\n)\nx", "\n# why\n)\ny"), ["a:2"]],
  ["an edit inside a long string", 'sink("""\nid\n""")\n', 'sink("""\nname\n""")\n', ["a:1 statement"]],
  ["a blank inside a string", 'sink("rm /tmp/x")\n', 'sink("rm / tmp/x")\n', ["a:1 statement"]],
  ["a blank outside a string", 'sink("rm /tmp/x")\n', 'sink( "rm /tmp/x" )\n', ["a:1"]],
  ["an edit of the test before its else", BRANCHES, BRANCHES.replace("not in OK", "in BAD"), ["a:4 surroundings"]],
  ["an edit of the other branch", BRANCHES, BRANCHES.replace("return", "raise"), ["a:4"]],
  ["a deleted line", A, fn("a", "return"), ["gone"]],
])("%s", (_, before, after, expected) => {
  expect(fates({ a: before }, { a: after })).toEqual(expected);
});

test.each([
  ["an untouched file that is copied", { a: A }, { a: A, b: A }, ["untouched"]],
  ["a rename", { a: A }, { b: A }, ["b:2"]],
  ["a rename with edits", { a: A }, { b: `import os\r\n${A}` }, ["b:3"]],
  ["identical files under a new prefix", { "x/a": A, "y/a": A }, { "p/x/a": A, "p/y/a": A }, ["p/x/a:2", "p/y/a:2"]],
  ["two files that swap names", { a: SAFE, b: UNSAFE }, { a: UNSAFE, b: SAFE }, ["b:2", "a:2"]],
  ["a copy kept while the file is edited", { a: A }, { a: `\n${A}`, copy: A }, ["a:3"]],
  ["a file replaced by two copies", { a: A }, { b: A, c: A }, ["ambiguous"]],
  ["two identical files replaced by one", { a: A, b: A }, { c: A }, ["ambiguous", "ambiguous"]],
  ["a look-alike in an unrelated new file", { a: SAFE }, { b: UNSAFE }, ["gone"]],
  ["a look-alike in a file that was already there", { a: A, b: A }, { b: A }, ["gone", "untouched"]],
])("%s", (_, before, after, expected) => {
  expect(fates(before, after)).toEqual(expected);
});

test("among identical lines, each with its own lead-in, none is ever taken for another", () => {
  const block = (id) => [`q = value${id}`, "sink(q)", `log(${id})`];
  const ids = fc.uniqueArray(fc.nat(8), { minLength: 2, maxLength: 6 });
  const padding = fc.array(fc.constantFrom("", "# note", "other()"), { maxLength: 2 });
  fc.assert(
    fc.property(ids, ids, fc.infiniteStream(padding), (before, after, paddings) => {
      const old = fileOf(before.flatMap(block).join("\n"));
      const lines = after.flatMap((id) => [...paddings.next().value, ...block(id)]);
      for (const [index, id] of before.entries()) {
        const found = findAnchor(fileOf(lines.join("\n")), anchorOf(old, { start_line: 3 * index + 2 }));
        const expected = after.includes(id) ? lines.indexOf(`q = value${id}`) + 2 : undefined;
        expect(found.start_line).toBe(expected);
      }
    }),
    { numRuns: 300 },
  );
});

test("any lines of any file are found again after a change of white space alone", () => {
  const line = fc.constantFrom("if x:", "  sink()", "sink()", "}", "# note", "  y = 1");
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 12 }), fc.nat(), fc.nat(2), (lines, pick, extra) => {
      const start = (pick % lines.length) + 1;
      const end = Math.min(start + extra, lines.length);
      const anchor = anchorOf(fileOf(lines.join("\n")), { start_line: start, end_line: end });
      const found = findAnchor(fileOf(`\r\n${lines.join(" \r\n")}`), anchor);
      expect(found).toMatchObject({ start_line: start + 1, end_line: end + 1, change: "none" });
    }),
    { numRuns: 500 },
  );
});
