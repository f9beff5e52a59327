import { randomBytes } from "node:crypto";
import { inspect } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { checkJournal } from "../../../src/journal/check.js";
import { sha256Hex } from "../../../src/journal/hash.js";
import { Journal } from "../../../src/journal/journal.js";
import { Database } from "../../../src/journal/postgres/database.js";
import { PostgresStore } from "../../../src/journal/postgres/postgres-store.js";
import { setUp, setupSql } from "../../../src/journal/postgres/schema.js";
import { Signer } from "../../../src/journal/signer.js";
import { sql } from "../../support/postgres.js";
import { sharedCluster, testWithPostgres } from "../../support/postgres-suite.js";
import { testStoreContract } from "../store-contract.js";
import { bytesOf, collect, draft, openJournal, write } from "../support.js";
import { startRelay } from "./relay.js";

const cluster = sharedCluster();
const newDatabase = async () => (await cluster()).newDatabase();
const signer = Signer.generate("findgate/acme");
const check = (store) => checkJournal(store, { verifier: signer.verifier, sha256: sha256Hex });
const resourcesIn = async (journal) => (await collect(journal.entries())).map((entry) => entry.resource);

function open(url, name = "acme", options = {}) {
  const store = new PostgresStore(url, name, options);
  onTestFinished(() => store.close());
  return { store, ...openJournal(store, signer) };
}

/** A journal of entry 0 and two commits, still open. */
async function create(url, name, options) {
  const opened = open(url, name, options);
  await Journal.create(opened.store, signer, draft("opening"), [bytesOf("first evidence")]);
  const { checkpoint: older } = await write(opened.journal, "a", "b");
  await write(opened.journal, "c");
  return { ...opened, older };
}

describe("the store contract", () => {
  testStoreContract(async () => {
    const url = await newDatabase();
    return () => new PostgresStore(url, "acme é'");
  }, testWithPostgres);
});

testWithPostgres("engagements share a database and nothing else, not even the lock", async () => {
  const url = await newDatabase();
  const [one, two] = [await create(url, "one"), await create(url, "two")];
  await one.journal.commit(() => write(two.journal, "meanwhile"));
  await one.store.removeEvidence(sha256Hex("first evidence"));
  expect([(await check(one.store)).size, (await check(two.store)).size]).toEqual([4, 5]);
  expect(await two.store.getEvidence(sha256Hex("first evidence"))).toBeDefined();
});

testWithPostgres("a commit larger than one statement, and empty evidence, come back whole", async () => {
  const { store, journal } = await create(await newDatabase());
  const files = [randomBytes(9 * 2 ** 20), Buffer.alloc(0)];
  const { value: hashes } = await journal.commit((transaction) => {
    const attached = files.map((bytes) => transaction.attach(bytes));
    for (let count = 0; count < 5000; count++) transaction.append(draft(`F-${count}`));
    return attached;
  });
  expect((await check(store)).size).toBe(5004);
  for (const [index, hash] of hashes.entries()) expect(files[index].equals(await store.getEvidence(hash))).toBe(true);
});

testWithPostgres("if the entries cannot be stored, neither are the evidence and the checkpoint", async () => {
  const url = await newDatabase();
  const { store, journal } = await create(url);
  await sql(url, "ALTER TABLE findgate.entries ADD CHECK (seq < 4)");
  const commit = journal.commit((transaction) => [transaction.attach(bytesOf("new")), transaction.append(draft("d"))]);
  await expect(commit).rejects.toMatchObject({ code: "store-failed" });
  expect(await store.getEvidence(sha256Hex("new"))).toBeUndefined();
  expect((await check(store)).size).toBe(4);
});

