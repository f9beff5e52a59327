import { createHash, verify } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fromBase64, toBase64 } from "../../src/journal/bytes.js";
import { openCheckpoint, signCheckpoint } from "../../src/journal/checkpoint.js";
import { openEnvelope, signEnvelope } from "../../src/journal/dsse.js";
import { sha256Hex } from "../../src/journal/hash.js";
import { openNote, parseVerifierKey, signNote } from "../../src/journal/note.js";
import { Signer } from "../../src/journal/signer.js";

const signer = Signer.generate("findgate/acme");
const stranger = Signer.generate("findgate/acme");
const noble = parseVerifierKey(signer.verifier.text);
const ROOT = toBase64(new Uint8Array(32));
const failure = (code) => expect.objectContaining({ code });

function verifierKey(name, publicKey) {
  const material = Buffer.concat([Buffer.of(1), publicKey]);
  const id = createHash("sha256").update(`${name}\n`).update(material).digest("hex").slice(0, 8);
  return `${name}+${id}+${material.toString("base64")}`;
}

test("base64 goes there and back, and has one spelling", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 30_000, size: "max" }), (bytes) => {
      expect(toBase64(bytes)).toBe(Buffer.from(bytes).toString("base64"));
      expect(Buffer.compare(fromBase64(toBase64(bytes)), bytes)).toBe(0);
    }),
    { numRuns: 20 },
  );
  expect(["QQ", "QR==", "Q Q==", "QQ==\n", "QQ===", "-_-_", "é"].filter(fromBase64)).toEqual([]);
});

test("a verifier key splits at its first two pluses only", () => {
  let text;
  do text = Signer.generate("a").verifier.text;
  while (text.split("+").length < 4);
  expect(parseVerifierKey(`\ufeff ${text}\r\n\r\n`).text).toBe(text);
});

test.each([
  ["nothing", () => "", /not one line/],
  ["two keys", () => `${noble.text}\n${noble.text}`, /not one line/],
  ["a renamed key", () => noble.text.replace("acme", "acne"), /id does not match/],
  ["a private key", () => signer.toPem(), /private key/],
  ["a short key", () => verifierKey("a", Buffer.alloc(31, 9)), /not an Ed25519/],
  ["the identity point", () => verifierKey("a", Buffer.from("01".padEnd(64, "0"), "hex")), /anybody can sign/],
  ["a point of order 4", () => verifierKey("a", Buffer.alloc(32)), /anybody can sign/],
  [
    "a point spelled with y above p",
    () => verifierKey("a", Buffer.from(`f0${"ff".repeat(30)}7f`, "hex")),
    /no Ed25519/,
  ],
])("%s is refused as a verifier key", (_, text, message) => {
  expect(() => parseVerifierKey(text())).toThrow(message);
});

test("OpenSSL's fast path and noble agree, on good signatures and on spoiled ones", () => {
  const order = 2n ** 252n + 27742317777372353535851937790883648493n;
  const littleEndian = (bytes) => BigInt(`0x${Buffer.from(bytes).reverse().toString("hex")}`);
  fc.assert(
    fc.property(fc.uint8Array(), fc.nat(511), (message, bit) => {
      const signature = Buffer.from(signer.sign(message));
      const flipped = Buffer.from(signature);
      flipped[bit >> 3] ^= 1 << (bit & 7);
      const sPlusOrder = Buffer.from(
        (littleEndian(signature.subarray(32)) + order).toString(16).padStart(64, "0"),
        "hex",
      );
      const malleated = Buffer.concat([signature.subarray(0, 32), sPlusOrder.reverse()]);
      const candidates = [signature, flipped, malleated, signature.subarray(1)];
      for (const verifier of [noble, signer.verifier]) {
        expect(candidates.map((each) => verifier.verify(message, each))).toEqual([true, false, false, false]);
      }
    }),
    { numRuns: 15 },
  );
});

test("a note may hold blank lines, and carry other keys' signatures", () => {
  const text = "one\n\ntwo\n";
  const cosignature = signNote(stranger, text).slice(text.length + 1);
  expect(openNote(signNote(signer, text) + cosignature, noble)).toBe(text);
  expect(() => openNote(signNote(stranger, text), noble)).toThrow(failure("unknown-signer"));
});

test("one bad signature by the known key spoils a note that also has a good one", () => {
  const note = signNote(signer, "one\n") + signNote(signer, "two\n").slice("two\n\n".length);
  expect(() => openNote(note, noble)).toThrow(failure("bad-signature"));
});

test("a checkpoint goes there and back", () => {
  const checkpoint = signCheckpoint(signer, { size: 7, root: sha256Hex("root") });
  expect(openCheckpoint(checkpoint.note, noble)).toEqual(checkpoint);
});

test.each([
  `findgate/other\n1\n${ROOT}\n`,
  `findgate/acme\n01\n${ROOT}\n`,
  `findgate/acme\n-1\n${ROOT}\n`,
  `findgate/acme\n9007199254740993\n${ROOT}\n`,
  `findgate/acme\n1\n${ROOT.slice(4)}\n`,
  `findgate/acme\n1\n${ROOT}\n\nextension\n`,
  "findgate/acme\n1\n",
])("%j is no checkpoint, even when signed", (text) => {
  expect(() => openCheckpoint(signNote(signer, text), noble)).toThrow(failure("checkpoint-malformed"));
});

test("an envelope is bound to its payload, its type and its key", () => {
  const payload = Uint8Array.of(0xfb, 0xff, 0xfe);
  const envelope = signEnvelope(signer, "type/é", payload);
  const open = (changes, type = "type/é") => openEnvelope({ ...envelope, ...changes }, noble, type);
  const [foreign] = signEnvelope(stranger, "type/é", payload).signatures;
  const signed = Buffer.concat([Buffer.from("DSSEv1 7 type/é 3 "), payload]);
  expect(verify(null, signed, signer.toPem(), Buffer.from(envelope.signatures[0].sig, "base64"))).toBe(true);
  expect(open({ payload: "-__-" })).toEqual(payload);
  expect(open({ signatures: [foreign, ...envelope.signatures] })).toEqual(payload);
  expect(() => open({ signatures: [foreign] })).toThrow(failure("bad-signature"));
  expect(() => open({ payload: "AAAA" })).toThrow(failure("bad-signature"));
  expect(() => open({ payloadType: "other" }, "other")).toThrow(failure("bad-signature"));
  expect(() => open({}, "other")).toThrow(failure("envelope-malformed"));
  expect(() => open({ signatures: [] })).toThrow(failure("envelope-malformed"));
});
