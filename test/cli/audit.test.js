import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeReport } from "../../src/report/report.js";
import { copiesOf } from "../audit/support.js";
import { aFinding, findgate, newEngagement, readEntries } from "../support/engagement.js";
import { scratch } from "../support/scratch.js";

const copy = copiesOf(async () => {
  const made = await newEngagement();
  await made.as("pattern_scout").storeFinding(aFinding());
  await writeReport(made.gate, { out: made.workspace });
  return made;
});

async function handedOff() {
  const made = await copy();
  return { ...made, run: (args, env) => findgate(args, { cwd: made.workspace, env }) };
}

const SEED = "engagement-seed.json";
const KEY = ["--key", "keys/acme.pub"];

test("verify says when the key came from the workspace", async () => {
  const { run } = await handedOff();
  const [trusting, careful] = [run(["verify", "--json"]), run(["verify", ...KEY])];
  expect(trusting.json).toMatchObject({ ok: true, entries: 4, key_source: "workspace" });
  expect(trusting.stderr).toContain("key came from the workspace");
  expect(careful).toMatchObject({ status: 0, stderr: "", stdout: expect.stringContaining("Verified 4 entries") });
});

test("verify takes a bare folder, and with a key but no journal fails rather than asks", async () => {
  const { journal, key } = await handedOff();
  const cwd = scratch({ "acme.pub": key });
  const verify = (...args) => findgate(["verify", ...args, "--key", "acme.pub", "--json"], { cwd });
  expect(verify(journal).json).toMatchObject({ ok: true, key_source: "given" });
  expect(verify()).toMatchObject({ status: 1, json: { error: { code: "journal-missing" } } });
});

test("verify --replay tells what it checked", async () => {
  const { run, source } = await handedOff();
  const { status, stdout } = run(["verify", ...KEY, "--replay", "--source", source, "--seed", SEED]);
  expect(status).toBe(0);
  expect(stdout.split("\n").slice(1)).toEqual([
    "The seed is signed, and is exactly what the journal yields.",
    "Checked again: 4 decisions, 2 evidence files, 1 threat model, 1 quote.",
    "Taken from the record: nothing.",
    "",
  ]);
});

test("damage ends with status 1, as a result", async () => {
  const { run, journal } = await handedOff();
  const path = join(journal, "audit.jsonl");
  writeFileSync(path, readFileSync(path, "utf8").replace('"high"', '"info"'));
  const edited = run(["verify", "--json"]);
  expect([edited.status, edited.json.error.code, edited.json.error.seq]).toEqual([1, "entry-altered", 1]);
  rmSync(journal, { recursive: true });
  expect(run(["verify"])).toMatchObject({ status: 1, stdout: expect.stringContaining("journal-missing") });
});

test.each([
  [["--key", "keys/acme.key"], /private key/],
  [["--since", "nowhere"], /no such file/],
  [["--source", "."], /needs --replay/],
  [["--replay", "--source", `${SEED}/x`], /no folder/],
])("verify %j is a wrong call", async (args, message) => {
  const { run } = await handedOff();
  expect(run(["verify", ...args])).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
});

test("verify-seed prints the statement only once it is verified", async () => {
  const { run, workspace } = await handedOff();
  expect(run(["verify-seed", SEED, ...KEY, "--json"]).json.predicate.findings).toHaveLength(1);
  const seed = JSON.parse(readFileSync(join(workspace, SEED)));
  const payload = btoa(Buffer.from(seed.payload, "base64").toString("latin1").replace("high", "info"));
  writeFileSync(join(workspace, SEED), JSON.stringify({ ...seed, payload }));
  expect(run(["verify-seed", SEED, ...KEY, "--json"])).toMatchObject({ status: 1, stdout: "" });
});

test("a receipt is made without the private key, and checked without the journal", async () => {
  const { run, workspace, journal, key } = await handedOff();
  rmSync(join(workspace, "keys/acme.key"));
  const { stdout } = run(["receipt", "1"]);
  const cwd = scratch({ "acme.pub": key, good: stdout, bad: stdout.replace("index 1", "index 2") });
  const check = (file) => findgate(["verify-receipt", file, "--key", "acme.pub", "--json"], { cwd });
  expect(check("good").json.entry).toEqual(readEntries(journal)[1]);
  expect(check("bad")).toMatchObject({ status: 1, stdout: "" });
});

test("a closed engagement is continued under a new key, and the link can be checked", async () => {
  const { run, workspace, journal, source, key } = await handedOff();
  const successor = ["init", "acme-2", "--predecessor", "acme", "--source", source];
  const leaked = { FINDGATE_PRIVATE_KEY: readFileSync(join(workspace, "keys/acme.key"), "utf8") };
  expect(run(["close", "--reason", "The key leaked."]).status).toBe(0);
  expect(run(successor, leaked)).toMatchObject({ status: 2, stderr: expect.stringContaining("needs its own") });
  expect(run(successor)).toMatchObject({ status: 0, stderr: "" });
  expect(run(["verify", "--engagement", "acme-2", "--replay", "--json"]).json.replay.predecessor).toEqual({
    engagement: "acme",
    key,
    checkpoint: readFileSync(join(journal, "checkpoint"), "utf8"),
  });
});
