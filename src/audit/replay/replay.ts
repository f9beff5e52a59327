import { FileStore } from "../../journal/file-store.js";
import { sha256Hex } from "../../journal/hash.js";
import type { Verifier } from "../../journal/note.js";
import type { Store } from "../../journal/store.js";
import { type KeyUsed, type VerifyOptions, withKey } from "../verify-chain.js";
import { checkHistory, type Failed, failed, type Passed, passed } from "../verify-journal.js";
import { openSeed } from "../verify-seed.js";
import { HandoffCheck } from "./handoff.js";
import { Replayer, type ReplaySummary } from "./replayer.js";

export interface ReplayOptions extends VerifyOptions {
  /** A folder for each pinned tree. Quotes, proofs and taint chains are then checked against it. */
  readonly sources?: readonly string[] | undefined;
}

type Replayed = Passed & { readonly replay: ReplaySummary };

export type ReplayVerification = (Replayed | Failed) & KeyUsed;

/**
 * All that `verifyChain` checks, and then that every decision is what the pinned policies give on the facts that
 * the earlier entries yield. Given a seed, also that it is exactly what the journal yields.
 */
export function verifyReplay(journal: string | Store, options: ReplayOptions = {}): Promise<ReplayVerification> {
  const store = typeof journal === "string" ? new FileStore(journal) : journal;
  return withKey(store, options.key, (verifier) => replay(store, verifier, options).catch(failed));
}

async function replay(store: Store, verifier: Verifier, options: ReplayOptions): Promise<Replayed> {
  const { since, sources = [], onProgress } = options;
  const seed = options.seed === undefined ? undefined : openSeed(options.seed, verifier);
  const handoff = seed && new HandoffCheck(seed);
  const replayer = new Replayer(store, verifier, sources, (entry, state) => handoff?.watch(entry, state));
  const visit = (lines: readonly Uint8Array[]) => replayer.take(lines);
  try {
    const checkpoint = await checkHistory(store, { verifier, sha256: sha256Hex, since, visit, onProgress }, seed);
    handoff?.settle();
    return { ...passed(checkpoint), replay: replayer.settle() };
  } finally {
    await replayer.close();
  }
}
