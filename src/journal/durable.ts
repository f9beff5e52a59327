// Every sync that findgate relies on is in this file. Small ones stay on the main thread: everything that is asked of
// the gate waits for the commit anyway, and the way to a thread and back costs as much as the sync itself.
import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { MIB } from "../files.js";

/** A large commit is never copied whole. */
const PARTS_AT_ONCE = 1024;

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
  if (end - offset > MIB) await promisify(fs.fdatasync)(fd);
  else fs.fdatasyncSync(fd);
}

/** Writes and syncs a file that may exist already. Its name is durable after `syncFolder`. */
export function writeFile(path: string, bytes: Uint8Array): Promise<void> {
  // Never through a link that somebody left under this name.
  const { O_WRONLY, O_CREAT, O_TRUNC, O_NOFOLLOW } = fs.constants;
  return writeAndClose(fs.openSync(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW), [bytes]);
}

/** Writes and syncs a new file, or fails with EEXIST. Its name is durable after `syncFolder`. */
export async function createFile(path: string, parts: readonly Uint8Array[], mode = 0o666): Promise<void> {
  const fd = fs.openSync(path, "wx", mode);
  try {
    await writeAndClose(fd, parts);
  } catch (error) {
    fs.rmSync(path, { force: true });
    throw error;
  }
}

async function writeAndClose(fd: number, parts: readonly Uint8Array[]): Promise<void> {
  try {
    await writeEnd(fd, parts);
  } finally {
    fs.closeSync(fd);
  }
}

/** Makes the names in a folder durable. Windows has no way to ask for that. */
export function syncFolder(folder: string): void {
  if (process.platform === "win32") return;
  const fd = fs.openSync(folder, "r");
  try {
    fs.fsyncSync(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** Creates a folder and its parents, durably. */
export function makeFolder(folder: string): void {
  const path = resolve(folder);
  const first = fs.mkdirSync(path, { recursive: true });
  if (first === undefined) return;
  for (let made = path; made.length >= first.length; made = dirname(made)) syncFolder(dirname(made));
}
