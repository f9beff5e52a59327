import { generateKeyPairSync } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { findSigner, keyPaths, readVerifierFile, writeKeyFiles } from "../../src/journal/keys.js";
import { Signer } from "../../src/journal/signer.js";
import { scratch } from "../support/scratch.js";

const signer = Signer.generate("findgate/acme");

afterEach(() => vi.unstubAllEnvs());

test("the private key is for its owner alone, and both files read back", async () => {
  const workspace = join(scratch(), "new é");
  await writeKeyFiles(workspace, "acme", signer);
  const paths = keyPaths(workspace, "acme");
  expect(statSync(paths.privateKey).mode & 0o777).toBe(0o600);
  expect(readFileSync(paths.publicKey, "utf8")).toMatch(/^findgate\/acme\+[0-9a-f]{8}\+\S{44}\n$/);
  expect((await findSigner(workspace, "acme")).verifier.text).toBe((await readVerifierFile(paths.publicKey)).text);
  expect(await findSigner(workspace, "other")).toBeUndefined();
});

test.each(["acme.key", "acme.pub"])("%s is never overwritten, and nothing is left beside it", async (name) => {
  const workspace = scratch({ [`keys/${name}`]: "precious" });
  await expect(writeKeyFiles(workspace, "acme", signer)).rejects.toMatchObject({ code: "key-exists" });
  expect(readdirSync(join(workspace, "keys"))).toEqual([name]);
  expect(readFileSync(join(workspace, "keys", name), "utf8")).toBe("precious");
});

test.each([
  ["CRLF and blank lines", (text) => `\r\n${text.replaceAll("\n", "\r\n")}\r\n`],
  ["a BOM", (text) => `\ufeff${text}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["indentation and no last newline", (text) => text.trim().replace(/^/gm, "  ")],
])("keys saved with %s are read", async (_, save) => {
  const workspace = scratch({ "keys/acme.key": save(signer.toPem()), "keys/acme.pub": save(signer.verifier.text) });
  expect((await findSigner(workspace, "acme")).verifier.text).toBe(signer.verifier.text);
  expect((await readVerifierFile(keyPaths(workspace, "acme").publicKey)).text).toBe(signer.verifier.text);
});

test.each(["\n", " ", "\\n"])("a key from the environment, its lines joined by %j, stays off the disk", async (end) => {
  vi.stubEnv("FINDGATE_PRIVATE_KEY", signer.toPem().replaceAll("\n", end));
  const workspace = scratch();
  await writeKeyFiles(workspace, "acme", await findSigner(workspace, "acme"));
  expect(readdirSync(join(workspace, "keys"))).toEqual(["acme.pub"]);
  expect((await readVerifierFile(keyPaths(workspace, "acme").publicKey)).text).toBe(signer.verifier.text);
});

test("an unusable key is refused by a message that names the file and quotes none of it", async () => {
  const other = generateKeyPairSync("x25519").privateKey.export({ format: "pem", type: "pkcs8" });
  const workspace = scratch({ "keys/acme.key": other });
  const path = keyPaths(workspace, "acme").privateKey;
  for (const reading of [findSigner(workspace, "acme"), readVerifierFile(path)].map((each) => each.catch((e) => e))) {
    const { code, message } = await reading;
    expect(code).toBe("invalid-key");
    expect(message).toContain(path);
    expect(message).not.toContain(other.split("\n")[1]);
  }
});

test("a signer shows only its public key", () => {
  expect(Object.keys(JSON.parse(JSON.stringify(signer)))).toEqual(["verifier"]);
  expect(inspect(signer, { depth: 9, showHidden: true })).not.toMatch(/PrivateKey/i);
});
