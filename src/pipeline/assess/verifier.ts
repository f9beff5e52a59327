// What a verifier is given and what it answers. It explains; the verdict is always the gate's.
import * as z from "zod";
import { weaknessOfCwe } from "../../analysis/weakness.js";
import type { Finding } from "../../engagement/finding.js";
import { MECHANICAL_VERIFIER, type Verdict } from "../../engagement/judgements.js";
import { line, prose } from "../../gate/fields.js";
import type { FindingSummary } from "../../gate/views/listing.js";
import type { ThreatModelSpec } from "../../source/threat-model.js";

export const assessmentSchema = z.object({
  triggerable: z.boolean().nullable().describe("Whether untrusted input can trigger it; null if that is not known."),
  bug_description: prose.min(1).describe("What goes wrong, and what that lets someone do."),
  root_cause: prose.min(1).describe("The mistake in the code."),
  strategy: line.describe("How this was established."),
  evidence: z.array(line).max(100).describe("One sentence for each observation."),
  confidence: z.number().min(0).max(1),
});

export type Assessment = z.output<typeof assessmentSchema>;

export type Bearing = Pick<ThreatModelSpec, "description" | "sources" | "sinks" | "sanitizers">;

/** A finding, with what the gate has established about it. */
export interface Subject extends Omit<FindingSummary, "withheld"> {
  readonly description: string | null;
  /** One sentence for each run, chain, review and word of the advocate. */
  readonly record: readonly string[];
  /** Where a taint chain that ends at it comes from and goes to. */
  readonly flow: string | null;
}

export interface VerificationTask {
  /** Findings at one place with one weakness, in the order in which they were stored. */
  readonly findings: readonly [Subject, ...Subject[]];
  /** Only the part that bears on these findings. */
  readonly threatModel: Bearing;
  /** The pinned lines around them, numbered and redacted; empty if there are none to show. */
  code(): Promise<string>;
  /** Aborted when the stage is cancelled or the verifier's time is up. */
  readonly signal: AbortSignal;
}

export interface Verifier {
  /** Recorded with each attempt. An assessment resumes only what a verifier of the same name has done. */
  readonly name: string;
  /** Answers with an `Assessment`. Anything else is recorded as malformed, and a rejection as a failure. */
  verify(task: VerificationTask): Promise<unknown>;
}

/** Whether the record itself shows that the finding can be triggered. */
export function isTriggerable({ poc, advocate }: Pick<FindingSummary, "poc" | "advocate">): boolean | null {
  if (poc === "reproduced") return true;
  return advocate === "rebutted" ? false : null;
}

export function bearingOn({ cwes }: Finding, model: ThreatModelSpec): Bearing {
  const weaknesses = cwes.flatMap((cwe) => weaknessOfCwe(cwe) ?? []);
  return {
    description: model.description,
    sources: weaknesses.length > 0 ? model.sources : [],
    sinks: model.sinks.filter(({ weakness }) => weaknesses.includes(weakness)),
    sanitizers: model.sanitizers.filter(({ weakness }) => weaknesses.includes(weakness)),
  };
}

const MAX_TITLES = 3;

/** A ranking of kinds of evidence, not a probability. */
const CONFIDENCE: Readonly<Record<Verdict, number>> = {
  fixed: 0.75,
  verified: 0.75,
  false_positive: 0.75,
  not_verified: 0.25,
  insufficient_evidence: 0,
};

/** The default: it puts the record into words, and adds nothing to it. */
export const mechanicalVerifier: Verifier = {
  name: MECHANICAL_VERIFIER,
  async verify({ findings }): Promise<Assessment> {
    const shown = findings.map(isTriggerable);
    const triggerable = shown.includes(true) || (shown.includes(false) ? false : null);
    return {
      triggerable,
      bug_description: [...new Set(findings.map(({ title }) => title))].slice(0, MAX_TITLES).join("; "),
      root_cause: findings.find(({ flow }) => flow)?.flow ?? "Not established: no taint chain ends at the finding.",
      strategy: "Read the runs, taint chains, proofs and reviews that the gate has recorded.",
      evidence: [],
      confidence: triggerable === null ? Math.max(...findings.map(({ verdict }) => CONFIDENCE[verdict])) : 1,
    };
  },
};
