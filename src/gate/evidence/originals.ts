// A fix proof must run a reproducer as it was written, but the journal holds it only redacted. So the original of one
// that lost a secret is kept beside the private key, and sealed with it, since that key may live elsewhere.
import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { writeOutputFile } from "../../files.js";
import { sha256Hex } from "../../journal/hash.js";
import type { Surroundings } from "../observing/world.js";

const CIPHER = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Ed25519 is deterministic, and this signature is never shown. No note or envelope can begin with its message. */
function sealingKey({ signer }: Surroundings): Buffer {
  return createHash("sha256")
    .update(signer.sign(Buffer.from("\0findgate: seal originals")))
    .digest();
}

function folderOf({ workspace, state }: Surroundings): string {
  return join(workspace.keys, `${state.name}.originals`);
}

/** Does nothing in a workspace that cannot be written to. A fix proof then asks for the original. */
export async function keepOriginal(gate: Surroundings, text: string): Promise<void> {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, sealingKey(gate), nonce);
  const sealed = Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
  try {
    await writeOutputFile(join(folderOf(gate), ".gitignore"), "*\n");
    await writeOutputFile(join(folderOf(gate), sha256Hex(text)), sealed);
  } catch {
    // The run itself is still worth recording.
  }
}

/** The text with this hash, if it was kept here and is whole. */
export async function findOriginal(gate: Surroundings, sha256: string): Promise<string | undefined> {
  try {
    const sealed = await readFile(join(folderOf(gate), sha256));
    const decipher = createDecipheriv(CIPHER, sealingKey(gate), sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    const text = Buffer.concat([
      decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)),
      decipher.final(),
    ]).toString();
    return sha256Hex(text) === sha256 ? text : undefined;
  } catch {
    return undefined;
  }
}
