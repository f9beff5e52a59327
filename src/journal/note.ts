// Signed notes and verifier keys, as in c2sp.org/signed-note, with Ed25519 only.
import * as ed25519 from "@noble/ed25519";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { concat, fromBase64, fromHex, toBase64, toHex, toUtf8 } from "./bytes.js";
import { JournalError } from "./errors.js";

ed25519.hashes.sha512 = sha512;

export interface Verifier {
  readonly name: string;
  /** Eight hex digits that tell keys of one name apart. Not a fingerprint: compare `text`. */
  readonly id: string;
  readonly publicKey: Uint8Array;
  /** The one-line form, NAME+ID+KEY. */
  readonly text: string;
  verify(message: Uint8Array, signature: Uint8Array): boolean;
}

/** What notes and envelopes need of a private key. */
export interface Signing {
  readonly verifier: Verifier;
  sign(message: Uint8Array): Uint8Array;
}

const ED25519_TYPE = 0x01;
const ID_BYTES = 4;
const SIGNATURE_BYTES = 64;
const MAX_SIGNATURES = 100;
const KEY_NAME = /^[^\s\p{Cc}\p{Cs}+]+$/u;

export function makeVerifier(name: string, publicKey: Uint8Array): Verifier {
  if (!KEY_NAME.test(name)) throw invalidKey("its name is empty, or holds a space, a plus or a control character");
  if (!isSoundPoint(publicKey)) throw invalidKey("it is no Ed25519 point, or one that anybody can sign for");
  const material = concat([Uint8Array.of(ED25519_TYPE), publicKey]);
  const id = toHex(sha256(concat([toUtf8(`${name}\n`), material])).subarray(0, ID_BYTES));
  return {
    name,
    id,
    publicKey,
    text: `${name}+${id}+${toBase64(material)}`,
    verify: (message, signature) =>
      signature.length === SIGNATURE_BYTES && ed25519.verify(signature, message, publicKey, { zip215: false }),
  };
}

/** White space around the line, and a byte order mark, are ignored. */
export function parseVerifierKey(text: string): Verifier {
  if (text.includes("PRIVATE KEY")) throw invalidKey("it is a private key, which must stay secret");
  const [, name, id, encoded] = /^([^+]*)\+([0-9a-f]{8})\+(\S+)$/.exec(text.trim()) ?? [];
  const material = encoded === undefined ? undefined : fromBase64(encoded);
  if (name === undefined || !material) throw invalidKey("it is not one line of the form NAME+ID+BASE64");
  if (material.length !== 33 || material[0] !== ED25519_TYPE) throw invalidKey("it is not an Ed25519 key");
  const verifier = makeVerifier(name, material.subarray(1));
  if (verifier.id !== id) throw invalidKey("its id does not match its name and key, so it was changed or miscopied");
  return verifier;
}

function isSoundPoint(publicKey: Uint8Array): boolean {
  try {
    return !ed25519.Point.fromBytes(publicKey, false).isSmallOrder();
  } catch {
    return false;
  }
}

function invalidKey(problem: string): JournalError {
  return new JournalError("invalid-key", `The public key is unusable: ${problem}. Use the contents of keys/NAME.pub.`);
}

/** `text` ends with a newline. */
export function signNote(signer: Signing, text: string): string {
  const { name, id } = signer.verifier;
  return `${text}\n— ${name} ${toBase64(concat([fromHex(id), signer.sign(toUtf8(text))]))}\n`;
}

interface NoteSignature {
  readonly name: string;
  readonly id: string;
  readonly signature: Uint8Array;
}

/** Splits a note at its last blank line. Nothing is verified. */
export function parseNote(note: string): { text: string; signatures: NoteSignature[] } {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: the specification forbids exactly these.
  if (/[\x00-\x09\x0b-\x1f]/.test(note) || !note.isWellFormed()) throw malformedNote("it holds a control character");
  const split = note.lastIndexOf("\n\n");
  if (split === -1 || !note.endsWith("\n")) throw malformedNote("it does not end with a blank line and a signature");
  const lines = note.slice(split + 2, -1).split("\n");
  if (lines.length > MAX_SIGNATURES) throw malformedNote(`it has more than ${MAX_SIGNATURES} signatures`);
  return { text: note.slice(0, split + 1), signatures: lines.map(parseSignature) };
}

function parseSignature(line: string): NoteSignature {
  const [, name = "", encoded = ""] = /^— (\S+) (\S+)$/.exec(line) ?? [];
  const bytes = fromBase64(encoded);
  if (!KEY_NAME.test(name) || !bytes || bytes.length <= ID_BYTES) throw malformedNote("a signature line is garbled");
  return { name, id: toHex(bytes.subarray(0, ID_BYTES)), signature: bytes.subarray(ID_BYTES) };
}

/** The note's text, if `verifier` signed it. Signatures by other keys, such as witnesses, are ignored. */
export function openNote(note: string, verifier: Verifier): string {
  const { text, signatures } = parseNote(note);
  const key = `${verifier.name}+${verifier.id}`;
  const own = signatures.filter(({ name, id }) => name === verifier.name && id === verifier.id);
  if (own.length === 0) {
    const signers = signatures.map(({ name, id }) => `${name}+${id}`).join(", ");
    throw new JournalError(
      "unknown-signer",
      `The checkpoint is signed by ${signers}, not by ${key}. Either this is the wrong key, or the checkpoint was replaced.`,
    );
  }
  if (!own.every(({ signature }) => verifier.verify(toUtf8(text), signature))) {
    throw new JournalError(
      "bad-signature",
      `The checkpoint was changed after ${key} signed it. Restore it from a copy.`,
    );
  }
  return text;
}

export function malformedNote(problem: string): JournalError {
  return new JournalError("checkpoint-malformed", `The checkpoint is malformed: ${problem}. Restore it from a copy.`);
}