describe("rows changed behind the gate's back", () => {
  const edit = (seq) =>
    `UPDATE findgate.entries SET line = convert_to(replace(convert_from(line, 'UTF8'), 'allow', 'denys'), 'UTF8') WHERE seq = ${seq}`;
  const CHANGES = {
    "an edited entry": [edit(1), "entry-altered"],
    "an edited last entry": [edit(3), "root-mismatch"],
    "an edit that passes for replication": [`SET session_replication_role = replica; ${edit(1)}`, "entry-altered"],
    "a deleted entry": ["DELETE FROM findgate.entries WHERE seq = 1", "entry-missing"],
    "a deleted last entry": ["DELETE FROM findgate.entries WHERE seq = 3", "truncated"],
    "an emptied table": ["TRUNCATE findgate.entries", "journal-empty"],
    "an added entry": [
      "INSERT INTO findgate.entries SELECT journal, 9, line FROM findgate.entries LIMIT 1",
      "unsigned-tail",
    ],
    "a longer length": ["UPDATE findgate.journals SET length = length + 1", "unsigned-tail"],
    "a shorter length": ["UPDATE findgate.journals SET length = length - 1", "truncated"],
    "an edited checkpoint": [
      "UPDATE findgate.journals SET checkpoint = replace(checkpoint, E'\\n4\\n', E'\\n3\\n')",
      "bad-signature",
    ],
    "a deleted journal": ["DELETE FROM findgate.journals", "journal-missing"],
  };
  for (const [name, [change, code]] of Object.entries(CHANGES)) {
    testWithPostgres(`${name} is caught, and no server signs over it`, async () => {
      const url = await newDatabase();
      const running = await create(url);
      await sql(url, change);
      const before = await sql(url, "SELECT checkpoint FROM findgate.journals");
      await expect(check(running.store)).rejects.toMatchObject({ code });
      for (const { journal } of [running, running, open(url)])
        await expect(write(journal, "d")).rejects.toMatchObject({ code });
      expect(await sql(url, "SELECT checkpoint FROM findgate.journals")).toEqual(before);
    });
  }

  testWithPostgres("an old checkpoint is not taken for a crash", async () => {
    const url = await newDatabase();
    const running = await create(url);
    await sql(url, "UPDATE findgate.journals SET checkpoint = $1", [running.older]);
    await expect(write(running.journal, "d")).rejects.toMatchObject({ code: "rolled-back" });
    await expect(write(open(url).journal, "d")).rejects.toMatchObject({ code: "unsigned-tail" });
    expect(await sql(url, "SELECT FROM findgate.entries")).toHaveLength(4);
  });

  testWithPostgres("an edit with the trigger switched off is caught on opening, and after a restart", async () => {
    const url = await newDatabase();
    const running = await create(url);
    await sql(url, `ALTER TABLE findgate.entries DISABLE TRIGGER note_change; ${edit(1)}`);
    await expect(write(open(url).journal, "d")).rejects.toMatchObject({ code: "entry-altered" });
    await (await cluster()).restart("fast");
    await expect(write(running.journal, "d")).rejects.toMatchObject({ code: "entry-altered" });
  });

  testWithPostgres("edited evidence is caught", async () => {
    const url = await newDatabase();
    const { store } = await create(url);
    await sql(url, "UPDATE findgate.evidence SET bytes = 'other'");
    await expect(store.getEvidence(sha256Hex("first evidence"))).rejects.toMatchObject({ code: "evidence-altered" });
  });
});

