// What the analyses answer. These are plain JSON and are stored in the journal, so their shapes only ever grow.
import type { Place } from "../source/place.js";
import type { WeaknessClass } from "./weakness.js";

export type Hop = Place & { note: string };

export interface TaintChain {
  weakness: WeaknessClass;
  source: Hop;
  sink: Hop;
  /** The source first, the sink last. */
  hops: Hop[];
  /** The source is no request, but the environment, standard input, a file or a row of the database. */
  local?: true;
}

export type WitnessType = "sanitizer" | "envelope" | "closed_set" | "constant_caller";

export type ProvenWitness = Place & { type: WitnessType; quote: string; why: string };

export interface Proof {
  /** The version of the prover. A later one may refuse what an earlier one accepted. */
  prover: number;
  weaknesses: WeaknessClass[];
  sinks: Hop[];
  /** Every place that is a reason, the most telling first. Each quote resolves in the pinned file. */
  witnesses: ProvenWitness[];
  /** The files whose code the proof followed. */
  files: { path: string; sha256: string }[];
  assumptions: string[];
}

/** What stopped a proof. */
export interface Obstacle {
  code: string;
  message: string;
  place?: Place;
}

export type Outcome = { proven: true; proof: Proof } | { proven: false; obstacle: Obstacle };

export type Language = "javascript" | "typescript" | "python" | "java";

/** An entry point that takes requests. */
export type Route = Place & { method: string; pattern?: string };

export interface CodeMap {
  languages: { language: Language; files: number; lines: number; functions: number }[];
  routes: Route[];
  /** Source files that were left out or only partly understood. */
  unparsed: { path: string; reason: string }[];
  /** Functions whose analysis ran out of steps, so that chains through them may be missing. */
  exhausted: Place[];
}
