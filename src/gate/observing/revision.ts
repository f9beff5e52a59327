// The tree as it is now, beside the one that is pinned.
import { isDeepStrictEqual } from "node:util";
import { FindgateError } from "../../errors.js";
import { MIB } from "../../files.js";
import { MAX_LINE_BYTES } from "../../journal/entry.js";
import { type Manifest, pinTree } from "../../source/manifest.js";
import { type ThreatModelSpec, warningsAboutPaths } from "../../source/threat-model.js";
import { parseThreatModelSpec } from "../../source/threat-model-file.js";
import { TreeChanges } from "../../source/tree-changes.js";
import type { RepinObservation } from "../actions/source/pin-threat-model.js";
import { InvalidRequest } from "../errors.js";
import { redactValues } from "../secrets/redact.js";
import { movesOf, proveAgain } from "./carrying.js";
import { Pinned, signThreatModel, sourceRootOf } from "./pinned.js";
import type { Surroundings, World } from "./world.js";

interface Revision {
  readonly spec: ThreatModelSpec;
  readonly manifest: Manifest;
  readonly isPinned: boolean;
  readonly warnings: string[];
}

/** What a repin would pin. `threatModel` replaces the one in force. */
export async function currentRevision(
  { workspace }: Pick<Surroundings, "workspace">,
  { model: { manifest: pinned, ...inForce }, tree }: Pinned,
  threatModel: unknown,
): Promise<Revision> {
  const [spec = inForce] =
    threatModel === undefined ? [] : await redactValues([parseThreatModelSpec(threatModel, "threat_model")]);
  const { manifest, warnings } = await pinTree(tree.root, { workspace: workspace.root });
  if (manifest.files.length === 0 && pinned.files.length > 0) {
    throw new FindgateError(
      "input",
      "empty-tree",
      `${tree.root} holds no files. Check it out again, or name the tree with --source.`,
    );
  }
  // A commit that changes no file, such as one of the journal itself, makes no new tree.
  const isSameTree = isDeepStrictEqual(contentsOf(manifest), contentsOf(pinned));
  const isPinned = isSameTree && JSON.stringify(spec) === JSON.stringify(inForce);
  return { spec, manifest: isSameTree ? pinned : manifest, isPinned, warnings };
}

function contentsOf({ files, omitted = [] }: Manifest): unknown {
  return [files, omitted.filter(({ reason }) => reason !== "missing")];
}

export async function observeRevision(threatModel: unknown, world: World): Promise<RepinObservation> {
  const { gate, state } = world;
  const pinned = await world.pinned();
  const { root } = pinned.tree;
  const { spec, manifest, isPinned, warnings } = await currentRevision(gate, pinned, threatModel);
  const changes = new TreeChanges(pinned.model.manifest, manifest);
  const files = { added: changes.added.length, removed: changes.removed.length, edited: changes.edited.length };
  const seen = {
    source: sourceRootOf(gate.workspace, root),
    files,
    warnings: [...warnings, ...warningsAboutPaths(spec, manifest)],
  };
  if (isPinned) return { ...seen, repinning: null };

  const { stored, pin } = await signThreatModel(spec, manifest, gate.signer);
  const next = Pinned.open(stored, gate.signer.verifier, root);
  try {
    const moves = movesOf([...state.findings.values()], changes, next);
    const repinning = { pin, moves, reproofs: await proveAgain(moves, next, world) };
    if (Buffer.byteLength(JSON.stringify(repinning)) > MAX_LINE_BYTES - MIB) {
      throw new InvalidRequest(
        `${moves.length} findings are in changed files: too many for one entry. Pin the changes in steps.`,
      );
    }
    world.keepRedacted(stored);
    return { ...seen, repinning };
  } finally {
    await next.close();
  }
}
