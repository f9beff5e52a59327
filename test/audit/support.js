import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openGate } from "../../src/gate/open.js";
import { signCheckpoint } from "../../src/journal/checkpoint.js";
import { signEnvelope } from "../../src/journal/dsse.js";
import { sha256Hex } from "../../src/journal/hash.js";
import { findSigner } from "../../src/journal/keys.js";
import { Frontier, leafHash } from "../../src/journal/merkle.js";
import { readEntries } from "../support/engagement.js";
import { scratch, writeFiles } from "../support/scratch.js";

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

function filesUnder(root) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => statSync(join(root, path)).isFile());
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path))]));
}

/** Runs `build` once, and from then on gives each test a copy of the engagement and tree that it made. */
export function copiesOf(build) {
  let built;
  return async () => {
    if (!built) {
      const { workspace, source, key } = await build();
      built = { key, workspace: filesUnder(workspace), source: filesUnder(source) };
    }
    const [workspace, source] = [scratch(built.workspace), scratch(built.source)];
    const open = async () => {
      const gate = await openGate({ workspace, source });
      onTestFinished(() => gate.close());
      return gate;
    };
    return { workspace, source, key: built.key, journal: join(workspace, "journal/acme"), open };
  };
}
