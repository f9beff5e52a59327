import { signCheckpoint } from "../../src/journal/checkpoint.js";
import { signEnvelope } from "../../src/journal/dsse.js";
import { sha256Hex } from "../../src/journal/hash.js";
import { findSigner } from "../../src/journal/keys.js";
import { Frontier, leafHash } from "../../src/journal/merkle.js";
import { readEntries } from "../support/engagement.js";
import { writeFiles } from "../support/scratch.js";

export const SEED_PAYLOAD_TYPE = "application/vnd.in-toto+json";

export function signSeed(signer, statement) {
  return signEnvelope(signer, SEED_PAYLOAD_TYPE, Buffer.from(JSON.stringify(statement)));
}

/** The least that is a seed's statement. */
export function statementFor(checkpoint) {
  return {
    _type: "https://in-toto.io/Statement/v1",
    subject: [],
    predicateType: "urn:findgate:engagement-seed:v1",
    predicate: { engagement: "acme", specifier_hash: "", checkpoint, findings: [], withheld: [] },
  };
}

/**
 * What the key's holder can do: `change` edits the parsed entries in place, `respell` edits the text of each line,
 * and the result is chained and signed afresh.
 */
export async function forge({ workspace, journal }, change, respell = (line) => line) {
  const entries = readEntries(journal);
  change(entries);
  const tree = new Frontier(sha256Hex);
  let prev = "0".repeat(64);
  const lines = entries.map((entry, seq) => {
    const line = respell(JSON.stringify({ ...entry, seq, prev }), seq);
    prev = leafHash(sha256Hex, Buffer.from(line));
    tree.append(prev);
    return `${line}\n`;
  });
  const { note } = signCheckpoint(await findSigner(workspace, "acme"), { size: tree.size, root: tree.root() });
  writeFiles(journal, { "audit.jsonl": lines.join(""), checkpoint: note });
}

/** Stores evidence behind the gate's back, and returns its hash. */
export function plant(journal, contents) {
  const hash = sha256Hex(contents);
  writeFiles(journal, { [`evidence/${hash}`]: contents });
  return hash;
}
