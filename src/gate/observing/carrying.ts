// Following findings into a new revision, and proving their rebuttals again there.
import { isDeepStrictEqual } from "node:util";
import type { Finding } from "../../engagement/finding.js";
import type { Witness } from "../../engagement/judgements.js";
import { type Move, moved, type Reproof } from "../../engagement/repinning.js";
import { isOnPinnedLines } from "../../engagement/scanner-result.js";
import { standingOf } from "../../engagement/standing.js";
import { type Carried, carry } from "../../source/carry.js";
import type { TreeChanges } from "../../source/tree-changes.js";
import { isInScope } from "../scans/scope.js";
import type { Pinned } from "./pinned.js";
import { attemptProof, describeObstacle, leadingWitnesses } from "./witnesses.js";
import type { World } from "./world.js";

const CHANGED_AS = { none: undefined, surroundings: "surroundings", statement: "edited", edited: "edited" } as const;

export function movesOf(findings: readonly Finding[], changes: TreeChanges, next: Pinned): Move[] {
  const items = findings.flatMap((finding) =>
    finding.location && !finding.lost
      ? [{ finding, place: finding.location, anchor: finding.anchor ?? undefined }]
      : [],
  );
  const fates = new Map(Array.from(carry(items, changes, next.tree), ([{ finding }, fate]) => [finding, fate]));

  return findings.flatMap((finding): Move[] => {
    const fate = fates.get(finding);
    const move = fate
      ? moveFor(finding, fate, next)
      : citesChangedCode(finding, changes)
        ? { changed: "file" as const }
        : undefined;
    const inScope = isInScope(next, move && "location" in move && move.location ? move.location : finding.location);
    if (!move && inScope === finding.inScope) return [];
    return [{ finding: finding.id, ...move, in_scope: inScope === finding.inScope ? undefined : inScope }];
  });
}

function moveFor(finding: Finding, fate: Carried, next: Pinned): Omit<Move, "finding"> {
  if (!("lost" in fate)) {
    return {
      location: isDeepStrictEqual(fate.place, finding.location) ? undefined : fate.place,
      anchor: fate.anchor === finding.anchor ? undefined : fate.anchor,
      changed: CHANGED_AS[fate.change],
    };
  }
  // A result that never stood on pinned lines has none to follow, and may well be about the new tree.
  const staysPut = finding.scanner && !isOnPinnedLines(finding.scanner.result.placement);
  return staysPut && next.tree.has(finding.location?.path ?? "") ? { changed: "file" } : { lost: fate.lost };
}

function citesChangedCode({ location, evidence }: Finding, changes: TreeChanges): boolean {
  return location === null && evidence.some((cited) => cited.type === "code" && !changes.isSame(cited.path));
}

export async function proveAgain(moves: readonly Move[], next: Pinned, world: World): Promise<Reproof[]> {
  const { state } = world;
  const moveOf = new Map(moves.map((move) => [move.finding, move]));
  const rebutted = [...state.findings.values()].filter((finding) => standingOf(state, finding, state.time).rebutted);
  const reproofs: Reproof[] = [];
  for (const finding of rebutted) {
    world.signal?.throwIfAborted();
    const rebuttal = { finding: finding.id, seq: finding.advocacy?.seq ?? 0 };
    const outcome = await attemptProof({ ...finding, ...moved(finding, moveOf.get(finding.id)) }, next);
    if (outcome.proven) {
      const { proof } = outcome;
      const witnesses = leadingWitnesses(proof).map(
        ({ why: _why, ...witness }): Witness => ({ ...witness, grade: "proven" }),
      );
      reproofs.push({ ...rebuttal, proof: await world.keep(proof), prover: proof.prover, witnesses });
    } else {
      reproofs.push({ ...rebuttal, obstacle: describeObstacle(outcome.obstacle) });
    }
  }
  return reproofs;
}
