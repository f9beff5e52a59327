import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_SOURCE_BYTES, MAX_TREE_BYTES, MAX_TREE_FILES } from "../../src/source/limits.js";
import { pinTree } from "../../src/source/manifest.js";
import { PinnedTree } from "../../src/source/tree.js";
import { commit, git, repository, testWithGit } from "../support/git.js";
import { testNeeding } from "../support/needs.js";
import { scratch, writeFiles } from "../support/scratch.js";

const pin = (root, workspace = scratch()) => pinTree(root, { workspace });
const pathsOf = async (root, workspace) => (await pin(root, workspace)).manifest.files.map(({ path }) => path);

const IGNORING = {
  ".gitignore": "\ufeff*.log\r\nbuild/\r\n/top.js\r\n",
  "a.log": "",
  "top.js": "",
  "build/out.js": "",
  "src/.gitignore": "!keep.log\n",
  "src/keep.log": "",
  "src/top.js": "",
  "src/UPPER.LOG": "",
};
const NOT_IGNORED = [".gitignore", "src/.gitignore", "src/UPPER.LOG", "src/keep.log", "src/top.js"];

test("pins each file by its SHA-256, sorted, whatever its name", async () => {
  const names = ["-rf", "__proto__", "a\nb.js", "back\\slash", "dossier été/naïve file.js"];
  const { manifest, warnings } = await pin(scratch(Object.fromEntries(names.map((name) => [name, name]))));
  const files = names.map((path) => ({ path, sha256: createHash("sha256").update(path).digest("hex") }));
  expect({ manifest, warnings }).toEqual({ manifest: { files }, warnings: [] });
});

test("honours .gitignore outside git", async () => {
  expect(await pathsOf(scratch(IGNORING))).toEqual(NOT_IGNORED);
});

testWithGit("pins what git tracks even if it is ignored, and untracked files that are not", async () => {
  const root = repository({ "a.log": "tracked before it was ignored" });
  writeFiles(root, IGNORING);
  expect(await pathsOf(root)).toEqual([...NOT_IGNORED, "a.log"].sort());
  expect((await pin(root)).manifest.commit).toBe(git(root, "rev-parse", "HEAD"));
});

testWithGit("pins a folder inside a repository, even one that the repository ignores", async () => {
  const root = repository({ ".gitignore": "vendor/\n", "app/a.js": "", "vendor/lib/b.js": "" });
  expect(await pathsOf(join(root, "app"))).toEqual(["a.js"]);
  expect((await pin(join(root, "vendor/lib"))).manifest).toEqual({
    files: [expect.objectContaining({ path: "b.js" })],
  });
});

test("leaves out the workspace's files, and keeps the application's folders of the same names", async () => {
  const workspaceFiles = {
    "keys/.gitignore": "acme.key",
    "keys/acme.pub": "findgate/acme+00000000+AAAA\n",
    "journal/.gitattributes": "",
    "journal/acme/audit.jsonl": "",
    "journal/acme/evidence/00": "",
    "policies/roles.cedar": "",
    "policies/findgate.cedarschema": "",
    "out/engagement-seed.json": "",
    "out/report.html": "",
    "out/fixes/F-1.patch": "",
    "out/fixes/F-1/regression.py": "",
    "assessment/verify-results.json": "",
  };
  const own = ["app/policies/x.cedar", "journal/views/a.js", "keys/tls.key", "policies/admin.js", "views/report.html"];
  const root = scratch({ ...workspaceFiles, ...Object.fromEntries(own.map((path) => [path, ""])) });
  expect(await pathsOf(root, root)).toEqual(own);
  expect(await pathsOf(root)).toContain("policies/roles.cedar");

  const nested = writeFiles(scratch({ "a.js": "" }), { "audit/policies/roles.cedar": "" });
  expect(await pathsOf(nested, join(nested, "audit"))).toEqual(["a.js"]);
});

testWithGit("leaves out an engagement's handoff, also once it is committed", async () => {
  const own = ["handoff/acme/index.js", "handoff/other/report.html"];
  const root = repository({
    "keys/acme.pub": "findgate/acme+00000000+AAAA\n",
    "handoff/acme/engagement-seed.json": "",
    "handoff/acme/report.html": "",
    "handoff/acme/fixes/F-1/regression.py": "",
    ...Object.fromEntries(own.map((path) => [path, ""])),
  });
  expect(await pathsOf(root, root)).toEqual(own);
});

test("follows a link only to a pinned file", async () => {
  const outside = scratch({ "secret.txt": "outside" });
  const root = scratch({ ".gitignore": ".env", ".env": "ignored", "src/a.js": "code" });
  const links = { alias: "src/a.js", dangling: "nothing", env: ".env", folder: "src", loop: "loop", out: outside };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));

  const { manifest, warnings } = await pin(root);
  expect(manifest.files[1]).toEqual({ path: "alias", sha256: manifest.files[2].sha256, link: "src/a.js" });
  expect(manifest.omitted).toEqual([
    { path: "dangling", reason: "link" },
    { path: "env", reason: "link", link: ".env" },
    { path: "folder", reason: "link", link: "src" },
    { path: "loop", reason: "link" },
    { path: "out", reason: "outside-tree" },
  ]);
  expect(warnings[0]).toBe("Not pinned (a link that leads out of the tree): out.");
  expect(new PinnedTree(root, manifest).read("out/secret.txt")).toEqual({ problem: "outside-tree" });
});

