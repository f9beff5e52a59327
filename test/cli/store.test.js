import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openEngagement } from "../../src/index.js";
import { APP, aFinding, findgate, newEngagement } from "../support/engagement.js";
import { sql } from "../support/postgres.js";
import { sharedCluster, testWithPostgres } from "../support/postgres-suite.js";
import { scratch } from "../support/scratch.js";

const cluster = sharedCluster();
const newDatabase = async () => (await cluster()).newDatabase();
const STORE_ONE = JSON.stringify({ action: "store_finding", ...aFinding() });

function contentsOf(journal) {
  const evidence = readdirSync(join(journal, "evidence")).map((hash) => `evidence/${hash}`);
  return Object.fromEntries(
    ["audit.jsonl", "checkpoint", ...evidence].map((path) => [path, readFileSync(join(journal, path), "latin1")]),
  );
}

testWithPostgres("an engagement lives in the database, and its export verifies without it", async () => {
  const url = await newDatabase();
  const [workspace, source, out] = [scratch(), scratch(APP), join(scratch(), "pour l'auditeur é")];
  const run = (args, options) => findgate(args, { cwd: workspace, env: { FINDGATE_STORE: url }, ...options });
  expect(run(["init", "acme", "--source", source]).status).toBe(0);
  expect(run(["submit", "--as", "pattern_scout"], { input: STORE_ONE }).json).toMatchObject({ resource: "F-1" });
  expect(existsSync(join(workspace, "journal/acme"))).toBe(false);
  expect(run(["verify", "--replay", "--json"]).json).toMatchObject({ ok: true, entries: 2 });
  expect(run(["list"], { env: {} })).toMatchObject({ status: 1, stderr: expect.stringContaining("--store") });

  expect(run(["export", "--out", out, "--json"]).json).toMatchObject({ entries: 2, evidence: 2 });
  expect(findgate(["verify", "--replay", "--workspace", out, "--json"]).json).toMatchObject({ ok: true, entries: 2 });
  expect(findgate(["policy", "check", "--pinned", "--workspace", out]).status).toBe(0);
  expect(existsSync(join(out, "keys/acme.key"))).toBe(false);

  const other = scratch();
  expect(run(["init", "acme", "--source", source], { cwd: other })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("never overwritten"),
  });
  expect(readdirSync(other)).toEqual([]);

  await sql(url, "DELETE FROM findgate.entries WHERE seq = 0");
  expect(run(["verify", "--json"])).toMatchObject({ status: 1, json: { ok: false } });
  expect(run(["export", "--out", join(other, "again")]).status).toBe(1);
  expect(readdirSync(other)).toEqual([]);
});

testWithPostgres(
  "a file engagement moves in and out byte for byte, and leaves no second copy to write to",
  async () => {
    const url = await newDatabase();
    const { as, run, workspace, journal } = await newEngagement();
    // Enough to be copied in several pieces.
    const description = "word ".repeat(12_000);
    await Promise.all(
      Array.from({ length: 150 }, (_, index) =>
        as("pattern_scout").storeFinding(aFinding({ title: `é ${index}`, description })),
      ),
    );
    const before = contentsOf(journal);

    const moved = run(["store", "import", "--store", url, "--json"]).json;
    expect(moved.entries).toBe(151);
    await expect(as("pattern_scout").storeFinding(aFinding())).rejects.toMatchObject({ code: "journal-missing" });
    const out = join(scratch(), "out");
    expect(run(["export", "--store", url, "--out", out]).status).toBe(0);
    for (const copy of [moved.kept_in, join(out, "journal/acme")])
      expect(JSON.stringify(contentsOf(copy)) === JSON.stringify(before)).toBe(true);

    const engagement = await openEngagement({ workspace, store: url });
    onTestFinished(() => engagement.close());
    expect(await engagement.as("pattern_scout").storeFinding(aFinding())).toMatchObject({
      decision: "allow",
      seq: 151,
    });
  },
);

testWithPostgres("a move that cannot finish leaves the database empty and the files in use", async () => {
  const url = await newDatabase();
  const { run, journal, entries } = await newEngagement();
  rmSync(join(journal, "evidence", entries()[0].observed.specifier_hash));
  expect(run(["store", "import", "--store", url])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("is missing"),
  });
  expect(await sql(url, "SELECT FROM findgate.journals")).toEqual([]);
  expect(entries()).toHaveLength(1);
});

testWithPostgres("store setup runs or prints the same SQL, and a refused init leaves nothing behind", async () => {
  const [first, second] = [await newDatabase(), await newDatabase()];
  await sql(first, "CREATE ROLE gate");
  await sql(first, findgate(["store", "setup", "--writer", "gate", "--print"]).stdout);
  const setUp = (url) => findgate(["store", "setup", "--writer", "gate", "--store", url, "--json"]).json.created;
  expect([setUp(first), setUp(second)]).toEqual([false, true]);

  const cwd = scratch();
  const { password } = new URL(first);
  const { status, stderr } = findgate(["init", "acme", "--store", first.replace(password, `${password}0`)], { cwd });
  expect([status, readdirSync(cwd)]).toEqual([2, []]);
  expect(stderr).toContain("password authentication failed");
  expect(stderr).not.toContain(password);
});

test("export copies a file journal too, leaves withdrawn evidence behind, and overwrites nothing", async () => {
  const { as, run, journal, entries } = await newEngagement();
  const withdrawn = entries()[0].observed.specifier_hash;
  const bytes = readFileSync(join(journal, "evidence", withdrawn));
  const model = join(scratch({ "model.yaml": "description: another\n" }), "model.yaml");
  expect(run(["repin", "--threat-model", model]).status).toBe(0);
  await as("operator").withdrawEvidence({ evidence: withdrawn, reason: "It held a secret." });
  // As if a crash had come between the entry and the removal.
  writeFileSync(join(journal, "evidence", withdrawn), bytes);

  const out = scratch();
  expect(run(["export", "--out", out]).status).toBe(0);
  const { [`evidence/${withdrawn}`]: _, ...expected } = contentsOf(journal);
  expect(contentsOf(join(out, "journal/acme"))).toEqual(expected);
  expect(run(["export", "--out", out])).toMatchObject({ status: 2, stderr: expect.stringContaining("not empty") });
});
