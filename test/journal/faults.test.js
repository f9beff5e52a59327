import { spawnSync } from "node:child_process";
import fs, { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { verifyChain } from "../../src/audit/verify-chain.js";
import { FileStore } from "../../src/journal/file-store.js";
import { Journal } from "../../src/journal/journal.js";
import { Signer } from "../../src/journal/signer.js";
import { scratch, writeFiles } from "../support/scratch.js";
import { failAtStep, interceptDisk } from "./injector.js";
import { doomedCommit } from "./recorder.js";
import { bytesOf, collect, draft, fileJournal, openJournal, write } from "./support.js";

const EVIDENCE = ["write staging.tmp", "fdatasync staging.tmp", "rename HASH", "fsync evidence"];
const CHECKPOINT = ["write staging.tmp", "fdatasync staging.tmp", "rename checkpoint", "fsync acme"];
const COMMIT = [...EVIDENCE, "write audit.jsonl", "fdatasync audit.jsonl", ...CHECKPOINT];
const RECOVERY = [...EVIDENCE, "write audit.jsonl", "ftruncate audit.jsonl", "fdatasync audit.jsonl", ...CHECKPOINT];

// Longer than the entry that takes its place, so that recovery has to cut it.
const TAIL = `{"seq":3,"prev":"${"torn".repeat(400)}`;

const SCENES = [
  { scene: "a commit", tail: "", steps: COMMIT, faultySteps: COMMIT },
  { scene: "a recovery", tail: TAIL, steps: [...RECOVERY, ...COMMIT], faultySteps: RECOVERY },
];

function failWith(code) {
  return () => {
    throw Object.assign(new Error(code), { code });
  };
}

async function journalWithTail(tail) {
  const made = await fileJournal([["acknowledged", "acknowledged"]]);
  appendFileSync(made.paths.entries, tail);
  return made;
}

/** The next commit succeeds, and then nothing acknowledged is gone, nothing forked and nothing is there by half. */
async function expectSound({ folder, store, paths, checkpoints }, journal, tail) {
  const visible = readFileSync(paths.checkpoint, "utf8");
  await write(journal, "next");
  for (const since of [...checkpoints, visible])
    expect(await verifyChain(folder, { since })).toMatchObject({ ok: true });
  const entries = await collect(journal.entries());
  expect(entries.map(({ resource }) => resource).join(" ")).toMatch(
    /^opening acknowledged acknowledged( tail)?( doomed doomed)? next$/,
  );
  for (const hash of entries.flatMap(({ evidence }) => evidence ?? []))
    expect(await store.getEvidence(hash)).toBeDefined();
  expect(readdirSync(folder).sort()).toEqual(["audit.jsonl", "checkpoint", "evidence"]);
  if (tail === "") return;
  const stored = readdirSync(join(folder, "evidence")).map((name) =>
    readFileSync(join(folder, "evidence", name), "utf8"),
  );
  expect(stored).toContain(tail);
  expect(entries[3].action).toBe("recover");
}

describe.each(SCENES)("$scene", ({ tail, steps, faultySteps }) => {
  test("syncs evidence, then entries, then the checkpoint and its folder, before it answers", async () => {
    const { journal } = await journalWithTail(tail);
    const seen = [];
    const restore = interceptDisk(({ label, perform }) => seen.push(label) && perform());
    await journal.commit(doomedCommit).finally(restore);
    expect(seen).toEqual(steps);
  });

  describe.each(faultySteps.map((label, step) => ({ label, step })))("at step $step, $label", ({ step }) => {
    test.each(["before", "during", "after"])("survives an error %s it", async (moment) => {
      const made = await journalWithTail(tail);
      const restore = failAtStep(step, moment, failWith("EIO"));
      await expect(made.journal.commit(doomedCommit).finally(restore)).rejects.toMatchObject({ code: "write-failed" });
      expect(made.follower.resets).toBe(1);
      await expectSound(made, made.journal, tail);
    });

    test("survives a SIGKILL", async () => {
      const made = await journalWithTail(tail);
      writeFiles(made.workspace, { "keys/acme.key": made.signer.toPem() });
      const child = spawnSync(process.execPath, [join(import.meta.dirname, "doomed-writer.js"), made.workspace, step]);
      expect(child.signal, String(child.stderr)).toBe("SIGKILL");
      await expectSound(made, openJournal(new FileStore(made.folder), made.signer).journal, tail);
    });
  });
});

test.each([0, 4, 6])("a disk that fills up at step %i is named, and leaves a journal that verifies", async (step) => {
  const { journal, folder } = await journalWithTail("");
  const restore = failAtStep(step, "during", failWith("ENOSPC"));
  await expect(journal.commit(doomedCommit).finally(restore)).rejects.toThrow(/the disk is full/);
  expect(await verifyChain(folder)).toMatchObject({ ok: true, entries: 3 });
});

test("a large commit is synced off the main thread, and fails if that does", async () => {
  const { journal, folder } = await fileJournal();
  const sync = vi.spyOn(fs, "fdatasync").mockImplementation((_, done) => done(new Error("EIO")));
  const writing = write(journal, "x".repeat(2 ** 21)).finally(() => sync.mockRestore());
  await expect(writing).rejects.toMatchObject({ code: "write-failed" });
  expect(await verifyChain(folder)).toMatchObject({ ok: true, entries: 1 });
});

test("an answer from an earlier commit waits for the sync that its writer may have missed", async () => {
  const { journal } = await fileJournal();
  const seen = [];
  const restore = interceptDisk(({ label, perform }) => seen.push(label) && perform());
  await journal.commit(() => {}).finally(restore);
  expect(seen).toEqual(["fsync acme"]);
});

test("where locks do not work, a journal verifies, and is not written to", async () => {
  const { journal, folder } = await fileJournal();
  const locks = createRequire(import.meta.url)("fs-native-extensions");
  const tryLock = vi.spyOn(locks, "tryLock").mockImplementation(failWith("ENOLCK"));
  onTestFinished(() => tryLock.mockRestore());
  await expect(write(journal, "a")).rejects.toMatchObject({ code: "write-failed" });
  expect(await verifyChain(folder)).toMatchObject({ ok: true, entries: 1 });
});

test("writes that come back short are completed", async () => {
  const { journal, folder } = await fileJournal();
  const restore = interceptDisk(({ perform, tear }) => tear() || perform());
  await journal.commit(doomedCommit).finally(restore);
  expect(await verifyChain(folder)).toMatchObject({ ok: true, entries: 3 });
});

test("a creation that fails at any step leaves a whole journal or none", async () => {
  const signer = Signer.generate("findgate/acme");
  let step = 0;
  for (let created = false; !created; step++) {
    const parent = scratch();
    const folder = join(parent, "acme");
    const restore = failAtStep(step, "after", failWith("EIO"));
    const creation = Journal.create(new FileStore(folder), signer, draft("opening"), [bytesOf("evidence")]);
    created = (await Promise.allSettled([creation]).finally(restore))[0].status === "fulfilled";
    expect(readdirSync(parent)).toEqual(existsSync(folder) ? ["acme"] : []);
    expect((await verifyChain(folder, { key: signer.verifier.text })).ok).toBe(existsSync(folder));
  }
  expect(step).toBeGreaterThan(10);
});
