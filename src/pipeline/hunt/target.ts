// Which engagement a hunt belongs to, and whether the folder that it was pointed at is that engagement's tree.
import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, resolve } from "node:path";
import type { Gate } from "../../gate/gate.js";
import { initEngagement } from "../../gate/init.js";
import { locateTree, signThreatModel } from "../../gate/observing/pinned.js";
import { openGate } from "../../gate/open.js";
import { pinTree } from "../../source/manifest.js";
import { pathWithin } from "../../source/place.js";
import { readThreatModelFile } from "../../source/threat-model-file.js";
import { plural } from "../../text.js";
import { Workspace } from "../../workspace.js";
import { PipelineError } from "../errors.js";
import { firstFew } from "../words.js";
import type { HuntOptions } from "./api.js";

export interface Target {
  readonly gate: Gate;
  /** Files that are in the folder now, and were not pinned. */
  readonly unpinned: readonly string[];
}

/** Opens the engagement, as the operator's `init` would if there is none. The caller closes the gate. */
export async function openTarget(options: HuntOptions): Promise<Target> {
  const workspace = new Workspace(options.workspace);
  const known = workspace.engagements();
  const name = options.name ?? (known.length > 0 ? workspace.choose() : nameAfter(options.source));
  if (!known.includes(name)) {
    if (existsSync(workspace.policies) && pathWithin(resolve(options.source), workspace.root) !== undefined) {
      options.onWarning?.("policies/ lies in the audited tree. Unless you trust it, use another --workspace.");
    }
    await initEngagement({ ...options, name });
    return { gate: await openGate({ ...options, name }), unpinned: [] };
  }

  const gate = await openGate({ ...options, name });
  try {
    return { gate, unpinned: await compareWithPinned(gate, options) };
  } catch (error) {
    await gate.close();
    throw error;
  }
}

function nameAfter(folder: string): string {
  const words = basename(resolve(folder)).match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}._]*/gu) ?? ["audit"];
  return [...words.join("-")].slice(0, 64).join("");
}

/** A tree is known by its bytes, so a checkout that has moved is still the pinned one. */
async function compareWithPinned({ casebook }: Gate, { source, threatModel }: HuntOptions): Promise<string[]> {
  const { workspace, state } = casebook;
  const { model, tree } = await casebook.pinned();
  const { manifest } = await pinTree(source, { workspace: workspace.root });
  const present = new Map(manifest.files.map(({ path, sha256 }) => [path, sha256]));
  const changed = model.manifest.files.filter(({ path, sha256 }) => present.get(path) !== sha256);
  const unpinned = [...present.keys()].filter((path) => !tree.has(path));

  const home = locateTree(workspace, state.source);
  const isElsewhere = (await realpath(home).catch(() => home)) !== (await realpath(source));
  if (isElsewhere && changed.length + unpinned.length > 0) {
    throw new PipelineError(
      "other-tree",
      `${source} is not the tree of the engagement ${state.name}, which is ${home}. To audit it, name a new engagement with --engagement.`,
    );
  }
  if (changed.length > 0) {
    const files = `${plural(changed.length, "file")} changed since ${state.name} pinned the tree`;
    throw new PipelineError(
      "tree-changed",
      `${files}: ${firstFew(changed.map(({ path }) => path))}. Run \`findgate repin\` to audit the tree as it is now.`,
    );
  }
  if (threatModel !== undefined) {
    const { pin } = await signThreatModel(await readThreatModelFile(threatModel), model.manifest, casebook.signer);
    if (pin.specifier_hash !== state.specifierHash) {
      throw new PipelineError(
        "other-threat-model",
        `${threatModel} is not the threat model that ${state.name} signed. Pin it with \`findgate repin --threat-model\`, or leave the option out.`,
      );
    }
  }
  return unpinned;
}
