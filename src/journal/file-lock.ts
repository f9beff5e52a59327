// The kernel's lock on an open file. It needs no lock file, tells two descriptors in one process apart, is never taken
// from a holder that is merely slow, and ends with the holder however that dies.
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { JournalError } from "./errors.js";

interface Locks {
  tryLock(fd: number, offset: number, length: number, options: { shared: boolean }): boolean;
  unlock(fd: number, offset: number, length: number): void;
}

type Mode = "shared" | "exclusive";
type Range = readonly [offset: number, length: number];

// Windows keeps readers out of a locked range, so both lie far past any data. macOS locks whole files only.
const HAS_RANGES = process.platform !== "darwin";
const ROOM: Range = HAS_RANGES ? [2 ** 52, 1] : [0, 0];
// Whoever waits for the room stands in the doorway, so that a busy writer cannot walk straight back in.
const DOORWAY: Range = [2 ** 52 + 2, 1];

const PATIENCE_SECONDS = 300;

let loaded: Locks | undefined;

function locks(): Locks {
  loaded ??= createRequire(import.meta.url)("fs-native-extensions") as Locks;
  return loaded;
}

/** Waits for the lock. Closing `fd` releases it. */
export async function lock(fd: number, mode: Mode, path: string): Promise<void> {
  try {
    await waitForLock(fd, mode, path);
  } catch (error) {
    // Where there are no locks, as on some shares and platforms, a reader risks a false alarm but never a false pass.
    if (mode === "exclusive" || error instanceof JournalError) throw error;
  }
}

async function waitForLock(fd: number, mode: Mode, path: string): Promise<void> {
  const started = performance.now();
  // It polls, because a blocking wait would occupy one of the four threads that the holder needs for its syncs.
  const enter = async (range: Range): Promise<void> => {
    while (!locks().tryLock(fd, ...range, { shared: mode === "shared" })) {
      const waited = performance.now() - started;
      if (waited > PATIENCE_SECONDS * 1000) {
        const message = `${path} has been locked for ${PATIENCE_SECONDS} seconds. Resume or end the process that holds it.`;
        throw new JournalError("lock-timeout", message);
      }
      await sleep(Math.min(1 + waited / 20, 50));
    }
  };
  if (!HAS_RANGES) return enter(ROOM);
  await enter(DOORWAY);
  try {
    await enter(ROOM);
  } finally {
    locks().unlock(fd, ...DOORWAY);
  }
}
