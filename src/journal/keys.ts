import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { errnoOf } from "../errors.js";
import { fileError, MIB, readInputText } from "../files.js";
import { createFile, makeFolder, syncFolder } from "./durable.js";
import { JournalError } from "./errors.js";
import { fastVerifier } from "./fast-verifier.js";
import { parseVerifierKey, type Verifier } from "./note.js";
import { Signer } from "./signer.js";

/** Holds the PEM text of the private key, in place of keys/NAME.key. */
export const PRIVATE_KEY_VARIABLE = "FINDGATE_PRIVATE_KEY";

export function keyNameOf(engagement: string): string {
  return `findgate/${engagement}`;
}

export function keyPaths(workspace: string, engagement: string): { privateKey: string; publicKey: string } {
  const stem = join(workspace, "keys", engagement);
  return { privateKey: `${stem}.key`, publicKey: `${stem}.pub` };
}

export async function readVerifierFile(path: string): Promise<Verifier> {
  const text = await readInputText(path, MIB);
  try {
    return fastVerifier(parseVerifierKey(text));
  } catch (cause) {
    if (!(cause instanceof JournalError)) throw cause;
    throw new JournalError(cause.code, `${path}: ${cause.message}`, { cause });
  }
}

/** The private key in the environment, if there is one. */
export function suppliedSigner(keyName: string): Signer | undefined {
  const pem = process.env[PRIVATE_KEY_VARIABLE];
  return pem ? Signer.fromPem(keyName, pem, PRIVATE_KEY_VARIABLE) : undefined;
}

/** The private key from the environment, else from its file, else nothing. */
export async function findSigner(workspace: string, engagement: string): Promise<Signer | undefined> {
  const supplied = suppliedSigner(keyNameOf(engagement));
  if (supplied) return supplied;
  const path = keyPaths(workspace, engagement).privateKey;
  return existsSync(path) ? Signer.fromPem(keyNameOf(engagement), await readInputText(path, MIB), path) : undefined;
}

/** Writes both key files durably, or neither. A key that the environment supplied stays off the disk. */
export async function writeKeyFiles(workspace: string, engagement: string, signer: Signer): Promise<void> {
  const { privateKey, publicKey } = keyPaths(workspace, engagement);
  const files = [{ path: publicKey, text: `${signer.verifier.text}\n`, mode: 0o644 }];
  const isSupplied = suppliedSigner(signer.verifier.name)?.verifier.text === signer.verifier.text;
  if (!isSupplied) files.unshift({ path: privateKey, text: signer.toPem(), mode: 0o600 });
  const folder = join(workspace, "keys");
  try {
    makeFolder(folder);
  } catch (cause) {
    throw fileError("write", folder, cause);
  }
  const written: string[] = [];
  for (const { path, text, mode } of files) {
    try {
      await createFile(path, [Buffer.from(text)], mode);
      written.push(path);
      syncFolder(folder);
    } catch (cause) {
      for (const own of written) rmSync(own, { force: true });
      if (errnoOf(cause) !== "EEXIST") throw fileError("write", path, cause);
      throw new JournalError("key-exists", `${path} exists, and a key is never overwritten. Choose another name.`);
    }
  }
}
