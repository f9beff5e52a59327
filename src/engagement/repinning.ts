// What a new pin does to the findings.
import { isClosed } from "./attention.js";
import { addNote, type Finding, formatLocation, type Location, type Note } from "./finding.js";
import { isClosing, LAPSES, type Review, type Witness } from "./judgements.js";
import { rankOf } from "./severity.js";
import { type Standing, standingOf } from "./standing.js";
import type { Pin, State } from "./state.js";

/** What became of a finding whose file changed, or which entered or left the scope. Only differences are set. */
export interface Move {
  readonly finding: string;
  readonly location?: Location | undefined;
  readonly anchor?: string | undefined;
  /** Its lines, or the blocks around them, are not what they were. "file": its file changed, and it has no lines. */
  readonly changed?: "edited" | "surroundings" | "file" | undefined;
  readonly lost?: "gone" | "ambiguous" | undefined;
  readonly in_scope?: boolean | undefined;
}

/** A rebuttal that stood, named by the `seq` of its entry, and how it fared when it was proved again. */
export type Reproof = { readonly finding: string; readonly seq: number } & (
  | { readonly proof: string; readonly prover: number; readonly witnesses: readonly Witness[] }
  | { readonly obstacle: string }
);

export interface Repinning {
  readonly pin: Pin;
  readonly moves: readonly Move[];
  readonly reproofs: readonly Reproof[];
}

/** The finding as it stands after a move. */
export function moved(
  finding: Finding,
  move: Move | undefined,
): Pick<Finding, "location" | "anchor" | "lost" | "inScope"> {
  return {
    location: move?.location ?? finding.location,
    anchor: move?.lost ? null : (move?.anchor ?? finding.anchor),
    lost: move?.lost ?? finding.lost,
    inScope: move?.in_scope ?? finding.inScope,
  };
}

export function applyRepinning(state: State, { pin, moves, reproofs }: Repinning, seq: number, time: string): void {
  const before = [...state.findings.values()].map((finding) => ({ finding, was: standingOf(state, finding, time) }));
  const isNewTree = pin.tree !== state.tree;
  const moveOf = new Map(moves.map((move) => [move.finding, move]));
  const reproofOf = new Map(reproofs.map((reproof) => [reproof.finding, reproof]));
  state.pin(pin, seq);

  for (const { finding, was } of before) {
    const carried = { finding, was, seq, pin, isNewTree };
    const move = moveOf.get(finding.id);
    const endings = [
      move && applyMove(state, carried, move),
      was.rebutted && applyReproof(carried, reproofOf.get(finding.id)),
    ].filter(Boolean);
    if (endings.length === 0) continue;
    if (isClosed(standingOf(state, finding, time))) note(carried, "changed", endings.join(" "));
    else note(carried, "reopened", `Reopened. ${endings.join(" ")}`);
  }
}

/** A finding on its way from one pin to the next. */
interface Carried {
  readonly finding: Finding;
  readonly was: Standing;
  readonly seq: number;
  readonly pin: Pin;
  readonly isNewTree: boolean;
}

function note({ finding, seq }: Carried, kind: Note["kind"], text: string): void {
  addNote(finding, { seq, kind, text });
}

/** Returns why the review that closed it no longer stands, if the move ended one. */
function applyMove(state: State, carried: Carried, move: Move): string | undefined {
  const { finding, was, isNewTree } = carried;
  if (move.location && finding.location) {
    note(carried, "moved", `Moved from ${formatLocation(finding.location)} to ${formatLocation(move.location)}.`);
  }
  Object.assign(finding, moved(finding, move));
  if (finding.scanner && isNewTree) finding.scanner.fileChanged = true;
  state.scans.index.add(finding);

  const change = move.lost ?? move.changed;
  if (!change) return undefined;
  const cause = LAPSES[change];
  for (const review of finding.reviews) if (restsOnTheCode(review, finding)) review.lapsed ??= change;
  if (move.lost) note(carried, "lost", `It keeps its old location: ${cause}.`);
  if (was.closingReview?.lapsed) return `It was closed as ${was.closingReview.outcome}, but ${cause}.`;
  if (!move.lost) note(carried, "changed", `In the new tree, ${cause}.`);
  return undefined;
}

/** Returns why its rebuttal no longer stands, if it does not. */
function applyReproof(carried: Carried, reproof: Reproof | undefined): string | undefined {
  const { finding, seq, pin, isNewTree } = carried;
  if (!finding.advocacy) return undefined;
  // One that was rebutted while the repin was being prepared has no new proof.
  if (reproof && "proof" in reproof && reproof.seq === finding.advocacy.seq) {
    const { proof, witnesses } = reproof;
    finding.advocacy = { ...finding.advocacy, proof, witnesses, specifier_hash: pin.specifier_hash, proved_again: seq };
    note(carried, "proved_again", "Its rebuttal was proved again.");
    return undefined;
  }
  const obstacle = reproof && "obstacle" in reproof ? reproof.obstacle : "It was not proved again.";
  return `Its rebuttal does not hold under the new ${isNewTree ? "tree" : "threat model"}. ${obstacle}`;
}

/** A review that makes less of a finding was a judgement of the old code. `remediated` expects the code to change. */
function restsOnTheCode({ outcome, severity }: Review, finding: Finding): boolean {
  if (outcome === "regraded") return severity !== undefined && rankOf(severity) < rankOf(finding.severity);
  return isClosing(outcome) && outcome !== "remediated";
}
