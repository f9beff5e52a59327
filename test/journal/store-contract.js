import { expect, test } from "vitest";
import { checkJournal } from "../../src/journal/check.js";
import { sha256Hex } from "../../src/journal/hash.js";
import { Journal } from "../../src/journal/journal.js";
import { openReceipt } from "../../src/journal/receipt.js";
import { Signer } from "../../src/journal/signer.js";
import { START } from "../../src/journal/store.js";
import { bytesOf, collect, draft, openJournal, write } from "./support.js";

async function readText(store, from, end) {
  const chunks = [];
  for await (const chunk of store.read(from, end)) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks).toString();
}

/**
 * What every store must do. `newPlace` runs inside each test and resolves to a function that opens a store on one
 * fresh place, as often as it is called. The stores are closed here.
 */
export function testStoreContract(newPlace, register = test) {
  const scenario = (name, body, { created = true } = {}) =>
    register(name, async () => {
      const openStore = await newPlace();
      const stores = [];
      const open = async () => stores[stores.push(await openStore()) - 1];
      const signer = Signer.generate("findgate/acme");
      try {
        const store = await open();
        if (created) await Journal.create(store, signer, draft("opening"), [bytesOf("first evidence")]);
        const check = (other = store) => checkJournal(other, { verifier: signer.verifier, sha256: sha256Hex });
        await body({ store, open, signer, check, ...openJournal(store, signer) });
      } finally {
        for (const store of stores) await store.close();
      }
    });

  scenario(
    "a place with no journal says so",
    async ({ store, journal }) => {
      await expect(store.head()).rejects.toMatchObject({ code: "journal-missing" });
      await expect(write(journal, "a")).rejects.toMatchObject({ code: "journal-missing" });
    },
    { created: false },
  );

  scenario(
    "of two creations at once, one wins whole",
    async ({ store, open, signer, check }) => {
      const create = async (where, name) => Journal.create(where, signer, draft(name), [bytesOf(name)]);
      const results = await Promise.allSettled([create(store, "one"), create(await open(), "two")]);
      expect(results.map((result) => result.reason?.code).sort()).toEqual(["journal-exists", undefined]);
      const [winner, loser] = results[0].status === "fulfilled" ? ["one", "two"] : ["two", "one"];
      expect((await check()).size).toBe(1);
      expect(await store.getEvidence(sha256Hex(winner))).toBeDefined();
      expect(await store.getEvidence(sha256Hex(loser))).toBeUndefined();
    },
    { created: false },
  );

  scenario("bytes come back exactly, from any entry up to any other", async ({ store, journal }) => {
    await write(journal, "é\u0000\u2028", "\ud800", "x".repeat(700_000));
    await write(journal, "last");
    const { length, checkpoint } = await store.head();
    const lines = (await readText(store, START, length)).split(/(?<=\n)/);
    expect(checkpoint).toBe(journal.checkpoint);
    expect(lines.map((line) => JSON.parse(line).resource.slice(0, 4))).toEqual([
      "open",
      "é\u0000\u2028",
      "\ud800",
      "xxxx",
      "last",
    ]);
    const offsetOf = (seq) => Buffer.byteLength(lines.slice(0, seq).join(""));
    expect(offsetOf(lines.length)).toBe(length);
    for (let seq = 0; seq <= lines.length; seq++) {
      for (let end = seq; end <= lines.length; end++) {
        const text = await readText(store, { seq, offset: offsetOf(seq) }, offsetOf(end));
        expect(text === lines.slice(seq, end).join(""), `entries ${seq} to ${end}`).toBe(true);
      }
    }
  });

  scenario("a commit may have thousands of entries", async ({ journal, check }) => {
    await write(journal, ...Array.from({ length: 2_500 }, (_, index) => `F-${index}`));
    expect((await check()).size).toBe(2_501);
  });

  scenario("evidence is stored with its commit, more than once if need be, and can be removed", async (given) => {
    const bytes = Uint8Array.from({ length: 256 }, (_, byte) => byte);
    const attach = (transaction) => [transaction.attach(bytes), transaction.append(draft("a"))];
    const [hash, entry] = (await given.journal.commit(attach)).value;
    await given.journal.commit(attach);
    const other = await given.open();
    expect(entry.evidence).toEqual([hash]);
    expect([...(await other.getEvidence(hash))]).toEqual([...bytes]);
    await other.removeEvidence(hash);
    await other.removeEvidence(hash);
    expect(await given.store.getEvidence(hash)).toBeUndefined();
    expect(await given.store.getEvidence("../checkpoint")).toBeUndefined();
  });

  scenario("a commit that fails or appends nothing stores nothing", async ({ store, journal, check }) => {
    const before = await store.head();
    await journal.commit((transaction) => transaction.attach(bytesOf("unused")));
    const failing = journal.commit((transaction) => {
      transaction.attach(bytesOf("unused"));
      transaction.append(draft("a"));
      throw new Error("changed my mind");
    });
    await expect(failing).rejects.toThrow("changed my mind");
    expect(await store.head()).toEqual(before);
    expect(await store.getEvidence(sha256Hex("unused"))).toBeUndefined();
    expect((await write(journal, "b")).value).toEqual([1]);
    expect((await check()).size).toBe(2);
  });

  scenario("entries and evidence can be read during a commit", async ({ store, journal }) => {
    const { value } = await journal.commit(async (transaction) => {
      transaction.append(draft("new"));
      const evidence = await store.getEvidence(sha256Hex("first evidence"));
      return [(await journal.entry(0)).resource, (await journal.entry(1)).resource, Buffer.from(evidence).toString()];
    });
    expect(value).toEqual(["opening", "new", "first evidence"]);
  });

  scenario("eight writers make one chain, and a reader never sees half a commit", async (given) => {
    const writers = [];
    for (let count = 0; count < 8; count++) writers.push(openJournal(await given.open(), given.signer).journal);
    const acknowledged = new Map();
    const writing = writers.map(async (journal, writer) => {
      for (let turn = 0; turn < 5; turn++) {
        const names = [`${writer}-${turn}-a`, `${writer}-${turn}-b`];
        const { value } = await write(journal, ...names);
        for (const [index, seq] of value.entries()) acknowledged.set(seq, names[index]);
      }
    });
    let done = false;
    const finished = Promise.all(writing).finally(() => {
      done = true;
    });
    while (!done) {
      expect((await given.check()).size % 2).toBe(1);
      await new Promise(setImmediate);
    }
    await finished;
    await given.journal.refresh();
    const entries = await collect(given.journal.entries(1));
    expect(new Map(entries.map(({ seq, resource }) => [seq, resource]))).toEqual(acknowledged);
    expect(entries).toHaveLength(80);
    expect(openReceipt(await given.journal.receipt(41), given.signer.verifier, sha256Hex).entry).toEqual(entries[40]);
  });
}
