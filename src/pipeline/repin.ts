import type { RepinResult } from "../gate/actions/source/pin-threat-model.js";
import type { Actor } from "../gate/actor.js";
import type { Answer } from "../gate/answer.js";
import { locateTree } from "../gate/observing/pinned.js";
import { currentRevision } from "../gate/observing/revision.js";
import type { Surroundings } from "../gate/observing/world.js";
import type { ThreatModelSpec } from "../source/threat-model.js";

/** Pins the tree as it is now, and `threatModel` if given. With nothing to change, the gate is not asked: no answer. */
export async function repin(
  gate: Surroundings,
  operator: Actor,
  threatModel?: ThreatModelSpec,
): Promise<Answer<RepinResult> | undefined> {
  const pinned = await gate.pinned();
  const { isPinned } = await currentRevision(gate, pinned, threatModel);
  if (isPinned && pinned.tree.root === locateTree(gate.workspace, gate.state.source)) return undefined;
  return operator.pinThreatModel({ threat_model: threatModel && { ...threatModel } });
}
