// For each parser that findgate has of its own: whatever it is fed, it either refuses with a FindgateError, or yields
// exactly what was signed. The tests run these briefly, and scripts/fuzz.js for long.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { readStrictly } from "../../dist/audit/replay/form.js";
import { FindgateError } from "../../dist/errors.js";
import { Chain } from "../../dist/journal/chain.js";
import { checkJournal } from "../../dist/journal/check.js";
import { openCheckpoint, parseCheckpoint } from "../../dist/journal/checkpoint.js";
import { openEnvelope, signEnvelope } from "../../dist/journal/dsse.js";
import { sha256Hex } from "../../dist/journal/hash.js";
import { MerkleTree } from "../../dist/journal/merkle.js";
import { parseVerifierKey } from "../../dist/journal/note.js";
import { proveInclusion } from "../../dist/journal/proofs.js";
import { formatReceipt, openReceipt } from "../../dist/journal/receipt.js";
import { Signer } from "../../dist/journal/signer.js";
import { PendingCommit } from "../../dist/journal/transaction.js";
import { parseSarif } from "../../dist/sarif/parse.js";
import { readScan } from "../../dist/sarif/read.js";
import { draft, memoryReader } from "../journal/recorder.js";

/** The same on every run, so that a seed names its inputs. */
function fixedSigner() {
  const [begin, , end] = Signer.generate("any").toPem().split("\n");
  const pkcs8 = Buffer.from(`302e020100300506032b657004220420${sha256Hex("fuzz")}`, "hex");
  return Signer.fromPem("findgate/acme", [begin, pkcs8.toString("base64"), end].join("\n"));
}

const signer = fixedSigner();
const { verifier } = signer;
const chain = new Chain(new MerkleTree(sha256Hex));
const pending = new PendingCommit(chain, "2030-01-01T00:00:00.000Z");
const entries = [draft("a", { format: 1, key: verifier.text }), draft("é"), draft("c")].map((each) =>
  pending.append(each),
);
const { checkpoint } = pending.sign(signer);
const journal = Buffer.concat(pending.lines);
const line = pending.lines[1].subarray(0, -1);
const receipt = formatReceipt({ line, index: 1, proof: proveInclusion(chain.tree, 1, 3), checkpoint: checkpoint.note });
const envelope = signEnvelope(signer, "type", line);
const scans = ["eslint", "bandit"].map((tool) =>
  readFileSync(new URL(`../../examples/scans/${tool}.sarif`, import.meta.url)),
);

const TOKENS = ["\n", "\n\n", "\r", "\0", " ", "+", "=", "—", "\ufeff", '"', "\\", "{", "[", "-1", "1e999", "0"];
const ODD_VALUES = [undefined, null, -1, 2 ** 53, 0.5, "", "__proto__", "{0}", "%", "../..", "\ud800", [], [null], {}];
const position = fc.noBias(fc.nat());

/** `original` with a few ranges replaced by random bytes, telling tokens or other parts of itself. */
function mutatedBytes(original) {
  const bytes = Buffer.from(original);
  const replacement = fc.oneof(
    fc.uint8Array({ maxLength: 3 }),
    fc.constantFrom(...TOKENS).map((token) => Buffer.from(token)),
    fc.tuple(position, fc.nat(200)).map(([from, count]) => bytes.subarray(from % bytes.length).subarray(0, count)),
  );
  const edit = fc.tuple(position, fc.oneof(fc.nat(1), fc.nat(200)), replacement);
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) =>
    edits.reduce((current, [place, count, added]) => {
      const at = place % (current.length + 1);
      return Buffer.concat([current.subarray(0, at), added, current.subarray(at + count)]);
    }, bytes),
  );
}

function* slotsOf(value) {
  if (typeof value !== "object" || value === null) return;
  for (const key of Object.keys(value)) {
    yield [value, key];
    yield* slotsOf(value[key]);
  }
}

/** Mutated bytes, or still valid JSON with some values replaced. */
function mutatedJson(original, maxEdits = 3) {
  const edit = fc.tuple(position, fc.oneof(fc.constantFrom(...ODD_VALUES), fc.jsonValue({ maxDepth: 1 })));
  const revalued = fc.array(edit, { minLength: 1, maxLength: maxEdits }).map((edits) => {
    const value = JSON.parse(Buffer.from(original));
    const slots = [...slotsOf(value)];
    for (const [place, replacement] of edits) {
      const [parent, key] = slots[place % slots.length];
      parent[key] = replacement;
    }
    return Buffer.from(JSON.stringify(value));
  });
  return fc.oneof(mutatedBytes(original), revalued);
}

function refusesOr(input, check) {
  return fc.asyncProperty(input, async (bytes) => {
    try {
      await check(bytes);
    } catch (error) {
      if (!(error instanceof FindgateError)) throw error;
    }
  });
}

function parsedOrText(bytes) {
  try {
    return JSON.parse(bytes);
  } catch {
    return String(bytes);
  }
}

export const FUZZ_PROPERTIES = {
  entry: refusesOr(mutatedJson(line), (bytes) => assert.equal(readStrictly(bytes, entries[0]).seq, 1)),

  journal: refusesOr(fc.tuple(mutatedBytes(journal), fc.integer({ min: 1, max: 999 })), async ([bytes, chunk]) => {
    await checkJournal(memoryReader(bytes, checkpoint.note, chunk), { verifier, sha256: sha256Hex });
    assert.deepEqual(bytes, journal);
  }),

  note: refusesOr(mutatedBytes(checkpoint.note), (bytes) => {
    assert(Number.isSafeInteger(parseCheckpoint(String(bytes)).size));
    assert.deepEqual({ ...openCheckpoint(String(bytes), verifier), note: checkpoint.note }, checkpoint);
  }),

  "public key": refusesOr(mutatedBytes(verifier.text), (bytes) => {
    assert.equal(parseVerifierKey(String(bytes)).text, verifier.text);
  }),

  "private key": refusesOr(mutatedBytes(signer.toPem()), (bytes) => {
    const read = Signer.fromPem("any", String(bytes));
    assert(read.verifier.verify(line, read.sign(line)));
  }),

  proof: refusesOr(mutatedBytes(receipt), (bytes) => {
    assert.deepEqual(openReceipt(String(bytes), verifier, sha256Hex).entry, entries[1]);
  }),

  envelope: refusesOr(mutatedJson(JSON.stringify(envelope)), (bytes) => {
    assert.deepEqual(Buffer.from(openEnvelope(parsedOrText(bytes), verifier, "type")), line);
  }),

  SARIF: refusesOr(fc.oneof(...scans.map((scan) => mutatedJson(scan, 40))), (bytes) => {
    const log = parseSarif(bytes, "scan.sarif");
    const counts = (runs) => (runs ?? []).map(({ results }) => results?.length ?? 0);
    assert.deepEqual(counts(readScan(log).runs), counts(log.runs), "every result is accounted for");
  }),
};
