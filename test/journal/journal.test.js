import { appendFileSync, cpSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { verifyChain } from "../../src/audit/verify-chain.js";
import { MAX_LINE_BYTES } from "../../src/journal/entry.js";
import { FileStore } from "../../src/journal/file-store.js";
import { sha256Hex } from "../../src/journal/hash.js";
import { Journal } from "../../src/journal/journal.js";
import { Signer } from "../../src/journal/signer.js";
import { Recorder } from "./recorder.js";
import { collect, draft, fileJournal, openJournal, write } from "./support.js";

const resourcesOf = (entries) => entries.map(({ resource }) => resource);
const reopen = ({ folder, signer }, options) => openJournal(new FileStore(folder), signer, options);
const filesOf = ({ paths }) => [readFileSync(paths.entries, "utf8"), readFileSync(paths.checkpoint, "utf8")];

test("lines have the documented form", async () => {
  const { paths, key } = await fileJournal([["a", "b"], ["c"]]);
  const lines = readFileSync(paths.entries, "utf8").split("\n");
  expect(lines.pop()).toBe("");
  for (const [seq, line] of lines.entries()) {
    const prev = seq === 0 ? "0".repeat(64) : sha256Hex(`\0${lines[seq - 1]}`);
    expect(line.startsWith(`{"seq":${seq},"prev":"${prev}",`)).toBe(true);
  }
  expect(lines.map((line) => JSON.parse(line).commit)).toEqual([0, 1, 1, 3]);
  expect(JSON.parse(lines[0])).toMatchObject({ format: 1, key, evidence: [sha256Hex("first evidence")] });
});

test("a follower is given others' entries once, and never its own", async () => {
  const first = await fileJournal([["own"]]);
  await write(reopen(first).journal, "other");
  await first.journal.refresh();
  await write(first.journal, "own again");
  await first.journal.refresh();
  expect(resourcesOf(first.follower.entries)).toEqual(["opening", "other"]);
  expect(resourcesOf(await collect(first.journal.entries(2)))).toEqual(["other", "own again"]);
  expect(first.follower.resets).toBe(0);
});

test("time never runs backward, even if the clock does", async () => {
  const made = await fileJournal();
  await write(reopen(made, { now: () => new Date("2999-01-01T00:00:00Z") }).journal, "ahead");
  await write(made.journal, "after");
  expect((await made.journal.entry(2)).time).toBe("2999-01-01T00:00:00.000Z");
});

test("reading needs no private key, and writing needs the right one", async () => {
  const { store, signer } = await fileJournal([["a"]]);
  const withSigner = (other) => new Journal(store, { verifier: signer.verifier, signer: other }, new Recorder());
  expect((await withSigner(undefined).entry(1)).resource).toBe("a");
  await expect(write(withSigner(undefined), "b")).rejects.toMatchObject({ code: "key-missing" });
  await expect(write(withSigner(Signer.generate("findgate/acme")), "b")).rejects.toMatchObject({ code: "wrong-key" });
});

test.each([-1, 2, 0.5, Number.NaN])("there is no entry %d", async (seq) => {
  const { journal } = await fileJournal([["a"]]);
  await expect(journal.entry(seq)).rejects.toMatchObject({ code: "no-such-entry" });
  await expect(journal.receipt(seq)).rejects.toMatchObject({ code: "no-such-entry" });
});

test.each([
  [{ seq: 9 }, /leave seq/],
  [{ time: "1999" }, /leave seq/],
  [{ 0: "sorts first" }, /leave seq/],
  [{ via: "rumour" }, /"via"/],
  [{ input: "x".repeat(MAX_LINE_BYTES) }, /at most/],
])("draft %# would spoil the journal, and is refused", async (more, message) => {
  const { journal, folder } = await fileJournal();
  await expect(journal.commit((transaction) => transaction.append(draft("a", more)))).rejects.toThrow(message);
  await write(journal, "b");
  expect(await verifyChain(folder)).toMatchObject({ ok: true, entries: 2 });
});

test("an entry that was edited after it was checked is not handed out", async () => {
  const { journal, paths } = await fileJournal([["a"], ["b"]]);
  writeFileSync(paths.entries, readFileSync(paths.entries, "utf8").replace('"resource":"a"', '"resource":"z"'));
  await expect(journal.entry(1)).rejects.toMatchObject({ code: "entry-altered", seq: 1 });
  await expect(collect(journal.entries())).rejects.toMatchObject({ code: "entry-altered", seq: 1 });
});

describe("a crash's tail", () => {
  test.each([
    ["a whole commit", (commit) => commit, 2],
    ["a torn commit", (commit) => commit.slice(0, -9), 1],
    ["one byte", () => "{", 0],
    ["blocks that never reached the disk", (commit) => "\0".repeat(50) + commit.slice(50), 1],
  ])("of %s moves into evidence", async (_, tear, entries) => {
    const made = await fileJournal([["kept"]]);
    const [before, checkpoint] = filesOf(made);
    await write(made.journal, "lost", "lost too");
    const tail = tear(filesOf(made)[0].slice(before.length));
    writeFileSync(made.paths.entries, before + tail);
    writeFileSync(made.paths.checkpoint, checkpoint);
    expect((await verifyChain(made.folder)).error).toMatchObject({ code: "unsigned-tail", seq: 2 });

    const { journal, follower } = reopen(made);
    await journal.refresh();
    expect(filesOf(made)[0]).toBe(before + tail);
    await write(journal, "next");
    const evidence = sha256Hex(tail);
    expect(follower.entries[2]).toMatchObject({
      action: "recover",
      observed: { evidence, bytes: tail.length, entries },
    });
    expect(Buffer.from(await made.store.getEvidence(evidence)).toString()).toBe(tail);
    expect(resourcesOf(await collect(journal.entries()))).toEqual(["opening", "kept", "tail", "next"]);
    expect(await verifyChain(made.folder)).toMatchObject({ ok: true, entries: 4 });
  });

  test("is recovered by a writer that was open all along", async () => {
    const { journal, paths, folder } = await fileJournal([["a"]]);
    appendFileSync(paths.entries, '{"seq":2,');
    await write(journal, "b");
    expect(await verifyChain(folder)).toMatchObject({ ok: true, entries: 4 });
  });

  test.each([0, 20])("cannot be more than one commit, even with %i bytes torn off the second", async (torn) => {
    const made = await fileJournal([["a"], ["b"]]);
    writeFileSync(made.paths.checkpoint, made.checkpoints[0]);
    truncateSync(made.paths.entries, filesOf(made)[0].length - torn);
    const before = filesOf(made);
    await expect(write(reopen(made).journal, "c")).rejects.toMatchObject({ code: "stale-checkpoint" });
    await expect(reopen(made).journal.refresh()).rejects.toMatchObject({ code: "stale-checkpoint" });
    expect(filesOf(made)).toEqual(before);
  });
});

describe("a writer that stays open refuses, and repairs nothing", () => {
  const edit = ({ paths }, change) => writeFileSync(paths.entries, change(readFileSync(paths.entries, "utf8")));
  const replaceBy = async (made, commits) => {
    const { folder } = await fileJournal(commits, made.signer);
    for (const name of ["audit.jsonl", "checkpoint"])
      writeFileSync(join(made.folder, name), readFileSync(join(folder, name)));
  };

  test.each([
    [
      "the checkpoint before is put back",
      (made) => writeFileSync(made.paths.checkpoint, made.checkpoints[1]),
      "rolled-back",
    ],
    [
      "entries and checkpoint are rolled back together",
      (made) => {
        writeFileSync(made.paths.checkpoint, made.checkpoints[1]);
        edit(made, (text) => text.replace(/.*\n$/, ""));
      },
      "rolled-back",
    ],
    ["the entries are truncated", (made) => edit(made, (text) => text.slice(0, -1)), "truncated"],
    ["the entries are emptied", (made) => edit(made, () => ""), "journal-empty"],
    ["an entry is edited in place", (made) => edit(made, (text) => text.replace(':"a"', ':"z"')), "entry-altered"],
    ["an edit makes the file longer", (made) => edit(made, (text) => text.replace(':"a"', ':"aaaa"')), "entry-altered"],
    ["line ends are converted", (made) => edit(made, (text) => text.replaceAll("\n", "\r\n")), "line-ends-converted"],
    ["the entries are deleted", (made) => rmSync(made.paths.entries), "journal-missing"],
    ["the checkpoint is deleted", (made) => rmSync(made.paths.checkpoint), "checkpoint-missing"],
    ["another history of the same length takes its place", (made) => replaceBy(made, [["x"], ["y"]]), "diverged"],
    ["a longer history takes its place", (made) => replaceBy(made, [["xx"], ["y", "z"]]), "diverged"],
  ])("when %s", async (_, damage, code) => {
    const made = await fileJournal([["a"], ["b"]]);
    // Some file systems stamp changes only every few milliseconds.
    await sleep(20);
    await damage(made);
    const before = await made.store.head().catch(String);
    await expect(write(made.journal, "c")).rejects.toMatchObject({ code });
    await expect(write(made.journal, "c")).rejects.toMatchObject({ code });
    await expect(made.journal.refresh()).rejects.toMatchObject({ code });
    expect(await made.store.head().catch(String)).toEqual(before);
    expect(made.follower.entries).toEqual([]);
  });
});

test("a writer goes on when git replaces the file by one with the same history", async () => {
  const { journal, follower, paths, folder } = await fileJournal([["a"]]);
  cpSync(paths.entries, join(folder, "copy"));
  renameSync(join(folder, "copy"), paths.entries);
  await write(journal, "b");
  expect(follower.resets).toBe(0);
  expect(await verifyChain(folder)).toMatchObject({ ok: true, entries: 3 });
});

test("a writer goes on once the damage has been undone", async () => {
  const made = await fileJournal([["a"]]);
  const [entries] = filesOf(made);
  writeFileSync(made.paths.entries, "");
  await expect(made.journal.refresh()).rejects.toThrow();
  writeFileSync(made.paths.entries, entries);
  await write(made.journal, "b");
  expect(resourcesOf(made.follower.entries)).toEqual(["opening", "a"]);
});
