// What a run shows. The gate, replay and verify-bundle all read runs through these functions.
import { plural } from "../text.js";
import type { CaseResult, Execution, Reproduction } from "./runs.js";

export interface Outcome {
  readonly outcome: "reproduced" | "refuted" | "inconclusive";
  readonly why: string;
}

export function outcomeOf({ obstacle, execution }: Pick<Reproduction, "obstacle" | "execution">): Outcome {
  if (!execution) return { outcome: "inconclusive", why: obstacle?.message ?? "Nothing was run." };
  const shortfall = whyUnfinished(execution) ?? whyLineMissed(execution);
  if (shortfall || !execution.stated) return { outcome: "inconclusive", why: `The script ${shortfall}.` };
  return {
    outcome: execution.stated,
    why: `The script executed line ${execution.line} and stated ${execution.stated}.`,
  };
}

/** Why a reproducer's word cannot be taken, if it did not end as it must. */
export function whyUnfinished(execution: Execution): string | undefined {
  if (!succeeded(execution)) return howItEnded(execution);
  return execution.stated ? undefined : "did not end its output with `findgate: reproduced` or `findgate: refuted`";
}

export function whyLineMissed({ line, no_code }: Execution): string | undefined {
  if (line !== null) return undefined;
  return no_code
    ? "did not execute the finding's line, on which no statement or call begins"
    : "did not execute the finding's line";
}

export function succeeded({ status, failure }: Execution): boolean {
  return status === 0 && failure !== "exit";
}

export function howItEnded({ status, stopped, failure }: Execution): string {
  if (stopped) return `was stopped at its ${stopped} limit`;
  if (failure === "exit") return "was cut short by the code that it called";
  if (status === 0) return "passed";
  if (failure === "import") return "could not load a module";
  if (failure === "assertion") return "failed an assertion";
  return failure === "error" ? "crashed" : `exited with status ${status}`;
}

/** All that a comparison claims. It is never equivalence. */
export function claimOf(cases: readonly CaseResult[]): string {
  const matching = cases.filter(({ result }) => result === "match").length;
  return `${matching} of ${plural(cases.length, "declared case")}`;
}
