import { createPublicKey, verify } from "node:crypto";
import type { Verifier } from "./note.js";

/**
 * The same verifier, with OpenSSL asked first: noble needs 80 ms for its first signature and 5 for each later one.
 * Under a key that noble has found sound, OpenSSL accepts only signatures that noble accepts, so no verdict changes.
 */
export function fastVerifier(verifier: Verifier): Verifier {
  const x = Buffer.from(verifier.publicKey).toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  return {
    ...verifier,
    verify: (message, signature) => verify(null, message, key, signature) || verifier.verify(message, signature),
  };
}
