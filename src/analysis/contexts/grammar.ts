// Whether a value is harmless depends on where it lands. A grammar follows the literal text up to that spot.
import { allBut, type Characters, describeCharacters } from "../values/characters.js";
import type { Unknown } from "../values/value.js";

export interface Admission {
  /** The position after the value. */
  readonly next: string;
  /** The characters that had to be absent, if that is why it is harmless. */
  readonly dangerous?: Characters;
  readonly assumption?: string | undefined;
}

export interface Refusal {
  /** Completes "the value …". */
  readonly refusal: string;
  /** Not provably harmless, but too seldom exploitable for the tracer to report. */
  readonly isUnlikely?: boolean | undefined;
}

/** Positions are strings, so that equal ones collapse. */
export interface Grammar {
  readonly start: string;
  /** Where to go on after text that is harmless but not known. */
  lost(position: string, hole: Unknown): string;
  step(position: string, character: string): string;
  admit(position: string, hole: Unknown): Admission | Refusal;
  /** Why the text may not end here, or go on with what it did. */
  fault?(position: string): string | undefined;
}

export const LOST = "lost";

export function without(
  hole: Unknown,
  dangerous: Characters,
  where: string,
  next: string,
  assumption?: string,
): Admission | Refusal {
  const present = hole.characters & dangerous;
  if (present === 0n) return { next, dangerous, assumption };
  return { refusal: `may hold ${describeCharacters(present)} ${where}` };
}

export function onlyOf(
  hole: Unknown,
  allowed: Characters,
  where: string,
  next: string,
  assumption?: string,
): Admission | Refusal {
  return without(hole, allBut(allowed), where, next, assumption);
}

export function isScalar(hole: Unknown): boolean {
  return hole.type === "number" || hole.type === "boolean";
}

export function holds(hole: Unknown, characters: Characters): boolean {
  return (hole.characters & characters) !== 0n;
}

export function unlikely(verdict: Admission | Refusal, isUnlikely = true): Admission | Refusal {
  return "refusal" in verdict ? { ...verdict, isUnlikely } : verdict;
}
