import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { errnoOf, FindgateError } from "../errors.js";
import { fileError, MIB } from "../files.js";
import { decodeText, sniffEncoding } from "../text.js";
import { createFile, makeFolder, syncFolder, writeEnd, writeFile } from "./durable.js";
import { JournalError } from "./errors.js";
import { lock } from "./file-lock.js";
import { sha256Hex } from "./hash.js";
import { isHash } from "./merkle.js";
import { alteredEvidence, type Commit, type Head, type Position, type Store, type Writer } from "./store.js";

const ENTRIES = "audit.jsonl";
const CHECKPOINT = "checkpoint";
const EVIDENCE = "evidence";
/** Every file is written under this name first, so a crash leaves at most one stray, and the next commit uses it up. */
const STAGING = "staging.tmp";
const CHUNK_BYTES = MIB / 4;

/** A journal in a folder. The lock is on audit.jsonl itself. */
export class FileStore implements Store {
  readonly folder: string;
  readonly #entries: string;
  #seen: fs.BigIntStats | undefined;
  #generation = 0;

  constructor(folder: string) {
    this.folder = folder;
    this.#entries = join(folder, ENTRIES);
  }

  /** Builds the folder beside its place. The rename fails if anything is in that place. */
  async create({ lines, evidence, checkpoint }: Commit): Promise<void> {
    const parent = dirname(this.folder);
    const draft = join(parent, `.${basename(this.folder)}.${randomBytes(4).toString("hex")}.tmp`);
    await this.#explaining("write", async () => {
      makeFolder(parent);
      try {
        fs.mkdirSync(join(draft, EVIDENCE), { recursive: true });
        for (const [hash, bytes] of evidence) await createFile(join(draft, EVIDENCE, hash), [bytes]);
        await createFile(join(draft, ENTRIES), lines);
        await createFile(join(draft, CHECKPOINT), [Buffer.from(checkpoint)]);
        syncFolder(join(draft, EVIDENCE));
        syncFolder(draft);
        fs.renameSync(draft, this.folder);
      } catch (error) {
        fs.rmSync(draft, { recursive: true, force: true });
        if (errnoOf(error) !== "ENOTEMPTY" && errnoOf(error) !== "EEXIST") throw error;
        const message = `${this.folder} exists, and a journal is never overwritten. Choose another name.`;
        throw new JournalError("journal-exists", message);
      }
      syncFolder(parent);
    });
  }

  head(): Promise<Head> {
    return this.#locked("shared", async (fd) => this.#head(fd));
  }

  async *read(from: Position, end: number): AsyncGenerator<Uint8Array> {
    const fd = await this.#explaining("read", () => this.#open("r"));
    try {
      const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(CHUNK_BYTES, end - from.offset)));
      for (let offset = from.offset; offset < end; ) {
        const wanted = Math.min(buffer.length, end - offset);
        const count = await this.#explaining("read", () => fs.readSync(fd, buffer, 0, wanted, offset));
        if (count === 0) return;
        offset += count;
        yield buffer.subarray(0, count);
        // A long read must not keep a server from answering.
        if (offset < end) await new Promise(setImmediate);
      }
    } finally {
      fs.closeSync(fd);
    }
  }

  exclusively<T>(work: (writer: Writer) => Promise<T>): Promise<T> {
    return this.#locked("exclusive", async (fd) => {
      let appended = false;
      const result = await work({
        head: () => this.#head(fd),
        read: (from, end) => this.read(from, end),
        append: (commit) => {
          appended = true;
          return this.#explaining("write", () => this.#append(fd, commit));
        },
      });
      // A retry is answered from an earlier commit, whose writer may have died between its rename and this sync.
      // The folder is gone if `work` moved the journal into a database.
      if (!appended && fs.existsSync(this.folder)) await this.#explaining("write", () => syncFolder(this.folder));
      return result;
    });
  }

  async getEvidence(hash: string): Promise<Uint8Array | undefined> {
    const path = join(this.folder, EVIDENCE, hash);
    if (!isHash(hash) || !fs.existsSync(path)) return undefined;
    const bytes = await this.#explaining("read", () => fs.promises.readFile(path), path);
    if (sha256Hex(bytes) !== hash) throw alteredEvidence(hash);
    return bytes;
  }

  async removeEvidence(hash: string): Promise<void> {
    if (!isHash(hash)) return;
    await this.#explaining("write", () => {
      fs.rmSync(join(this.folder, EVIDENCE, hash), { force: true });
      syncFolder(join(this.folder, EVIDENCE));
    });
  }

  /** No file stays open between calls. */
  async close(): Promise<void> {}

  /** Opens the file anew each time: the lock belongs to the descriptor, and git may have replaced the file. */
  async #locked<T>(mode: "shared" | "exclusive", work: (fd: number) => Promise<T>): Promise<T> {
    const verb = mode === "shared" ? "read" : "write";
    const fd = await this.#explaining(verb, () => this.#open(mode === "shared" ? "r" : "r+"));
    try {
      const isCurrent = await this.#explaining(verb, async () => {
        await lock(fd, mode, this.#entries);
        return fs.fstatSync(fd).ino === fs.statSync(this.#entries, { throwIfNoEntry: false })?.ino;
      });
      if (isCurrent) return await work(fd);
    } finally {
      fs.closeSync(fd);
    }
    return this.#locked(mode, work);
  }

  #open(flags: "r" | "r+"): number {
    try {
      return fs.openSync(this.#entries, flags);
    } catch (error) {
      if (errnoOf(error) !== "ENOENT" && errnoOf(error) !== "ENOTDIR") throw error;
      const message = `There is no journal at ${this.#entries}. Check the path, or restore the file from a copy.`;
      throw new JournalError("journal-missing", message);
    }
  }

  #head(fd: number): Promise<Head> {
    return this.#explaining("read", () => {
      const now = fs.fstatSync(fd, { bigint: true });
      const seen = this.#seen ?? now;
      // Commits only ever make the same file longer.
      const touched = now.ino !== seen.ino || (now.size <= seen.size && now.ctimeNs !== seen.ctimeNs);
      if (touched) this.#generation += 1;
      this.#seen = now;
      return { checkpoint: this.#readCheckpoint(), length: Number(now.size), generation: this.#generation };
    });
  }

  #readCheckpoint(): string {
    const path = join(this.folder, CHECKPOINT);
    const stats = fs.statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MIB) {
      const message = `There is no checkpoint at ${path}, so nothing vouches for the entries. Restore it from a copy.`;
      throw new JournalError("checkpoint-missing", message);
    }
    const bytes = fs.readFileSync(path);
    // A mark is kept whatever its encoding, for the check to find and name.
    return sniffEncoding(bytes)?.bomLength ? `\ufeff${decodeText(bytes).text}` : bytes.toString();
  }

  /** Evidence, then entries, then the checkpoint, each durable before the next begins. */
  async #append(fd: number, { at, lines, evidence, checkpoint }: Commit): Promise<void> {
    const staging = join(this.folder, STAGING);
    const oldLength = fs.fstatSync(fd).size;
    try {
      if (evidence.size > 0) await this.#storeEvidence(evidence, staging);
      // A tail is written over and only then cut, so that no crash can hide that there was one.
      await writeEnd(fd, lines, at.offset, oldLength);
      await writeFile(staging, Buffer.from(checkpoint));
    } catch (error) {
      // Nothing is committed yet, so a full disk need not leave a journal that fails to verify.
      attempt(() => fs.rmSync(staging, { force: true }));
      if (oldLength === at.offset) attempt(() => fs.ftruncateSync(fd, oldLength));
      throw error;
    }
    this.#seen = fs.fstatSync(fd, { bigint: true });
    fs.renameSync(staging, join(this.folder, CHECKPOINT));
    syncFolder(this.folder);
  }

  async #storeEvidence(evidence: Commit["evidence"], staging: string): Promise<void> {
    const folder = join(this.folder, EVIDENCE);
    makeFolder(folder);
    for (const [hash, bytes] of evidence) {
      await writeFile(staging, bytes);
      fs.renameSync(staging, join(folder, hash));
    }
    syncFolder(folder);
  }

  async #explaining<T>(verb: "read" | "write", work: () => T | Promise<T>, path = this.folder): Promise<T> {
    try {
      return await work();
    } catch (cause) {
      if (cause instanceof FindgateError) throw cause;
      throw new JournalError(`${verb}-failed`, fileError(verb, path, cause).message, { cause });
    }
  }
}

function attempt(cleanUp: () => void): void {
  try {
    cleanUp();
  } catch {
    // The first error is the one to report, and the next writer recovers whatever is left.
  }
}
