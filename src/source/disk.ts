import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { MIB } from "../files.js";

/** Calls `use` with an open regular file. A link is not followed, and a named pipe is not waited for. */
export function withRegularFile<T>(path: string, use: (descriptor: number, size: number) => T): T {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error(`${path} is not a regular file`);
    return use(descriptor, stats.size);
  } finally {
    closeSync(descriptor);
  }
}

/** The SHA-256 of a file of any size. */
export function hashFile(path: string): string {
  return withRegularFile(path, (descriptor, size) => {
    const hash = createHash("sha256");
    const chunk = Buffer.allocUnsafe(Math.min(size + 1, MIB));
    for (let length = readSync(descriptor, chunk); length > 0; length = readSync(descriptor, chunk)) {
      hash.update(chunk.subarray(0, length));
    }
    return hash.digest("hex");
  });
}

/** Whether `path` is a readable file that begins with the ASCII text `start`. */
export function fileStartsWith(path: string, start: string): boolean {
  const head = Buffer.alloc(start.length);
  try {
    withRegularFile(path, (descriptor) => readSync(descriptor, head));
  } catch {
    return false;
  }
  return head.toString() === start;
}
