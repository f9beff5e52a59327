import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { APP, aFinding, findgate, readEntries } from "../support/engagement.js";
import { scratch, writeFiles } from "../support/scratch.js";

const storeIn = (cwd, env) =>
  findgate(["submit", "--as", "pattern_scout"], {
    cwd,
    env,
    input: JSON.stringify({ action: "store_finding", ...aFinding() }),
  });

function pinnedPaths(workspace, specifierHash) {
  const stored = readFileSync(join(workspace, "journal/acme/evidence", specifierHash));
  expect(createHash("sha256").update(stored).digest("hex")).toBe(specifierHash);
  return JSON.parse(Buffer.from(JSON.parse(stored).payload, "base64")).manifest.files.map(({ path }) => path);
}

test("init in a repository pins what git would keep, and keeps the private key out of git", () => {
  const cwd = scratch({ ...APP, ".gitignore": "build/\n*.jsonl\n", "build/out.js": "" });
  const git = (...args) => execFileSync("git", args, { cwd, encoding: "utf8" });
  git("init", "--quiet");
  const { json } = findgate(["init", "acme", "--json"], { cwd });

  expect(json.key).toBe(readFileSync(join(cwd, "keys/acme.pub"), "utf8").trim());
  expect(statSync(join(cwd, "keys/acme.key")).mode & 0o777).toBe(0o600);
  expect(pinnedPaths(cwd, json.specifier_hash)).toEqual([".gitignore", "src/app.js"]);
  expect(readEntries(join(cwd, "journal/acme"))).toMatchObject([
    { format: 1, key: json.key, action: "open_engagement" },
  ]);

  git("add", "--all");
  expect(git("ls-files")).toContain("journal/acme/audit.jsonl");
  expect(git("ls-files")).not.toContain("acme.key");
  expect(git("check-attr", "text", "journal/acme/audit.jsonl")).toContain("unset");
});

test.each([["keys"], ["journal"]])("init overwrites nothing, even when %s/ was lost", (lost) => {
  const cwd = scratch(APP);
  findgate(["init", "acme"], { cwd });
  rmSync(join(cwd, lost), { recursive: true });
  const before = readdirSync(cwd, { recursive: true });

  const { status, stderr } = findgate(["init", "acme"], { cwd });
  expect([status, readdirSync(cwd, { recursive: true })]).toEqual([2, before]);
  expect(stderr).toMatch(/never overwritten/);
});

test.each([
  ["a name that is a path", ["../acme"], /cannot name an engagement/],
  ["a missing tree", ["acme", "--source", "nope"], /nope/],
  ["a broken threat model", ["acme", "--threat-model", "model.yaml"], /model\.yaml:2/],
])("init with %s says why, and writes nothing", (_name, args, message) => {
  const cwd = scratch({ "model.yaml": "description: ok\nscopes: []\n" });
  const { status, stderr } = findgate(["init", ...args], { cwd });

  expect([status, readdirSync(cwd)]).toEqual([2, ["model.yaml"]]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("a workspace moves with its tree, can be read without the key, and takes the key from the environment", () => {
  const first = scratch(APP);
  findgate(["init", "acme"], { cwd: first });
  const cwd = join(scratch(), "mön audit");
  cpSync(first, cwd, { recursive: true });
  const key = readFileSync(join(cwd, "keys/acme.key"), "utf8");
  rmSync(join(cwd, "keys/acme.key"));
  rmSync(join(first, "src"), { recursive: true });

  expect(findgate(["list", "--json"], { cwd }).json).toEqual({ total: 0, findings: [] });
  expect(storeIn(cwd)).toMatchObject({ status: 2, stderr: expect.stringMatching(/private key/) });
  expect(storeIn(cwd, { FINDGATE_PRIVATE_KEY: key }).json.resource).toBe("F-1");
});

test("with no engagement or several, a command says how to choose", () => {
  const cwd = scratch(APP);
  expect(findgate(["list"], { cwd })).toMatchObject({ status: 2, stderr: expect.stringMatching(/findgate init/) });

  for (const name of ["one", "two"]) findgate(["init", name], { cwd });
  expect(findgate(["list"], { cwd }).stderr).toMatch(/several engagements \(one, two\).*--engagement/);
  expect(findgate(["list", "--engagement", "three"], { cwd }).stderr).toMatch(/It has: one, two/);
  expect(findgate(["--engagement", "two", "list"], { cwd }).status).toBe(0);
});

test("init and repin warn of a threat model's paths that name nothing", () => {
  const sanitizers = ["./src/app.js", "src/clean.js"].map((file) => ({ function: "clean", file, weakness: "sql" }));
  const cwd = scratch({ ...APP, "model.json": JSON.stringify({ scope: { include: ["src", "scr"] }, sanitizers }) });
  const warnings = [
    "warning: The threat model's scope includes scr, which matches no pinned file.\n",
    "warning: The threat model names a function in src/clean.js, which is not a pinned file.\n",
  ].join("");
  expect(findgate(["init", "acme", "--threat-model", "model.json"], { cwd }).stderr).toBe(warnings);
  writeFiles(cwd, { "new.js": "" });
  expect(findgate(["repin"], { cwd }).stderr).toBe(warnings);
});
