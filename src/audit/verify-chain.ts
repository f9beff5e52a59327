import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Entry } from "../journal/entry.js";
import { JournalError } from "../journal/errors.js";
import { fastVerifier } from "../journal/fast-verifier.js";
import { FileStore } from "../journal/file-store.js";
import { sha256Hex } from "../journal/hash.js";
import { keyPaths, readVerifierFile } from "../journal/keys.js";
import { parseVerifierKey, type Verifier } from "../journal/note.js";
import { openReceipt } from "../journal/receipt.js";
import type { Reader } from "../journal/store.js";
import { decodeText } from "../text.js";
import { type Failed, failed, type JournalOptions, type Verification, verifyJournal } from "./verify-journal.js";
import { type Contents, openSeed, type SeedStatement } from "./verify-seed.js";

export interface KeyOption {
  /** The contents of keys/NAME.pub, which you got by a way that you trust. */
  readonly key: string | Uint8Array;
}

export interface VerifyOptions extends Pick<JournalOptions, "seed" | "since"> {
  /** Without it, the key is read from the workspace, where whoever can edit the journal could replace it too. */
  readonly key?: KeyOption["key"] | undefined;
  /** Told now and then how many entries have been checked. */
  readonly onProgress?: ((entries: number) => void) | undefined;
}

/** The public key that was used, and where it came from. Absent if there was none to use. */
export interface KeyUsed {
  readonly key?: string;
  readonly key_source?: "given" | "workspace";
}

export type ChainVerification = Verification & KeyUsed;

/**
 * Checks a journal's chain, Merkle root and signature, in constant memory and without write access.
 * `journal` is its folder, such as "journal/acme", or any store. Damage is a result, not an exception.
 */
export function verifyChain(journal: string | Reader, options: VerifyOptions = {}): Promise<ChainVerification> {
  const reader = typeof journal === "string" ? new FileStore(journal) : journal;
  const { key, seed, since, onProgress } = options;
  return withKey(reader, key, (verifier) =>
    verifyJournal(reader, { verifier, sha256: sha256Hex, seed, since, onProgress }),
  );
}

/** The statement in a seed. Rejects unless `key` signed it. */
export async function verifySeed(seed: Contents, options: KeyOption): Promise<SeedStatement> {
  return openSeed(seed, verifierOf(options?.key)).statement;
}

/** The entry in a receipt, and the checkpoint that covers it. Rejects unless `key` signed that. */
export async function verifyReceipt(
  receipt: string | Uint8Array,
  options: KeyOption,
): Promise<{ entry: Entry; checkpoint: string }> {
  const { entry, checkpoint } = openReceipt(textOf(receipt), verifierOf(options?.key), sha256Hex);
  return { entry, checkpoint: checkpoint.note };
}

/** Runs `verify` under the given key, else the workspace's, and says which it was. */
export async function withKey<Result extends object>(
  reader: Reader,
  key: VerifyOptions["key"],
  verify: (verifier: Verifier) => Promise<Result>,
): Promise<(Result | Failed) & KeyUsed> {
  let verifier: Verifier;
  try {
    verifier = key === undefined ? await workspaceVerifier(reader) : verifierOf(key);
  } catch (error) {
    return failed(error);
  }
  return { ...(await verify(verifier)), key: verifier.text, key_source: key === undefined ? "workspace" : "given" };
}

/** Never the key in entry 0: a journal that vouches for itself proves nothing. */
async function workspaceVerifier(reader: Reader): Promise<Verifier> {
  const folder = reader instanceof FileStore ? resolve(reader.folder) : undefined;
  const path = folder && keyPaths(resolve(folder, "../.."), basename(folder)).publicKey;
  if (path && existsSync(path)) return readVerifierFile(path);
  // If the journal is missing too, that is the news.
  await reader.head();
  const where = path ? `There is no public key at ${path}.` : "No public key was given.";
  throw new JournalError("key-missing", `${where} Give the engagement's NAME.pub as the key (--key).`);
}

function verifierOf(key: KeyOption["key"] | undefined): Verifier {
  if (typeof key !== "string" && !(key instanceof Uint8Array)) {
    throw new JournalError("key-missing", "No public key was given. Pass { key }, with the contents of keys/NAME.pub.");
  }
  return fastVerifier(parseVerifierKey(textOf(key)));
}

function textOf(contents: string | Uint8Array): string {
  return typeof contents === "string" ? contents : decodeText(contents).text;
}
