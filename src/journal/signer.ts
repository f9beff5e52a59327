import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, sign } from "node:crypto";
import { JournalError } from "./errors.js";
import { fastVerifier } from "./fast-verifier.js";
import { makeVerifier, type Signing, type Verifier } from "./note.js";

/** An Ed25519 private key. It never shows in logs or JSON. */
export class Signer implements Signing {
  readonly verifier: Verifier;
  readonly #privateKey: KeyObject;

  private constructor(keyName: string, privateKey: KeyObject) {
    // The last 32 bytes of an Ed25519 SubjectPublicKeyInfo are the key (RFC 8410).
    const publicKey = createPublicKey(privateKey).export({ format: "der", type: "spki" }).subarray(-32);
    this.verifier = fastVerifier(makeVerifier(keyName, new Uint8Array(publicKey)));
    this.#privateKey = privateKey;
  }

  static generate(keyName: string): Signer {
    return new Signer(keyName, generateKeyPairSync("ed25519").privateKey);
  }

  /** Reads PKCS#8 PEM, also after an editor or a CI secret has indented it, joined its lines or escaped them. */
  static fromPem(keyName: string, pem: string, source = "The private key"): Signer {
    const body = /-----BEGIN PRIVATE KEY-----([^-]+)-----END PRIVATE KEY-----/.exec(pem)?.[1] ?? "";
    const privateKey = importPkcs8(Buffer.from(body.replace(/\\[rn]|\s/g, ""), "base64"));
    if (privateKey?.asymmetricKeyType !== "ed25519") {
      throw new JournalError(
        "invalid-key",
        `${source} is not an unencrypted Ed25519 key in PKCS#8 PEM. Use the whole of the .key file that init wrote.`,
      );
    }
    return new Signer(keyName, privateKey);
  }

  toPem(): string {
    return this.#privateKey.export({ format: "pem", type: "pkcs8" }).toString();
  }

  sign(message: Uint8Array): Uint8Array {
    return sign(null, message, this.#privateKey);
  }
}

function importPkcs8(der: Buffer): KeyObject | undefined {
  try {
    return createPrivateKey({ key: der, format: "der", type: "pkcs8" });
  } catch {
    return undefined;
  }
}
