/** An invariant that a bundle was not shown to keep. The operator named it in order to pin that bundle. */
export interface BrokenInvariant {
  readonly id: string;
  /** What no longer holds, as a sentence. */
  readonly statement: string;
  /** `undecided`: it was neither proved nor shown to be broken. */
  readonly status: "broken" | "undecided";
}

/** What the gate found when it checked a bundle, as an entry's `observed` holds it. */
export interface Admission {
  readonly broken_invariants: readonly BrokenInvariant[];
}

/** A bundle that was in force from entry `seq` until the next one. */
export interface PinnedPolicies extends Admission {
  readonly seq: number;
  readonly policies: string;
}
