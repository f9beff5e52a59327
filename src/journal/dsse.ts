// Dead Simple Signing Envelope, version 1.
import { isRecord } from "../record.js";
import { concat, fromBase64, toBase64, toUtf8 } from "./bytes.js";
import { JournalError } from "./errors.js";
import type { Signing, Verifier } from "./note.js";

export interface Envelope {
  readonly payloadType: string;
  readonly payload: string;
  readonly signatures: readonly { readonly keyid: string; readonly sig: string }[];
}

const MAX_SIGNATURES = 16;

/** PAE(type, body) = "DSSEv1" SP LEN(type) SP type SP LEN(body) SP body */
export function preAuthenticationEncoding(payloadType: string, payload: Uint8Array): Uint8Array {
  return concat([preAuthenticationHeader(payloadType, payload.length), payload]);
}

/** All of the encoding that comes before the body. */
export function preAuthenticationHeader(payloadType: string, length: number): Uint8Array {
  return toUtf8(`DSSEv1 ${toUtf8(payloadType).length} ${payloadType} ${length} `);
}

export function signEncoding(signer: Signing, encoding: Uint8Array): Envelope["signatures"] {
  const { name, id } = signer.verifier;
  return [{ keyid: `${name}+${id}`, sig: toBase64(signer.sign(encoding)) }];
}

export function signEnvelope(signer: Signing, payloadType: string, payload: Uint8Array): Envelope {
  const signatures = signEncoding(signer, preAuthenticationEncoding(payloadType, payload));
  return { payloadType, payload: toBase64(payload), signatures };
}

/** The payload, if `verifier` signed it as `payloadType`. */
export function openEnvelope(envelope: unknown, verifier: Verifier, payloadType: string): Uint8Array {
  const payload = readPayload(envelope);
  const { payloadType: foundType, signatures } = fieldsOf(envelope);
  if (foundType !== payloadType) throw malformed(`its payloadType is not ${payloadType}`);
  if (!Array.isArray(signatures) || signatures.length === 0 || signatures.length > MAX_SIGNATURES) {
    throw malformed(`it does not have from 1 to ${MAX_SIGNATURES} signatures`);
  }
  const message = preAuthenticationEncoding(payloadType, payload);
  // A keyid is an unauthenticated hint, so every signature is tried.
  const candidates = signatures.map((signature: unknown) => decode(fieldsOf(signature).sig, "signature"));
  if (candidates.some((signature) => verifier.verify(message, signature))) return payload;
  throw new JournalError(
    "bad-signature",
    `The envelope has no valid signature by ${verifier.name}+${verifier.id}. Either it was changed after signing, or this is the wrong key.`,
  );
}

/** The payload, unverified. */
export function readPayload(envelope: unknown): Uint8Array {
  return decode(fieldsOf(envelope).payload, "payload");
}

function fieldsOf(value: unknown): Record<string, unknown> {
  if (!isRecord(value)) throw malformed("it is not made of JSON objects");
  return value;
}

/** DSSE allows the URL-safe alphabet too. */
function decode(field: unknown, what: string): Uint8Array {
  const bytes = typeof field === "string" && fromBase64(field.replaceAll("-", "+").replaceAll("_", "/"));
  if (!bytes) throw malformed(`its ${what} is missing or not base64`);
  return bytes;
}

function malformed(problem: string): JournalError {
  return new JournalError("envelope-malformed", `This is not the expected DSSE envelope: ${problem}. Check the file.`);
}
