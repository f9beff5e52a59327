import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { fileJournal } from "../journal/support.js";
import { findProgram, testNeeding } from "../support/needs.js";

// Where Debian puts Go libraries.
const GOPATH = "/usr/share/gocode";
const hasGo = findProgram("go") && existsSync(join(GOPATH, "src/golang.org/x/mod/sumdb/tlog"));
const testWithGo = testNeeding(hasGo, "Go and its sumdb packages (golang-go, golang-golang-x-mod-dev)");

testWithGo("Go's sumdb/note and sumdb/tlog accept our checkpoint and receipts, and refuse edits", async () => {
  const { workspace, folder, paths, journal } = await fileJournal([["é", "b", "c"], [..."defghijkl"]]);
  const [program, receipt] = [join(workspace, "go-check"), join(workspace, "entry.tlog-proof")];
  execFileSync("go", ["build", "-o", program, join(import.meta.dirname, "go-check", "main.go")], {
    env: { GOCACHE: join(tmpdir(), "findgate-go-cache"), ...process.env, GOPATH, GO111MODULE: "off", GOFLAGS: "" },
  });
  const check = (text) => {
    writeFileSync(receipt, text);
    return spawnSync(program, [join(workspace, "keys/acme.pub"), folder, receipt], { encoding: "utf8" });
  };
  for (let seq = 0; seq < 13; seq++) {
    expect(check(await journal.receipt(seq))).toMatchObject({ status: 0, stdout: `13 entries, receipt for ${seq}\n` });
  }
  const good = await journal.receipt(5);
  expect(check(good.replace("index 5", "index 4")).status).toBe(1);
  writeFileSync(paths.entries, readFileSync(paths.entries, "utf8").replace("é", "e"));
  expect(check(good).stderr).toContain("do not have the signed root");
});
