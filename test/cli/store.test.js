import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openEngagement } from "../../src/index.js";
import { APP, aFinding, findgate, newEngagement } from "../support/engagement.js";
import { findgateHere } from "../support/in-process.js";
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
  const run = (args, where = workspace) => findgateHere([...args, "--workspace", where, "--store", url]);
  expect((await run(["init", "acme", "--source", source])).status).toBe(0);
  const fromEnvironment = { cwd: workspace, env: { FINDGATE_STORE: url }, input: STORE_ONE };
  expect(findgate(["submit", "--as", "pattern_scout"], fromEnvironment).json).toMatchObject({ resource: "F-1" });
  expect(existsSync(join(workspace, "journal/acme"))).toBe(false);
  expect((await run(["verify", "--replay", "--json"])).json).toMatchObject({ ok: true, entries: 2 });
  expect(await findgateHere(["list", "--workspace", workspace])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--store"),
  });

  expect((await run(["export", "--out", out, "--json"])).json).toMatchObject({ entries: 2, evidence: 2 });
  expect((await findgateHere(["verify", "--replay", "--workspace", out, "--json"])).json).toMatchObject({
    ok: true,
    entries: 2,
  });
  expect((await findgateHere(["policy", "check", "--pinned", "--workspace", out])).status).toBe(0);
  expect(existsSync(join(out, "keys/acme.key"))).toBe(false);

  const other = scratch();
  expect(await run(["init", "acme", "--source", source], other)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("never overwritten"),
  });
  expect(readdirSync(other)).toEqual([]);

  await sql(url, "DELETE FROM findgate.entries WHERE seq = 0");
  expect(await run(["verify", "--json"])).toMatchObject({ status: 1, json: { ok: false } });
  expect((await run(["export", "--out", join(other, "again")])).status).toBe(1);
  expect(readdirSync(other)).toEqual([]);
});

testWithPostgres(
  "a file engagement moves in and out byte for byte, and leaves no second copy to write to",
  async () => {
    const url = await newDatabase();
    const { as, workspace, journal } = await newEngagement();
    const run = (args) => findgateHere([...args, "--workspace", workspace]);
    // Enough to be copied in several pieces.
    const description = "word ".repeat(12_000);
    await Promise.all(
      Array.from({ length: 150 }, (_, index) =>
        as("pattern_scout").storeFinding(aFinding({ title: `é ${index}`, description })),
      ),
    );
    const before = contentsOf(journal);

    const { json: moved, stderr } = await run(["store", "import", "--store", url, "--json"]);
    expect(stderr).toBe("");
    expect(moved.entries).toBe(151);
    await expect(as("pattern_scout").storeFinding(aFinding())).rejects.toMatchObject({ code: "journal-missing" });
    const out = join(scratch(), "out");
    expect((await run(["export", "--store", url, "--out", out])).status).toBe(0);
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
  const { workspace, journal, entries } = await newEngagement();
  const run = (args) => findgateHere([...args, "--workspace", workspace]);
  rmSync(join(journal, "evidence", entries()[0].observed.specifier_hash));
  expect(await run(["store", "import", "--store", url])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("is missing"),
  });
  expect(await sql(url, "SELECT FROM findgate.journals")).toEqual([]);
  expect(entries()).toHaveLength(1);
});

testWithPostgres("store setup runs or prints the same SQL, and a refused init leaves nothing behind", async () => {
  const [first, second] = [await newDatabase(), await newDatabase()];
  await sql(first, "CREATE ROLE gate");
  await sql(first, (await findgateHere(["store", "setup", "--writer", "gate", "--print"])).stdout);
  const setUp = async (url) =>
    (await findgateHere(["store", "setup", "--writer", "gate", "--store", url, "--json"])).json.created;
  expect([await setUp(first), await setUp(second)]).toEqual([false, true]);

  const cwd = scratch();
  const { password } = new URL(first);
  const { status, stderr } = await findgateHere([
    "init",
    "acme",
    "--store",
    first.replace(password, `${password}0`),
    "--workspace",
    cwd,
  ]);
  expect([status, readdirSync(cwd)]).toEqual([2, []]);
  expect(stderr).toContain("password authentication failed");
  expect(stderr).not.toContain(password);
});

test("export copies a file journal too, leaves withdrawn evidence behind, and overwrites nothing", async () => {
  const { as, workspace, journal, entries } = await newEngagement();
  const run = (args) => findgateHere([...args, "--workspace", workspace]);
  const withdrawn = entries()[0].observed.specifier_hash;
  const bytes = readFileSync(join(journal, "evidence", withdrawn));
  const model = join(scratch({ "model.yaml": "description: another\n" }), "model.yaml");
  expect((await run(["repin", "--threat-model", model])).status).toBe(0);
  await as("operator").withdrawEvidence({ evidence: withdrawn, reason: "It held a secret." });
  // As if a crash had come between the entry and the removal.
  writeFileSync(join(journal, "evidence", withdrawn), bytes);

  const out = scratch();
  expect((await run(["export", "--out", out])).status).toBe(0);
  const { [`evidence/${withdrawn}`]: _, ...expected } = contentsOf(journal);
  expect(contentsOf(join(out, "journal/acme"))).toEqual(expected);
  expect(await run(["export", "--out", out])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not empty"),
  });
});
