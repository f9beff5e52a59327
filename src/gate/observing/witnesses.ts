// Grading witnesses. The gate and replay both do it here.
import * as z from "zod";
import type { Obstacle, Outcome, Proof } from "../../analysis/results.js";
import { isReason } from "../../analysis/witness.js";
import { type CodeSpan, type Finding, formatLocation, type Location, lastLineOf } from "../../engagement/finding.js";
import { WITNESS_TYPES } from "../../engagement/judgements.js";
import { whyUnprovable } from "../../engagement/marks.js";
import { messageOf } from "../../errors.js";
import { quoteFields } from "../fields.js";
import type { Pinned } from "./pinned.js";
import { locateQuote, type Unresolved } from "./quotes.js";

export const witness = z.strictObject({ type: z.enum(WITNESS_TYPES), ...quoteFields });

export type CitedWitness = z.output<typeof witness>;

export type GradedWitness =
  ({ readonly grade: "unresolved" } & Unresolved) | ({ readonly grade: "located" | "proven" } & CodeSpan);

/** Whether the finding can be proved false. Whatever goes wrong on the way is an obstacle, never a proof. */
export async function attemptProof(finding: Finding, pinned: Pinned): Promise<Outcome> {
  const { location, cwes } = finding;
  const mark = whyUnprovable(finding);
  if (!location) return stopped({ code: "no-location", message: "The finding has no location." });
  if (mark) return stopped({ code: mark.code.replaceAll("_", "-"), message: mark.message });
  const file = pinned.tree.read(location.path);
  if (!("problem" in file) && file.disputedFrom <= lastLineOf(location)) {
    const message =
      "Tools disagree on where this line ends (U+2028, U+2029 or a lone CR), so the finding may mean another line.";
    return stopped({ code: "uncertain-lines", message, place: { path: file.path, start_line: file.disputedFrom } });
  }
  try {
    const outcome = await pinned.analyst.prove({ location, cwes });
    return (outcome.proven && (await faultInCitedCode(finding, location, pinned))) || outcome;
  } catch (error) {
    return stopped({ code: "analysis-failed", message: `The analysis failed: ${messageOf(error)}` });
  }
}

/** An agent may put a finding a line beside the fault that it quotes. */
async function faultInCitedCode(
  { evidence, cwes }: Finding,
  own: Location,
  { tree, analyst }: Pinned,
): Promise<Outcome | undefined> {
  for (const cited of evidence) {
    if (cited.type !== "code" || tree.find(cited.path)?.sha256 !== cited.sha256) continue;
    const { path, start_line, end_line } = cited;
    if (path === own.path && start_line >= own.start_line && lastLineOf(cited) <= lastLineOf(own)) continue;
    const outcome = await analyst.prove({ location: { path, start_line, end_line }, cwes });
    if (!outcome.proven && outcome.obstacle.code === "tainted") return outcome;
  }
  return undefined;
}

function stopped(obstacle: Obstacle): Outcome {
  return { proven: false, obstacle };
}

export function describeObstacle({ message, place }: Obstacle): string {
  return `No proof${place ? ` (${formatLocation(place)})` : ""}: ${message.replace(/\.?$/, ".")}`;
}

/** One proven witness is enough for a rebuttal, and the stored proof names them all. */
export function leadingWitnesses({ witnesses }: Proof): Proof["witnesses"] {
  return witnesses.slice(0, 10);
}

/** `prove` is called only if some quote is really there. */
export async function gradeWitnesses(
  cited: readonly CitedWitness[],
  pinned: Pinned,
  prove: () => Promise<Outcome | undefined>,
): Promise<{ graded: GradedWitness[]; outcome: Outcome | undefined }> {
  const located = cited.map((witness) => ({ type: witness.type, span: locateQuote(pinned.tree, witness) }));
  const outcome = located.some(({ span }) => !("problem" in span)) ? await prove() : undefined;
  const graded = located.map(({ type, span }): GradedWitness => {
    if ("problem" in span) return { grade: "unresolved", ...span };
    return { grade: outcome?.proven && isReason(outcome.proof, { ...span, type }) ? "proven" : "located", ...span };
  });
  return { graded, outcome };
}
