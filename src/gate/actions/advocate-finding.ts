import * as z from "zod";
import type { Obstacle } from "../../analysis/results.js";
import { ADVOCATE_VERDICTS, stampOf, type Witness, type WitnessGrade } from "../../engagement/judgements.js";
import { whyUnprovable } from "../../engagement/marks.js";
import { defineAction } from "../action.js";
import { findingId, prose } from "../fields.js";
import { attemptProof, describeObstacle, type GradedWitness, gradeWitnesses, witness } from "../observing/witnesses.js";
import { findingNamed } from "../steps/finding-facts.js";

const input = z.strictObject({
  finding: findingId,
  verdict: z.enum(ADVOCATE_VERDICTS),
  reason: prose.trim().min(1),
  witnesses: z.array(witness).max(100).default([]).describe("The places in the code that make the finding false."),
  recommendation: prose.optional().describe("Advice to the person who reviews it. It withholds nothing."),
});

export interface AdvocateObservation {
  readonly witnesses: readonly GradedWitness[];
  /** The evidence hash of the proof behind the `proven` witnesses, and the version of the prover that made it. */
  readonly proof?: string;
  readonly prover?: number;
  /** Why no witness of a rebuttal was proven. */
  readonly obstacle?: Obstacle;
}

const OTHER_REASON: Obstacle = {
  code: "other-reason",
  message: "The finding can be proved false, but not by these witnesses. Ask which ones can be proved.",
};

export const advocateFinding = defineAction({
  summary:
    "Argue about a finding: `confirmed`, `uncertain` or `rebutted`. A rebuttal needs a witness that the gate can prove.",
  input,

  basis(state, { finding: id, verdict }) {
    const finding = verdict === "rebutted" ? state.findings.get(id) : undefined;
    return finding && JSON.stringify([finding.location, finding.cwes, whyUnprovable(finding)]);
  },

  async observe({ finding: id, verdict, witnesses }, world): Promise<AdvocateObservation> {
    const finding = verdict === "rebutted" ? findingNamed(world.state, id) : undefined;
    const pinned = await world.pinned();
    world.noteQuotes(pinned, witnesses);
    const prove = async () => finding && attemptProof(finding, pinned);
    const { graded, outcome } = await gradeWitnesses(witnesses, pinned, prove);

    if (!outcome) return { witnesses: graded };
    if (!outcome.proven) return { witnesses: graded, obstacle: outcome.obstacle };
    if (count(graded, "proven") === 0) return { witnesses: graded, obstacle: OTHER_REASON };
    return { witnesses: graded, proof: await world.keep(outcome.proof), prover: outcome.proof.prover };
  },

  facts: (state, { input, observed }) => ({
    finding: findingNamed(state, input.finding),
    context: {
      verdict: input.verdict,
      proven_witnesses: count(observed.witnesses, "proven"),
      located_witnesses: count(observed.witnesses, "located"),
      unresolved_witnesses: count(observed.witnesses, "unresolved"),
    },
  }),

  apply(state, entry) {
    const { input, observed } = entry;
    const witnesses = input.witnesses.flatMap((cited, index): Witness[] => {
      const graded = observed.witnesses[index];
      return !graded || graded.grade === "unresolved" ? [] : [{ ...cited, path: graded.path, grade: graded.grade }];
    });
    findingNamed(state, input.finding).advocacy = {
      verdict: input.verdict,
      reason: input.reason,
      recommendation: input.recommendation,
      witnesses,
      proof: observed.proof,
      specifier_hash: state.specifierHash,
      ...stampOf(entry),
    };
  },

  explain({ decision, input, observed: { witnesses, obstacle } }) {
    return [
      ...(decision === "allow" ? [`${input.finding} is recorded as ${input.verdict}.`] : []),
      ...witnesses.map(
        (graded, index) =>
          `Witness ${index + 1} is ${graded.grade}${"problem" in graded ? `: ${graded.problem}` : ""}.`,
      ),
      ...(obstacle ? [describeObstacle(obstacle)] : []),
    ];
  },
});

function count(witnesses: readonly GradedWitness[], grade: WitnessGrade): number {
  return witnesses.filter((witness) => witness.grade === grade).length;
}
