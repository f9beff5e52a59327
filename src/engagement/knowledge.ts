// What an engagement records beside its findings.
import type { Evidence } from "./finding.js";
import type { Stamp } from "./judgements.js";

/** An idea that is worth following, and may be cited. */
export interface Hypothesis extends Stamp {
  readonly id: string;
  readonly statement: string;
  readonly evidence: readonly Evidence[];
}

/** Findings that, taken in order, do more harm together than apart. */
export interface AttackChain extends Stamp {
  readonly id: string;
  readonly title: string;
  readonly description: string | undefined;
  readonly findings: readonly string[];
}

export interface KnowledgeTriple extends Stamp {
  readonly id: string;
  readonly subject: string;
  readonly predicate: string;
  readonly object: string;
  /** From 0 to 1: the writer's own estimate. */
  readonly confidence: number;
  readonly findings: readonly string[];
}
