import { randomBytes } from "node:crypto";
import { mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { errnoOf, FindgateError, messageOf } from "./errors.js";
import { decodeText } from "./text.js";

export const MIB = 1024 * 1024;

const EXPLANATIONS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file. Check the path.",
  ENOTDIR: "part of the path is not a folder. Check the path.",
  EEXIST: "a file stands where a folder is needed. Choose another path.",
  EISDIR: "it is a folder. Name a file.",
  EACCES: "permission is denied. Check who owns it.",
  EROFS: "the file system is read-only. Choose another place.",
  ENOSPC: "the disk is full. Free some space and try again.",
};

const NO_FOLDER = "its folder is missing, or the file system is read-only. Check the path.";

/** A system error about a path that the user named, in words. */
export function fileError(verb: "read" | "write", path: string, cause: unknown): FindgateError {
  const errno = errnoOf(cause) ?? "";
  // Making folders on a read-only file system fails with ENOENT too.
  const lacksFolder = verb === "write" && errno === "ENOENT";
  const explanation = lacksFolder ? NO_FOLDER : (EXPLANATIONS[errno] ?? messageOf(cause));
  const code = verb === "read" ? "unreadable-file" : "unwritable-file";
  return new FindgateError("input", code, `Cannot ${verb} ${path}: ${explanation}`, { cause });
}

/** Reads a file or pipe that the user named, and refuses one above `limit` bytes before holding it in memory. */
export async function readInputFile(path: string, limit = 16 * MIB): Promise<Buffer> {
  const tooLarge = (): FindgateError =>
    new FindgateError("input", "too-large", `${path} is larger than the limit of ${limit / MIB} MiB. Split it up.`);
  try {
    const file = await open(path);
    try {
      const stats = await file.stat();
      if (stats.size > limit) throw tooLarge();
      if (stats.isFile()) return await file.readFile();
      const chunks: Buffer[] = [];
      let length = 0;
      for await (const chunk of file.createReadStream({ autoClose: false }) as AsyncIterable<Buffer>) {
        length += chunk.length;
        if (length > limit) throw tooLarge();
        chunks.push(chunk);
      }
      return Buffer.concat(chunks);
    } finally {
      await file.close();
    }
  } catch (error) {
    throw error instanceof FindgateError ? error : fileError("read", path, error);
  }
}

export async function readInputText(path: string, limit?: number): Promise<string> {
  return decodeText(await readInputFile(path, limit)).text;
}

/** Replaces a file whole or not at all, creating its folder. */
export async function writeOutputFile(path: string, contents: string | Uint8Array | Iterable<string>): Promise<void> {
  const partial = `${path}.${randomBytes(4).toString("hex")}.partial`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(partial, contents);
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw error instanceof FindgateError ? error : fileError("write", path, error);
  }
}
