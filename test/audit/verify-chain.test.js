import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createContext, runInContext } from "node:vm";
import { buildSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { verifyChain, verifyReceipt, verifySeed } from "../../src/audit/verify-chain.js";
import { signCheckpoint } from "../../src/journal/checkpoint.js";
import { sha256Hex } from "../../src/journal/hash.js";
import { Signer } from "../../src/journal/signer.js";
import { fileJournal, memoryReader, write } from "../journal/support.js";
import { scratch } from "../support/scratch.js";
import { signSeed, statementFor } from "./support.js";

const SAVED_AS = {
  text: (text) => text,
  bytes: (text) => Buffer.from(text),
  "CRLF with a BOM and blank lines": (text) => `\ufeff\r\n${text.replaceAll("\n", "\r\n")}\r\n`,
  "indented lines with trailing spaces": (text) => text.replace(/^.*$/gm, "  $& "),
  "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
};

const codeOf = async (verification) => (await verification).error?.code;

describe("the key", () => {
  test("comes from the workspace unless it is given, and the result says which", async () => {
    const { folder, store, key, checkpoints } = await fileJournal([["a"]]);
    const passed = { ok: true, entries: 2, checkpoint: checkpoints[1], key };
    expect(await verifyChain(`${folder}/`)).toEqual({ ...passed, key_source: "workspace" });
    expect(await verifyChain(store, { key })).toEqual({ ...passed, key_source: "given" });
  });

  test("is never taken from the journal itself", async () => {
    const { folder, key } = await fileJournal();
    const copy = join(scratch(), "a", "b");
    cpSync(folder, copy, { recursive: true });
    expect(await codeOf(verifyChain(copy))).toBe("key-missing");
    expect(await codeOf(verifyChain(copy, { key: "" }))).toBe("invalid-key");
    expect((await verifyChain(copy, { key })).ok).toBe(true);
  });

  test("catches a journal that was made anew under another key", async () => {
    const [honest, forged] = [await fileJournal(), await fileJournal()];
    expect(await codeOf(verifyChain(forged.folder, { key: honest.key }))).toBe("unknown-signer");
  });

  test("must be the one that entry 0 names", async () => {
    const { folder, paths } = await fileJournal();
    const other = Signer.generate("findgate/acme");
    const root = sha256Hex(`\0${readFileSync(paths.entries, "utf8").trimEnd()}`);
    writeFileSync(paths.checkpoint, signCheckpoint(other, { size: 1, root }).note);
    const { error } = await verifyChain(folder, { key: other.verifier.text });
    expect(error).toMatchObject({ code: "unknown-signer", seq: 0 });
  });
});

describe("nothing is never fine", () => {
  const resave = (path, save) => writeFileSync(path, save(readFileSync(path, "utf8")));

  test.each([
    ["no workspace", ({ workspace }) => rmSync(workspace, { recursive: true }), "journal-missing"],
    ["no entries file", ({ paths }) => rmSync(paths.entries), "journal-missing"],
    ["no checkpoint", ({ paths }) => rmSync(paths.checkpoint), "checkpoint-missing"],
    ["an empty checkpoint", ({ paths }) => writeFileSync(paths.checkpoint, ""), "checkpoint-malformed"],
    [
      "a signed checkpoint of no entries",
      ({ paths, signer }) => {
        writeFileSync(paths.entries, "");
        writeFileSync(paths.checkpoint, signCheckpoint(signer, { size: 0, root: sha256Hex("") }).note);
      },
      "journal-empty",
    ],
    [
      "a checkpoint with CRLF",
      ({ paths }) => resave(paths.checkpoint, (text) => text.replaceAll("\n", "\r\n")),
      "line-ends-converted",
    ],
    ["a checkpoint with a BOM", ({ paths }) => resave(paths.checkpoint, (text) => `\ufeff${text}`), "byte-order-mark"],
    ["a checkpoint in UTF-16", ({ paths }) => resave(paths.checkpoint, SAVED_AS["UTF-16"]), "byte-order-mark"],
    ["entries in UTF-16", ({ paths }) => resave(paths.entries, SAVED_AS["UTF-16"]), "byte-order-mark"],
    [
      "a merge conflict",
      ({ paths }) => resave(paths.checkpoint, (text) => `<<<<<<< HEAD\n${text}=======\n`),
      "diverged",
    ],
  ])("%s", async (_, damage, code) => {
    const made = await fileJournal();
    damage(made);
    expect(await verifyChain(made.folder)).toMatchObject({ ok: false, entries: 0, error: { code } });
  });
});

test("a later format asks for a later findgate", async () => {
  const { paths, signer, key } = await fileJournal();
  const line = readFileSync(paths.entries, "utf8").trimEnd().replace('"format":1', '"format":2');
  const { note } = signCheckpoint(signer, { size: 1, root: sha256Hex(`\0${line}`) });
  expect(await codeOf(verifyChain(memoryReader(Buffer.from(`${line}\n`), note, 99), { key }))).toBe(
    "unsupported-format",
  );
});

test("a line without end is given up on, not held in memory", async () => {
  const { key, checkpoints } = await fileJournal();
  const endless = {
    head: async () => ({ checkpoint: checkpoints[0], length: Number.MAX_SAFE_INTEGER, generation: 0 }),
    async *read() {
      for (const chunk = Buffer.alloc(1 << 20, "x"); ; ) yield chunk;
    },
  };
  expect((await verifyChain(endless, { key })).error).toMatchObject({ code: "entry-malformed", seq: 0 });
});

describe("what was signed earlier", () => {
  async function history() {
    const made = await fileJournal([["a"], ["b"]]);
    const [, , checkpoint] = made.checkpoints;
    const seed = JSON.stringify(signSeed(made.signer, statementFor(checkpoint)), null, 2);
    const receipt = await made.journal.receipt(1);
    await write(made.journal, "c");
    return { ...made, checkpoint, seed, receipt };
  }

  test.each(Object.entries(SAVED_AS))("is read as %s", async (_, save) => {
    const { folder, key, checkpoint, seed, receipt } = await history();
    for (const since of [checkpoint, seed, receipt]) {
      const options = { key: save(key), seed: save(seed), since: save(since) };
      expect(await verifyChain(folder, options)).toMatchObject({ ok: true, entries: 4 });
    }
    expect(await verifySeed(save(seed), { key: save(key) })).toEqual(statementFor(checkpoint));
    expect(await verifyReceipt(save(receipt), { key })).toMatchObject({ entry: { seq: 1, resource: "a" }, checkpoint });
  });

  test.each([
    ["a rollback", [["a"]], "rolled-back"],
    ["a rewrite", [["a"], ["x"], ["y"]], "diverged"],
  ])("catches %s by the key's holder", async (_, commits, code) => {
    const { signer, checkpoint, seed, receipt } = await history();
    const { folder } = await fileJournal(commits, signer);
    expect((await verifyChain(folder)).ok).toBe(true);
    for (const options of [{ since: checkpoint }, { since: receipt }, { since: seed }, { seed: JSON.parse(seed) }]) {
      expect(await codeOf(verifyChain(folder, options))).toBe(code);
    }
  });

  test("counts only under this key", async () => {
    const [{ folder }, foreign] = [await history(), await history()];
    expect(await codeOf(verifyChain(folder, { since: foreign.checkpoint }))).toBe("since-invalid");
    expect(await codeOf(verifyChain(folder, { since: "" }))).toBe("since-invalid");
    expect(await codeOf(verifyChain(folder, { seed: foreign.seed }))).toBe("seed-invalid");
    expect(await codeOf(verifyChain(folder, { seed: "" }))).toBe("seed-invalid");
    expect(await codeOf(verifyChain(folder, { seed: null }))).toBe("seed-invalid");
  });

  test("is no seed if it was edited, is of another kind, or holds another key's checkpoint", async () => {
    const { signer, key, seed, checkpoint } = await history();
    const edited = Buffer.from(JSON.stringify({ ...statementFor(checkpoint), subject: [1] })).toString("base64");
    for (const wrong of [
      { ...JSON.parse(seed), payload: edited },
      signSeed(signer, { ...statementFor(checkpoint), predicateType: "urn:other" }),
      signSeed(signer, statementFor((await history()).checkpoint)),
    ]) {
      await expect(verifySeed(wrong, { key })).rejects.toMatchObject({ code: "seed-invalid", kind: "integrity" });
    }
    await expect(verifySeed(seed)).rejects.toMatchObject({ code: "key-missing" });
  });

  test("is no receipt for another entry or place", async () => {
    const { key, receipt, journal } = await history();
    const [, otherEntry] = (await journal.receipt(2)).split("\n");
    for (const wrong of [receipt.replace("index 1", "index 0"), receipt.replace(/extra .*/, otherEntry)]) {
      await expect(verifyReceipt(wrong, { key })).rejects.toMatchObject({ code: "bad-proof" });
    }
  });
});

test("the verifying code runs with nothing of Node's", async () => {
  const { paths, key, signer, checkpoints } = await fileJournal([["a", "b"]]);
  const contents = `
    import { sha256 } from "@noble/hashes/sha2.js";
    import { verifyJournal } from "./src/audit/verify-journal.ts";
    import { toHex, toUtf8 } from "./src/journal/bytes.ts";
    import { parseVerifierKey } from "./src/journal/note.ts";
    globalThis.verify = (text, checkpoint, key, seed) => verifyJournal(
      { head: async () => ({ checkpoint, length: text.length }), read: async function* () { yield toUtf8(text); } },
      { verifier: parseVerifierKey(key), sha256: (data) => toHex(sha256(data)), seed },
    );`;
  const resolveDir = join(import.meta.dirname, "../..");
  const [bundle] = buildSync({
    stdin: { contents, resolveDir },
    bundle: true,
    platform: "browser",
    write: false,
  }).outputFiles;
  const page = createContext({ TextEncoder, TextDecoder, Uint8Array, atob, btoa });
  runInContext(bundle.text, page);
  const [text, seed] = [
    readFileSync(paths.entries, "utf8"),
    JSON.stringify(signSeed(signer, statementFor(checkpoints[0]))),
  ];
  expect(await page.verify(text, checkpoints[1], key, seed)).toMatchObject({ ok: true, entries: 3 });
  expect((await page.verify(text.replace('"resource":"a"', '"resource":"z"'), checkpoints[1], key)).error.seq).toBe(1);
});
