import { mkdir, mkdtemp, rename, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { errnoOf } from "../errors.js";
import { fileError } from "../files.js";
import { gathered } from "./pieces.js";

export type WriteFile<Name> = (name: Name, pieces: Iterable<string>) => Promise<void>;

/**
 * Writes a set of files that belong together: none replaces an older one until all are whole.
 * That the folder can take them is known before `fill` runs, and if `fill` throws, the folder is left as it was.
 */
export async function writeTogether<Name extends string, T>(
  folder: string,
  names: readonly Name[],
  fill: (write: WriteFile<Name>) => Promise<T>,
): Promise<T> {
  const target = resolve(folder);
  const firstCreated = await blaming(folder, () => mkdir(target, { recursive: true }));
  const staging = await blaming(folder, () => mkdtemp(join(target, ".partial-")));
  try {
    for (const name of names) {
      const existing = await stat(join(target, name)).catch(() => undefined);
      if (existing?.isDirectory())
        throw fileError("write", join(folder, name), new Error("it is a folder. Move it away."));
    }
    const result = await fill((name, pieces) =>
      blaming(join(folder, name), () => writeFile(join(staging, name), gathered(pieces))),
    );
    for (const name of names) await blaming(join(folder, name), () => rename(join(staging, name), join(target, name)));
    return result;
  } finally {
    await rm(staging, { recursive: true, force: true });
    if (firstCreated) await removeIfEmpty(target, firstCreated);
  }
}

async function blaming<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw errnoOf(error) ? fileError("write", path, error) : error;
  }
}

/** Removes `folder` and its parents up to `top`, as far as they are empty. */
async function removeIfEmpty(folder: string, top: string): Promise<void> {
  for (let path = folder; path.length >= top.length; path = dirname(path)) await rmdir(path).catch(() => {});
}
