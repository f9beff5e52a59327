// Builds the seed again from the replayed state, with the very function that a report builds it by.
import type { State } from "../../engagement/state.js";
import type { Entry } from "../../journal/entry.js";
import { isRecord } from "../../record.js";
import { ReportError } from "../../report/errors.js";
import { type Emission, seedContents, seedPayload } from "../../report/seed.js";
import { AuditError } from "../errors.js";
import type { OpenedSeed, SeedStatement } from "../verify-seed.js";
import { describeDifference, firstDifference } from "./difference.js";
import { findAmbiguity } from "./form.js";

export class HandoffCheck {
  readonly #seed: OpenedSeed;
  /** Those of the current commit, for as long as that is a handoff and nothing else. */
  #emissions: Emission[] | undefined;
  #problem: string | undefined = "replay never reached its checkpoint";

  constructor(seed: OpenedSeed) {
    this.#seed = seed;
  }

  /** `state` is as `entry` left it. */
  watch(entry: Entry, state: State): void {
    const { seq, commit, action, resource, decision, reasons } = entry;
    if (seq === commit) this.#emissions = action === "issue_seed" && decision === "allow" ? [] : undefined;
    else if (action === "emit_to_seed") this.#emissions?.push({ seq, resource, decision, reasons });
    else this.#emissions = undefined;
    if (seq + 1 === this.#seed.checkpoint.size) this.#problem = this.#compare(state);
  }

  /** Waits for the end, since a journal that was rewritten or forged is the greater news. */
  settle(): void {
    if (this.#problem === undefined) return;
    const message = `The seed is signed, but is not what the journal yields: ${this.#problem}. Do not rely on it.`;
    throw new AuditError("seed-differs", message);
  }

  #compare(state: State): string | undefined {
    const { payload, statement, checkpoint } = this.#seed;
    if (!this.#emissions) return "the last commit under its checkpoint is no handoff";
    let expected: string;
    try {
      expected = seedPayload(seedContents(state, this.#emissions), checkpoint.note);
    } catch (error) {
      if (error instanceof ReportError) return error.message.replace(/\.$/, "");
      throw error;
    }
    if (payload === expected) return undefined;
    return findAmbiguity(payload, statement) ?? describeChange(statement, JSON.parse(expected) as SeedStatement);
  }
}

function describeChange(given: SeedStatement, expected: SeedStatement): string | undefined {
  for (const list of ["findings", "withheld"] as const) {
    const [has, wants] = [byId(given.predicate[list]), byId(expected.predicate[list])];
    for (const [id, finding] of wants) {
      if (!has.has(id)) return `${id} is missing from its ${list}`;
      const difference = firstDifference(has.get(id), finding);
      if (difference) return describeDifference(id, difference, "the journal");
    }
    for (const id of has.keys()) if (!wants.has(id)) return `${id} was added to its ${list}`;
  }
  const difference = firstDifference(given, expected);
  return difference && describeDifference("statement", difference, "the journal");
}

function byId(findings: readonly unknown[]): Map<string, unknown> {
  return new Map(
    findings.map((finding) => [
      isRecord(finding) && typeof finding.id === "string" ? finding.id : "something",
      finding,
    ]),
  );
}
