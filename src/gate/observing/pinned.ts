// The signed threat model, and the tree that it pins.
import { existsSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import type { Pin, SourceRoot } from "../../engagement/state.js";
import { openEnvelope, signEnvelope } from "../../journal/dsse.js";
import { sha256Hex } from "../../journal/hash.js";
import type { Verifier } from "../../journal/note.js";
import type { Signer } from "../../journal/signer.js";
import type { Manifest } from "../../source/manifest.js";
import { pathWithin } from "../../source/place.js";
import { scopeOf, type ThreatModel, type ThreatModelSpec } from "../../source/threat-model.js";
import { PinnedTree } from "../../source/tree.js";
import type { Workspace } from "../../workspace.js";
import { redactValues } from "../secrets/redact.js";
import { Analyst } from "./analyst.js";

const THREAT_MODEL_TYPE = "application/vnd.findgate.threat-model+json";
const MAX_OMITTED_NAMED = 100;

export class Pinned {
  readonly model: ThreatModel;
  readonly tree: PinnedTree;
  readonly inScope: (path: string) => boolean;
  readonly analyst: Analyst;

  /** Checks the signature on a threat model's stored bytes. */
  static open(stored: Uint8Array, verifier: Verifier, root: string): Pinned {
    const payload = openEnvelope(parse(stored), verifier, THREAT_MODEL_TYPE);
    return new Pinned(parse(payload) as ThreatModel, root);
  }

  private constructor(model: ThreatModel, root: string) {
    this.model = model;
    this.tree = new PinnedTree(root, model.manifest);
    this.inScope = scopeOf(model);
    this.analyst = new Analyst(this.tree.root, model);
  }

  close(): Promise<void> {
    return this.analyst.close();
  }
}

function parse(bytes: Uint8Array): unknown {
  return JSON.parse(new TextDecoder().decode(bytes));
}

/** The bytes to keep as evidence, and their hashes. The same words about the same tree give the same bytes. */
export async function signThreatModel(
  spec: ThreatModelSpec,
  manifest: Manifest,
  signer: Signer,
): Promise<{ stored: Uint8Array; pin: Pin }> {
  const [redacted] = await redactValues([spec]);
  const payload = Buffer.from(JSON.stringify({ ...redacted, manifest }));
  const stored = Buffer.from(`${JSON.stringify(signEnvelope(signer, THREAT_MODEL_TYPE, payload))}\n`);
  return { stored, pin: pinOf(stored, manifest) };
}

/** What an entry records of a signed threat model. */
export function pinOf(stored: Uint8Array, manifest: Manifest): Pin {
  const { files, commit, omitted } = manifest;
  return {
    specifier_hash: sha256Hex(stored),
    tree: sha256Hex(JSON.stringify(manifest)),
    files: files.length,
    commit,
    omitted: omitted && {
      count: omitted.length,
      paths: omitted.slice(0, MAX_OMITTED_NAMED).map(({ path, reason }) => ({ path, reason })),
    },
  };
}

/** A tree that shares a checkout with its workspace moves with it, and needs no path of this machine. */
export function sourceRootOf(workspace: Workspace, tree: string): SourceRoot {
  const absolute = resolve(tree);
  const nested =
    pathWithin(workspace.root, absolute) !== undefined || pathWithin(absolute, workspace.root) !== undefined;
  return { relative: relative(workspace.root, absolute).replaceAll(sep, "/") || ".", ...(!nested && { absolute }) };
}

/** A wrong guess is harmless, because every file is checked against the manifest when it is read. */
export function locateTree(workspace: Workspace, source: SourceRoot): string {
  const beside = resolve(workspace.root, source.relative);
  return source.absolute === undefined || existsSync(beside) ? beside : source.absolute;
}