testWithGit("does not read a tracked file through a folder that became a link", async () => {
  const root = repository({ "lib/a.js": "", "gone.js": "" });
  rmSync(join(root, "lib"), { recursive: true });
  rmSync(join(root, "gone.js"));
  symlinkSync(scratch({ "a.js": "outside" }), join(root, "lib"));
  const { manifest } = await pin(root);
  expect(manifest.files).toEqual([]);
  expect(manifest.omitted).toContainEqual({ path: "lib/a.js", reason: "outside-tree" });
  expect(manifest.omitted).toContainEqual({ path: "gone.js", reason: "missing" });
});

testWithGit("pins a submodule's files, and reports one that is not checked out", async () => {
  const root = repository({ "a.js": "" });
  git(root, "-c", "protocol.file.allow=always", "submodule", "add", repository({ "b.js": "pinned" }), "lib");
  commit(root);
  const { manifest } = await pin(root);
  writeFiles(root, { "lib/b.js": "edited" });
  expect(new PinnedTree(root, manifest).read("lib/b.js").text).toBe("pinned");

  git(root, "submodule", "deinit", "--force", "lib");
  expect((await pin(root)).manifest.omitted).toEqual([{ path: "lib", reason: "submodule" }]);
});

testWithGit("runs no program that the repository's configuration names", async () => {
  const root = repository({ "a.js": "pinned", ".gitattributes": "* filter=x diff=x\n" });
  const canary = join(scratch(), "ran");
  const program = join(scratch({ run: `#!/bin/sh\ntouch '${canary}'\n` }), "run");
  chmodSync(program, 0o755);
  const { manifest } = await pin(root);
  const blob = git(root, "rev-parse", "HEAD:a.js");
  for (const key of ["core.fsmonitor", "core.pager", "filter.x.clean", "filter.x.smudge", "diff.x.textconv"]) {
    git(root, "config", key, program);
  }
  // A partial clone fetches a missing object from its remote.
  git(root, "config", "remote.origin.url", `ext::${program}`);
  git(root, "config", "remote.origin.promisor", "true");
  git(root, "config", "protocol.ext.allow", "always");
  rmSync(join(root, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  writeFiles(root, { "a.js": "edited" });

  expect(await pathsOf(root)).toEqual([".gitattributes", "a.js"]);
  expect(new PinnedTree(root, manifest).read("a.js")).toEqual({ problem: "changed" });
  expect(existsSync(canary)).toBe(false);
  git(root, "ls-files");
  expect(existsSync(canary)).toBe(true);
});

testNeeding(process.platform === "linux", "a file system that takes any bytes as a name")(
  "reports a name that is not UTF-8",
  async () => {
    const root = scratch();
    writeFileSync(Buffer.from(`${root}/caf\xe9.js`, "latin1"), "");
    expect((await pin(root)).manifest.omitted).toEqual([{ path: "caf\ufffd.js", reason: "name" }]);
  },
);

test("pins a huge file without reading it for citations, and refuses a huge tree before hashing it", async () => {
  const root = scratch({ "data.bin": "" });
  truncateSync(join(root, "data.bin"), MAX_SOURCE_BYTES + 1);
  const { manifest, warnings } = await pin(root);
  expect(warnings).toEqual(["Pinned, but above 32 MiB and so never cited or analysed: data.bin."]);
  expect(new PinnedTree(root, manifest).read("data.bin")).toEqual({ problem: "too-large" });

  truncateSync(join(root, "data.bin"), MAX_TREE_BYTES + 1);
  await expect(pin(root)).rejects.toThrow(/more than 32 GiB; its largest file is data.bin/);
});

testWithGit("refuses a tree of too many files before it looks at any", async () => {
  const root = repository({ a: "" });
  const blob = git(root, "rev-parse", "HEAD:a");
  const names = Array.from({ length: MAX_TREE_FILES }, (_, index) => String(index).padStart(6, "f")).sort();
  const input = names.map((name) => `100644 ${blob}\tg${name}\n`).join("");
  execFileSync("git", ["update-index", "--index-info"], { cwd: root, input });
  await expect(pin(root)).rejects.toThrow("has more than 250000 files");
});

test("refuses what is not a folder, and warns of a repository that git cannot read", async () => {
  const root = scratch({ "a.js": "" });
  await expect(pin(join(root, "a.js"))).rejects.toMatchObject({ code: "no-such-tree" });
  mkdirSync(join(root, ".git"));
  expect((await pin(root)).warnings).toEqual([expect.stringContaining("git did not read")]);
});
