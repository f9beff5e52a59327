// What a new pin does to the findings.
import { isClosed } from "./attention.js";
import { addNote, type Finding, formatLocation, type Location, type Note } from "./finding.js";
import { isClosing, LAPSES, type Review, type Witness } from "./judgements.js";
import { rankOf } from "./severity.js";
import { standingOf } from "./standing.js";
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
    const note = (kind: Note["kind"], text: string): void => addNote(finding, { seq, kind, text });
    const endings: string[] = [];
    const move = moveOf.get(finding.id);
    if (move) {
      applyMove(finding, move, note);
      const change = move.lost ?? move.changed;
      const cause = change && LAPSES[change];
      if (finding.scanner && isNewTree) finding.scanner.fileChanged = true;
      state.scans.index.add(finding);
      if (change) for (const review of finding.reviews) if (restsOnTheCode(review, finding)) review.lapsed ??= change;
      if (was.closingReview?.lapsed) endings.push(`It was closed as ${was.closingReview.outcome}, but ${cause}.`);
      if (move.lost) note("lost", `It keeps its old location: ${cause}.`);
      else if (cause && endings.length === 0) note("changed", `In the new tree, ${cause}.`);
    }

    if (was.rebutted && finding.advocacy) {
      // One that was rebutted while the repin was being prepared has no new proof.
      const reproof = reproofOf.get(finding.id);
      if (reproof && "proof" in reproof && reproof.seq === finding.advocacy.seq) {
        const { proof, witnesses } = reproof;
        finding.advocacy = {
          ...finding.advocacy,
          proof,
          witnesses,
          specifier_hash: pin.specifier_hash,
          proved_again: seq,
        };
        note("proved_again", "Its rebuttal was proved again.");
      } else {
        const obstacle = reproof && "obstacle" in reproof ? reproof.obstacle : "It was not proved again.";
        endings.push(`Its rebuttal does not hold under the new ${isNewTree ? "tree" : "threat model"}. ${obstacle}`);
      }
    }

    if (endings.length === 0) continue;
    if (isClosed(standingOf(state, finding, time))) note("changed", endings.join(" "));
    else note("reopened", `Reopened. ${endings.join(" ")}`);
  }
}

function applyMove(finding: Finding, move: Move, note: (kind: Note["kind"], text: string) => void): void {
  if (move.location && finding.location) {
    note("moved", `Moved from ${formatLocation(finding.location)} to ${formatLocation(move.location)}.`);
  }
  Object.assign(finding, moved(finding, move));
}

/** A review that makes less of a finding was a judgement of the old code. `remediated` expects the code to change. */
function restsOnTheCode({ outcome, severity }: Review, finding: Finding): boolean {
  if (outcome === "regraded") return severity !== undefined && rankOf(severity) < rankOf(finding.severity);
  return isClosing(outcome) && outcome !== "remediated";
}
