import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { openCheckpoint } from "../../src/journal/checkpoint.js";
import { preAuthenticationEncoding, readPayload } from "../../src/journal/dsse.js";
import { sha256Hex } from "../../src/journal/hash.js";
import { Frontier, leafHash } from "../../src/journal/merkle.js";
import { makeVerifier, openNote, parseVerifierKey } from "../../src/journal/note.js";
import { checkConsistency, checkInclusion } from "../../src/journal/proofs.js";
import { Signer } from "../../src/journal/signer.js";
import { PUBLIC_DATA, testWithPublicData } from "../support/needs.js";

const read = (...path) => readFileSync(join(PUBLIC_DATA, "vectors", ...path), "utf8");
const hex = (base64) => Buffer.from(base64 ?? "", "base64").toString("hex");

function casesIn(folder) {
  const names = readdirSync(join(PUBLIC_DATA, "vectors", folder), { recursive: true });
  const cases = names.filter((name) => name.endsWith(".json"));
  expect(cases.length).toBeGreaterThan(90);
  return cases.map((name) => ({ name, ...JSON.parse(read(folder, name)) }));
}

testWithPublicData("RFC 6962 inclusion proofs", () => {
  for (const { name, leafIdx, leafHash: hash, treeSize, root, proof, wantErr } of casesIn("rfc6962/inclusion")) {
    const [leaf, head] = [
      { index: leafIdx, hash: hex(hash) },
      { size: treeSize, root: hex(root) },
    ];
    expect(checkInclusion(sha256Hex, leaf, head, (proof ?? []).map(hex)), name).toBe(!wantErr);
  }
});

testWithPublicData("RFC 6962 consistency proofs", () => {
  for (const { name, size1, size2, root1, root2, proof, wantErr } of casesIn("rfc6962/consistency")) {
    const [old, head] = [
      { size: size1, root: hex(root1) },
      { size: size2, root: hex(root2) },
    ];
    // One case accepts roots that are no SHA-256 hashes. findgate is stricter.
    const valid = !wantErr && old.root.length === 64;
    expect(checkConsistency(sha256Hex, old, head, (proof ?? []).map(hex)), name).toBe(valid);
  }
});

testWithPublicData("Tessera's checkpoints open, and have the roots of its leaves", () => {
  const verifier = parseVerifierKey(read("checkpoint/log.vkey"));
  const leaves = read("checkpoint/leaves.txt").trim().split("\n");
  const tree = new Frontier(sha256Hex);
  expect(leaves).toHaveLength(15);
  for (let size = 0; size <= leaves.length; size++) {
    if (size > 0) tree.append(leafHash(sha256Hex, Buffer.from(leaves[size - 1])));
    expect(openCheckpoint(read(`checkpoint/checkpoint.${size}`), verifier)).toMatchObject({ size, root: tree.root() });
  }
});

testWithPublicData("the signed-note example", () => {
  const verifier = parseVerifierKey(read("signed-note/example.vkey"));
  expect(openNote(read("signed-note/example.note"), verifier)).toBe("This is an example message.\n");
});

testWithPublicData("RFC 8032 signatures", () => {
  const vectors = JSON.parse(read("ed25519/rfc8032-ed25519.json"));
  expect(vectors.length).toBeGreaterThan(2);
  for (const vector of vectors) {
    const [publicKey, message, signature] = [vector.pub, vector.msg, vector.sig].map((part) =>
      Buffer.from(part, "hex"),
    );
    const pkcs8 = Buffer.from(`302e020100300506032b657004220420${vector.priv}`, "hex").toString("base64");
    const [begin, , end] = Signer.generate("k").toPem().split("\n");
    const signer = Signer.fromPem("k", [begin, pkcs8, end].join("\n"));
    expect(signer.verifier.text).toBe(makeVerifier("k", publicKey).text);
    expect(signer.sign(message)).toEqual(signature);
    expect(makeVerifier("k", publicKey).verify(message, signature)).toBe(true);
  }
});

testWithPublicData("the DSSE example's encoding", () => {
  const envelope = JSON.parse(read("dsse/envelope.json"));
  const encoded = preAuthenticationEncoding(envelope.payloadType, readPayload(envelope));
  expect(Buffer.from(encoded).toString()).toBe(read("dsse/pae.txt"));
});
