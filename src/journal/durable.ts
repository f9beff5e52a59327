// Every sync that findgate relies on is in this file. Only syncs leave the main thread: the other calls reach no
// further than the page cache, and take less time than the hand-over to a thread would.
import fs from "node:fs";
import { dirname, resolve } from "node:path";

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

/** Writes `bytes` at `offset`, cuts off what is left of the file's `oldLength`, and syncs. */
export async function writeEnd(fd: number, bytes: Uint8Array, offset = 0, oldLength = offset): Promise<void> {
  for (let done = 0; done < bytes.length; ) done += fs.writeSync(fd, bytes, done, bytes.length - done, offset + done);
  if (oldLength > offset + bytes.length) fs.ftruncateSync(fd, offset + bytes.length);
  await flush(fs.fdatasync, fd);
}

/** Writes and syncs a file that may exist already. Its name is durable after `syncFolder`. */
export async function writeFile(path: string, bytes: Uint8Array): Promise<void> {
  // Never through a link that somebody left under this name.
  const { O_WRONLY, O_CREAT, O_TRUNC, O_NOFOLLOW } = fs.constants;
  await withFile(fs.openSync(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW), (fd) => writeEnd(fd, bytes));
}

/** Writes and syncs a new file, or fails with EEXIST. Its name is durable after `syncFolder`. */
export async function createFile(path: string, bytes: Uint8Array, mode = 0o666): Promise<void> {
  const fd = fs.openSync(path, "wx", mode);
  try {
    await withFile(fd, () => writeEnd(fd, bytes));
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
