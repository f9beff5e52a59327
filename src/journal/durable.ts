// Every sync that findgate relies on is in this file. Only syncs leave the main thread: the other calls reach no
// further than the page cache, and take less time than the hand-over to a thread would.
import fs from "node:fs";
import { dirname, resolve } from "node:path";

/** A large commit is never copied whole. */
const PARTS_AT_ONCE = 1024;

function flush(sync: typeof fs.fdatasync, fd: number): Promise<void> {
  return new Promise((done, fail) => sync(fd, (error) => (error ? fail(error) : done())));
}

async function withFile(fd: number, work: (fd: number) => Promise<void>): Promise<void> {
  try {
    await work(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Writes `parts` at `offset`, cuts off what is left of the file's `oldLength`, and syncs. */
export async function writeEnd(
  fd: number,
  parts: readonly Uint8Array[],
  offset = 0,
  oldLength = offset,
): Promise<void> {
  let end = offset;
  for (let first = 0; first < parts.length; first += PARTS_AT_ONCE) {
    const some = parts.slice(first, first + PARTS_AT_ONCE);
    const bytes = some.length === 1 ? (some[0] as Uint8Array) : Buffer.concat(some);
    for (let done = 0; done < bytes.length; ) done += fs.writeSync(fd, bytes, done, bytes.length - done, end + done);
    end += bytes.length;
  }
  if (oldLength > end) fs.ftruncateSync(fd, end);
  await flush(fs.fdatasync, fd);
}

/** Writes and syncs a file that may exist already. Its name is durable after `syncFolder`. */
export async function writeFile(path: string, bytes: Uint8Array): Promise<void> {
  // Never through a link that somebody left under this name.
  const { O_WRONLY, O_CREAT, O_TRUNC, O_NOFOLLOW } = fs.constants;
  await withFile(fs.openSync(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW), (fd) => writeEnd(fd, [bytes]));
}

/** Writes and syncs a new file, or fails with EEXIST. Its name is durable after `syncFolder`. */
export async function createFile(path: string, parts: readonly Uint8Array[], mode = 0o666): Promise<void> {
  const fd = fs.openSync(path, "wx", mode);
  try {
    await withFile(fd, () => writeEnd(fd, parts));
  } catch (error) {
    fs.rmSync(path, { force: true });
    throw error;
  }
}

/** Makes the names in a folder durable. Windows cannot open a folder, and journals its renames. */
export async function syncFolder(folder: string): Promise<void> {
  if (process.platform !== "win32") await withFile(fs.openSync(folder, "r"), (fd) => flush(fs.fsync, fd));
}

/** Creates a folder and its parents, durably. */
export async function makeFolder(folder: string): Promise<void> {
  const path = resolve(folder);
  const first = fs.mkdirSync(path, { recursive: true });
  if (first === undefined) return;
  for (let made = path; made.length >= first.length; made = dirname(made)) await syncFolder(dirname(made));
}
