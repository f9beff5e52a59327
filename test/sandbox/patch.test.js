import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyPatch } from "../../src/sandbox/patch.js";
import { viewOf } from "../support/sandbox.js";

const TREE = { "src/app.js": "one\ntwo\nthree\n" };
const HUNK = "@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n";
const edit = (from, to, hunk = HUNK) => `--- ${from}\n+++ ${to}\n${hunk}`;
const create = (name) => edit("/dev/null", name, "@@ -0,0 +1 @@\n+new\n");

async function applied(patch, tree = TREE, encoding = "utf8") {
  const changes = await applyPatch(patch, await viewOf(tree));
  return Object.fromEntries(
    [...changes].map(([path, bytes]) => [path, bytes && Buffer.from(bytes).toString(encoding)]),
  );
}

test("a diff of any two texts turns one into the other", async () => {
  const view = await viewOf({});
  const text = fc.array(fc.constantFrom("a\n", "b\n", "\n", "é\n", "-- x\n", "c")).map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(text, text, fc.nat(3), async (before, after, context) => {
      const patch = createTwoFilesPatch("a/f", "b/f", before, after, "", "", { context });
      const changes = await view.changed(new Map([["f", Buffer.from(before)]]), () => applyPatch(patch, view));
      expect(Buffer.from(changes.get("f")).toString()).toBe(after);
    }),
  );
});

test("a patch that copies a redacted line is told to leave it out", async () => {
  const hunk = HUNK.replace(" one", ' key = "[REDACTED]"');
  await expect(applied(edit("a/src/app.js", "b/src/app.js", hunk))).rejects.toThrow("shown redacted");
});

test.each([
  ["git", edit("a/src/app.js", "b/src/app.js")],
  ["no prefix", edit("src/app.js", "src/app.js")],
  ["two folders", edit("old/src/app.js\t2026-01-01", "new/src/app.js\t2026-01-01")],
  ["a backup file", edit("src/app.js.orig", "src/app.js")],
  ["two deep folders", edit("./x/old/src/app.js", "./y/new/src/app.js")],
  ["an edited copy", edit("src/app.js", "fixed/app.fixed.js")],
  ["CRLF", edit("a/src/app.js", "b/src/app.js").replaceAll("\n", "\r\n")],
  ["a mail", `Subject: fix\n\n---\n src/app.js | 2\n\n${edit("a/src/app.js", "b/src/app.js")}-- \n2.39\n\n`],
])("a patch saved as %s applies", async (_, patch) => {
  expect(await applied(patch)).toEqual({ "src/app.js": "one\n2\nthree\n" });
});

test("files are created, renamed and deleted", async () => {
  const rename = "diff --git a/src/app.js b/lib/app.js\nrename from src/app.js\nrename to lib/app.js\n";
  const remove = edit("a/old", "/dev/null", "@@ -1 +0,0 @@\n-old\n");
  const patch = create('"b/caf\\303\\251 x.js"') + remove + rename;
  expect(await applied(patch, { ...TREE, old: "old\n" })).toStrictEqual({
    "café x.js": "new\n",
    old: undefined,
    "src/app.js": undefined,
    "lib/app.js": TREE["src/app.js"],
  });
});

test("diff -N creates and deletes files, and git's other prefixes are no folders", async () => {
  const never = "\t1970-01-01 00:00:00.000000000 +0000";
  const patch = [
    edit(`old/lib/x.js${never}`, "new/lib/x.js", "@@ -0,0 +1 @@\n+new\n"),
    edit("old/gone", `new/gone${never}`, "@@ -1 +0,0 @@\n-old\n"),
    `diff --git c/y.js i/y.js\nnew file mode 100644\n${create("i/y.js")}`,
  ].join("");
  expect(await applied(patch, { gone: "old\n" })).toStrictEqual({
    "lib/x.js": "new\n",
    gone: undefined,
    "y.js": "new\n",
  });
});

test.each([
  ["utf8", "\uFEFFoné\r\ntwo\r\n", "\uFEFFoné\r\nü\r\n"],
  ["latin1", "oné\ntwo\n", "oné\nü\n"],
  ["utf16le", "\uFEFFoné\ntwo\n", "\uFEFFoné\nü\n"],
])("a file keeps its line ends, mark and encoding (%s)", async (encoding, before, after) => {
  const patch = edit("a/f", "b/f", "@@ -1,2 +1,2 @@\n oné\n-two\n+ü\n");
  expect(await applied(patch, { f: Buffer.from(before, encoding) }, encoding)).toEqual({ f: after });
});

test.each([
  ["patch-malformed", "prose", "I fixed it."],
  ["patch-malformed", "a hunk with no file", HUNK],
  ["patch-malformed", "wrong counts", edit("a/src/app.js", "b/src/app.js", HUNK.replace("+1,3", "+1,9"))],
  ["patch-malformed", "a binary file", "diff --git a/x b/x\nGIT binary patch\nliteral 0\n"],
  ["patch-leaves-tree", "a parent folder", create("b/../x")],
  ["patch-leaves-tree", "a parent folder as prefix", edit("../src/app.js", "b/src/app.js")],
  ["patch-leaves-tree", "an absolute path", create("/x")],
  ["patch-leaves-tree", "git's own files", create("b/.git/hooks/x")],
  ["patch-leaves-tree", "a link", `diff --git a/x b/x\nnew file mode 120000\n${create("b/x")}`],
  ["patch-does-not-apply", "a shifted hunk", edit("a/src/app.js", "b/src/app.js", "@@ -1 +1 @@\n-two\n+2\n")],
  ["patch-does-not-apply", "other context", edit("a/src/app.js", "b/src/app.js", HUNK.replace("three", "3"))],
  ["patch-does-not-apply", "overlapping hunks", edit("a/src/app.js", "b/src/app.js", HUNK + HUNK)],
  ["patch-does-not-apply", "an unpinned file", edit("a/gone.js", "b/gone.js")],
  ["patch-does-not-apply", "creating what exists", create("b/src/app.js")],
  ["patch-does-not-apply", "a file under a file", create("b/src/app.js/x")],
  ["patch-does-not-apply", "a file under a new file", create("b/x") + create("b/x/y")],
  ["patch-does-not-apply", "half a deletion", edit("a/src/app.js", "/dev/null", "@@ -1 +0,0 @@\n-one\n")],
])("%s: %s", async (code, _, patch) => {
  await expect(applied(patch)).rejects.toMatchObject({ code });
});
