import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pinTree } from "../../src/source/manifest.js";
import { PinnedTree } from "../../src/source/tree.js";
import { commit, git, repository, testWithGit } from "../support/git.js";
import { scratch, writeFiles } from "../support/scratch.js";

const pinned = async (root) => new PinnedTree(root, (await pinTree(root, { workspace: scratch() })).manifest);

test("finds a file however its path is spelt, and nothing outside the manifest", async () => {
  const tree = await pinned(scratch({ "src/café.js": "code", ".gitignore": ".env", ".env": "" }));
  for (const path of ["./src/café.js", "src\\café.js", "src//x/../café.js", "src/café.js".normalize("NFD")]) {
    expect(tree.read(path)).toMatchObject({ path: "src/café.js", text: "code" });
  }
  for (const path of ["../x", "src/../../x", join(tree.root, "src/café.js"), "C:\\x", "a\0b", ""]) {
    expect(tree.read(path)).toEqual({ problem: "outside-tree" });
  }
  for (const path of [".env", "src", "constructor"]) expect(tree.read(path)).toEqual({ problem: "not-pinned" });
});

test("notices a change to a file that it has already read", async () => {
  const tree = await pinned(scratch({ "a.js": "pinned" }));
  expect(tree.read("a.js").text).toBe("pinned");
  writeFiles(tree.root, { "a.js": "edited!" });
  expect(tree.read("a.js")).toEqual({ problem: "changed" });
  rmSync(join(tree.root, "a.js"));
  expect(tree.read("a.js")).toEqual({ problem: "missing" });
  symlinkSync(join(scratch({ "a.js": "pinned" }), "a.js"), join(tree.root, "a.js"));
  expect(tree.read("a.js")).toEqual({ problem: "outside-tree" });
});

testWithGit("reads an edited or deleted file from git", async () => {
  const root = repository({ "app/a.js": "a", "app/lib/b.js": "b" });
  const tree = await pinned(join(root, "app"));
  git(root, "rm", "-r", "app/lib");
  commit(root, { "app/a.js": "edited" });
  expect(tree.read("a.js")).toMatchObject({ text: "a", origin: "git" });
  expect(tree.read("lib/b.js")).toMatchObject({ text: "b", origin: "git" });
});

testWithGit(
  "finds pinned bytes that were committed later, or checked out with CRLF, but never other bytes",
  async () => {
    const root = repository({ "later.js": "old", "crlf.js": "a\nb\n", "never.js": "old" });
    const tree = await pinned(
      writeFiles(root, { "later.js": "pinned", "crlf.js": "a\r\nb\r\n", "never.js": "pinned" }),
    );
    commit(root, { "crlf.js": "edited", "never.js": "edited" });
    commit(root, { "later.js": "edited" });
    expect(tree.read("later.js").text).toBe("pinned");
    expect(tree.read("crlf.js").text).toBe("a\r\nb\r\n");
    expect(tree.read("never.js")).toEqual({ problem: "changed" });
  },
);

test("one look sees a file as it was when the look began, and the next sees the change", async () => {
  const tree = await pinned(scratch({ "a.js": "pinned" }));
  tree.atOnce(() => {
    const first = tree.read("a.js");
    writeFiles(tree.root, { "a.js": "edited!" });
    expect(tree.read("a.js")).toBe(first);
  });
  expect(tree.atOnce(() => tree.read("a.js"))).toEqual({ problem: "changed" });
});
