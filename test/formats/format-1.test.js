// What was stored in format 1 opens whole in every later release. These fixtures are never made again.
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { verifyReceipt, verifyReplay, verifySeed } from "../../src/index.js";
import { findgate, REPOSITORY } from "../support/engagement.js";
import { sql } from "../support/postgres.js";
import { sharedCluster, testWithPostgres } from "../support/postgres-suite.js";
import { scratch } from "../support/scratch.js";
import { FIXTURE_KEY } from "./fixture-key.js";

const FIXTURE = join(REPOSITORY, "test/fixtures/format-1");
const read = (...path) => readFileSync(join(...path), "utf8");

describe("the finished example", () => {
  const key = read(REPOSITORY, "keys/example.pub");
  const seed = read(REPOSITORY, "examples/handoff/engagement-seed.json");

  test("replays against its source, and yields its seed", async () => {
    const sources = [join(REPOSITORY, "examples/app")];
    const result = await verifyReplay(join(REPOSITORY, "journal/example"), { key, seed, sources });

    expect(result.error).toBeUndefined();
    expect(result.replay.checked).toMatchObject({ decisions: result.entries, scanner_results: 11, proofs: 6 });
  });

  test("opens without its private key, with the findings of its seed", async () => {
    const { predicate } = await verifySeed(seed, { key });
    const { findings } = findgate(["list", "--json", "--workspace", REPOSITORY]).json;

    expect(predicate.findings).toMatchObject(findings.filter(({ withheld }) => !withheld));
    expect(predicate.withheld).toHaveLength(7);
  });
});

describe("an open engagement that was hunted, crashed, repinned and given new policies", () => {
  const key = read(FIXTURE, "keys/kept.pub");
  const listed = JSON.parse(read(FIXTURE, "list.json"));

  function copy() {
    const cwd = scratch();
    cpSync(FIXTURE, cwd, { recursive: true });
    return cwd;
  }

  /** Reads it, writes to it under its pinned policies, and replays all of it. */
  function expectUsable(cwd, store = []) {
    const run = (args, input) =>
      findgate([...args, ...store, "--json"], { cwd, input, env: { FINDGATE_PRIVATE_KEY: FIXTURE_KEY } });
    expect(run(["list"]).json).toMatchObject(listed);

    const advocacy = {
      action: "advocate_finding",
      finding: "F-4",
      verdict: "confirmed",
      reason: "The URL is the input.",
    };
    expect(run(["submit", "--as", "devils_advocate"], JSON.stringify(advocacy)).json.decision).toBe("allow");
    expect(run(["list"]).json.findings[3].advocate).toBe("confirmed");
    expect(run(["report", "--out", "handoff"]).status).toBe(0);

    for (const seed of ["engagement-seed.json", "handoff/engagement-seed.json"]) {
      const replay = ["--replay", "--source", "tree", "--since", "earlier.checkpoint", "--seed", seed];
      expect(run(["verify", ...replay]).json).toMatchObject({ ok: true });
    }
  }

  test("can be written to", () => expectUsable(copy()));

  test("its receipt and its bundle verify", async () => {
    const { entry } = await verifyReceipt(read(FIXTURE, "1.tlog-proof"), { key });
    expect(entry).toMatchObject({ seq: 1, action: "store_finding", resource: "F-1" });
    expect(findgate(["verify-bundle", "F-1.bundle.json", "--key", "keys/kept.pub"], { cwd: FIXTURE }).status).toBe(0);
  });

  const cluster = sharedCluster();

  testWithPostgres("can be written to from the rows of schema version 1", async () => {
    const url = await (await cluster()).newDatabase();
    const journal = join(FIXTURE, "journal/kept");
    const text = read(journal, "audit.jsonl");
    const lines = text.split(/(?<=\n)/).map((line) => Buffer.from(line));
    const hashes = readdirSync(join(journal, "evidence"));

    await sql(url, read(FIXTURE, "postgres.sql"));
    await sql(url, "INSERT INTO findgate.journals (name, checkpoint, size, length) VALUES ('kept', $1, $2, $3)", [
      read(journal, "checkpoint"),
      lines.length,
      Buffer.byteLength(text),
    ]);
    await sql(url, "INSERT INTO findgate.entries SELECT 1, * FROM unnest($1::bigint[], $2::bytea[])", [
      [...lines.keys()],
      lines,
    ]);
    await sql(url, "INSERT INTO findgate.evidence SELECT 1, h, 0, b FROM unnest($1::text[], $2::bytea[]) AS e(h, b)", [
      hashes,
      hashes.map((hash) => readFileSync(join(journal, "evidence", hash))),
    ]);

    const cwd = copy();
    rmSync(join(cwd, "journal"), { recursive: true });
    expectUsable(cwd, ["--store", url]);
  });
});
