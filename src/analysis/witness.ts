import type { Place } from "../source/place.js";
import type { Proof, WitnessType } from "./results.js";

/** How many lines a witness may take in around the reason. Citing a whole file names no reason. */
const SLACK_LINES = 4;

/** Whether the proof rests on a reason of this type at this place. A located witness is `proven` when it does. */
export function isReason(proof: Proof, witness: Place & { type: WitnessType }): boolean {
  const last = witness.end_line ?? witness.start_line;
  return proof.witnesses.some((reason) => {
    if (reason.type !== witness.type || reason.path !== witness.path) return false;
    const reasonLast = reason.end_line ?? reason.start_line;
    const overlaps = witness.start_line <= reasonLast && reason.start_line <= last;
    const linesOutside = Math.max(0, reason.start_line - witness.start_line) + Math.max(0, last - reasonLast);
    return overlaps && linesOutside <= SLACK_LINES;
  });
}
