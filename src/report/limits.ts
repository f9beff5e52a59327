// What a handoff does not cover. The messages are signed and replay rebuilds them, so their wording is part of the format.
import type { State } from "../engagement/state.js";
import { plural } from "../text.js";
import type { SeedFinding, WithheldFinding } from "./seed-finding.js";

export interface Limit {
  readonly code: string;
  readonly message: string;
  /** The findings that it concerns. */
  readonly findings?: readonly string[] | undefined;
}

export function limitsOf(
  state: State,
  handedOver: readonly SeedFinding[],
  withheld: readonly WithheldFinding[],
): Limit[] {
  return [
    ...about(
      "withheld-without-proof",
      withheld.filter(({ grounds }) => grounds.every(({ kind }) => kind === "unproven_rebuttal")),
      (findings) => `The policies withheld ${findings} with neither a proof nor a person's review.`,
    ),
    ...about(
      "not-reviewed",
      handedOver.filter(({ reviewed }) => !reviewed),
      (findings) => `No advocate, reproducer or person has judged ${findings}.`,
    ),
    ...about(
      "identity-claimed",
      withheld.filter(
        ({ grounds }) => grounds.length > 0 && grounds.every(({ kind, via }) => kind === "review" && via === "claimed"),
      ),
      (findings) =>
        `The reviewer who withheld ${findings} only claimed that name: anyone with the private key could have.`,
    ),
    ...(state.withdrawn.size === 0
      ? []
      : [
          {
            code: "evidence-withdrawn",
            message: `The operator withdrew ${plural(state.withdrawn.size, "evidence file")}, which nobody can check any more.`,
          },
        ]),
  ];
}

function about(code: string, findings: readonly SeedFinding[], describe: (howMany: string) => string): Limit[] {
  if (findings.length === 0) return [];
  return [{ code, message: describe(plural(findings.length, "finding")), findings: findings.map(({ id }) => id) }];
}
