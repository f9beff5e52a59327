import { createHash, createPrivateKey } from "node:crypto";

const PKCS8_ED25519_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** The key of the fixtures that tests write to. Anyone can derive it, so it protects nothing. */
export const FIXTURE_KEY = createPrivateKey({
  key: Buffer.concat([PKCS8_ED25519_PREFIX, createHash("sha256").update("findgate fixtures").digest()]),
  format: "der",
  type: "pkcs8",
}).export({ format: "pem", type: "pkcs8" });