describe("losing the database", () => {
  testWithPostgres("a write waits for it to come back, and a crash loses nothing that was acknowledged", async () => {
    const url = await newDatabase();
    // The store must insist on a synchronous commit, whatever the database's default is.
    await sql(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET synchronous_commit = off`);
    const { journal } = await create(url);
    await (await cluster()).stop("immediate");
    await Promise.all([write(journal, "d"), (await cluster()).start()]);
    expect(await resourcesIn(journal)).toEqual(["opening", "a", "b", "c", "d"]);
  });

  testWithPostgres("a crash in mid-commit stores nothing, and the work is not repeated", async () => {
    const { journal } = await create(await newDatabase());
    let runs = 0;
    const commit = journal.commit(async (transaction) => {
      runs += transaction.append(draft("lost")) ? 1 : 0;
      await (await cluster()).restart("immediate");
    });
    await expect(commit).rejects.toMatchObject({ code: "store-unreachable" });
    await write(journal, "d");
    expect([runs, await resourcesIn(journal)]).toEqual([1, ["opening", "a", "b", "c", "d"]]);
  });

  testWithPostgres("a commit whose confirmation was lost is looked up", async () => {
    const relay = await startRelay(await newDatabase());
    const { journal } = await create(relay.url);
    relay.lose = "answer";
    expect((await write(journal, "stored")).value).toEqual([4]);
    expect(relay.lose).toBeUndefined();
    relay.lose = "request";
    await expect(write(journal, "never arrived")).rejects.toThrow(/was not stored/);
    await write(journal, "next");
    expect((await resourcesIn(journal)).slice(4)).toEqual(["stored", "next"]);
  });

  for (const [lose, kept] of Object.entries({ answer: ["unsure", "next"], request: ["next"] })) {
    testWithPostgres(`a lost ${lose} that cannot be looked up is reported as unknown`, async () => {
      const relay = await startRelay(await newDatabase());
      const { journal, follower } = await create(relay.url, "acme", { patienceMs: 200 });
      Object.assign(relay, { lose, thenStayDown: true });
      await expect(write(journal, "unsure")).rejects.toMatchObject({ code: "commit-unknown" });
      expect(follower.resets).toBe(1);
      relay.down = false;
      await write(journal, "next");
      expect((await resourcesIn(journal)).slice(4)).toEqual(kept);
    });
  }
});

describe("setting up", () => {
  async function newRole(url) {
    const [name, password] = [`Gate "${randomBytes(4).toString("hex")}`, randomBytes(8).toString("hex")];
    await sql(url, `CREATE ROLE "${name.replace('"', '""')}" LOGIN PASSWORD '${password}'`);
    return { name, url: Object.assign(new URL(url), { username: name, password }).href };
  }

  testWithPostgres(
    "the writer's role can run the gate but not rewrite history, and the reader's only read",
    async () => {
      const url = await newDatabase();
      const [writer, reader] = [await newRole(url), await newRole(url)];
      await expect(create(writer.url)).rejects.toThrow(/permission denied.*findgate store setup/);
      await sql(url, setupSql({ writer: writer.name, reader: reader.name }));
      await (await create(writer.url)).store.removeEvidence(sha256Hex("first evidence"));
      expect((await check(open(reader.url).store)).size).toBe(4);
      await expect(write(open(reader.url).journal, "d")).rejects.toMatchObject({ code: "store-refused" });
      for (const statement of [
        "UPDATE findgate.entries SET line = ''",
        "DELETE FROM findgate.entries",
        "TRUNCATE findgate.entries",
        "DELETE FROM findgate.journals",
        "UPDATE findgate.journals SET generation = 0",
        "UPDATE findgate.journals SET name = 'other'",
        "UPDATE findgate.schema_version SET version = 2",
        "ALTER TABLE findgate.entries DISABLE TRIGGER note_change",
      ]) {
        await expect(sql(writer.url, statement), statement).rejects.toMatchObject({ code: "42501" });
      }
    },
  );

  testWithPostgres("can be repeated, and a role added later", async () => {
    const url = await newDatabase();
    const database = new Database(url);
    onTestFinished(() => database.close());
    const writer = await newRole(url);
    expect([await setUp(database), await setUp(database, { writer: writer.name })]).toEqual([true, false]);
    expect((await create(writer.url)).journal.size).toBe(4);
    await expect(setUp(database, { reader: "nobody" })).rejects.toThrow(/role "nobody" does not exist/);
  });

  testWithPostgres("another schema version is refused, also by a running server", async () => {
    const url = await newDatabase();
    const running = await create(url);
    await sql(url, "UPDATE findgate.schema_version SET version = 2");
    await expect(write(running.journal, "d")).rejects.toMatchObject({ code: "store-version" });
    await sql(url, "ALTER TABLE findgate.journals DROP COLUMN length");
    await expect(open(url).store.head()).rejects.toThrow(/schema version 2/);
    await expect(create(url, "new")).rejects.toThrow(/schema version 2/);
  });
});

describe("a password never reaches a message", () => {
  const secret = randomBytes(8).toString("hex");
  const failureOf = (url) =>
    open(url)
      .store.head()
      .catch((error) => error);

  test.each([
    ["mysql://gate:PW@127.0.0.1/db"],
    ["host=127.0.0.1 password=PW"],
    ["postgres://gate:PW/x@127.0.0.1/db"],
    ["postgres://gate:123/PW@127.0.0.1/db"],
    ["postgres://gate:123?PW@127.0.0.1/db"],
    ["postgres://gate:123#PW@127.0.0.1/db"],
  ])("from the malformed URL %s", (url) => {
    const construct = () => new Database(url.replace("PW", secret));
    expect(construct).toThrow(/must be a URL/);
    expect(construct).not.toThrow(secret);
  });

  testWithPostgres("when it is wrong, the database is missing or empty, or the server is down", async () => {
    const url = await newDatabase();
    const relay = Object.assign(await startRelay(url), { down: true });
    const errors = [
      await failureOf(Object.assign(new URL(url), { password: secret }).href),
      await failureOf(`${url}?password=${secret}`),
      await failureOf(Object.assign(new URL(url), { password: "" }).href),
      await failureOf(`${url}_missing`),
      await failureOf(url),
      await failureOf(relay.url),
    ];
    expect(errors.map((error) => error.code)).toEqual([
      "store-refused",
      "store-refused",
      "store-refused",
      "store-refused",
      "journal-missing",
      "store-unreachable",
    ]);
    expect(inspect(errors, { depth: 9 })).not.toMatch(new RegExp(`${secret}|${new URL(url).password}`));
  });
});
