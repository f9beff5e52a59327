// What the gate saw when it ran something. These shapes are stored: an entry's `observed` holds them.
import type { Location } from "./finding.js";
import type { Stamp } from "./judgements.js";

/** A script or a patch. The two hashes differ if a secret was redacted from the copy in evidence. */
export interface Body {
  /** Of the text as it ran. */
  readonly sha256: string;
  readonly evidence: string;
}

export interface ScriptBody extends Body {
  readonly name: string;
}

/** How one process ended. Its command, output, limits and hashes are in the evidence file `capture`. */
export interface Execution {
  readonly capture: string;
  readonly status: number | null;
  readonly stopped: "time" | "memory" | "disk" | "output" | null;
  /** The first of the finding's lines to run. */
  readonly line: number | null;
  /** The finding's lines hold nothing that can run. */
  readonly no_code: boolean;
  /** `exit`: the audited code ended the process, so its status says nothing about the script. */
  readonly failure: "assertion" | "import" | "error" | "exit" | null;
  /** What the last line of its output said. */
  readonly stated: "reproduced" | "refuted" | null;
}

/** Why something was not run. */
export interface Obstacle {
  readonly code: string;
  readonly message: string;
}

export interface Reproduction {
  readonly location: Location | null;
  readonly script: ScriptBody;
  readonly obstacle: Obstacle | null;
  readonly execution: Execution | null;
}

export interface PatchedFile {
  readonly path: string;
  /** SHA-256; null where there is no such file. */
  readonly before: string | null;
  readonly after: string | null;
}

export interface CaseResult {
  /** The SHA-256 of what the case runs, whatever it is called. */
  readonly id: string;
  readonly name: string;
  /** The evidence file that holds the case, and whether a secret was redacted from it. */
  readonly evidence: string;
  readonly redacted: boolean;
  /** An earlier candidate failed it. */
  readonly regression: boolean;
  readonly result: "match" | "mismatch" | "unusable";
  readonly detail: string | null;
  readonly captures: Sides<string> | null;
}

export interface Sides<T> {
  readonly before: T;
  readonly after: T;
}

export interface BehaviourComparison {
  readonly patch: Body;
  readonly obstacle: Obstacle | null;
  readonly cases: readonly CaseResult[];
}

export interface ProjectTests extends Sides<Execution> {
  /** How many tests failed and passed on each side, where the output says so. */
  readonly failures: Sides<number | null>;
  readonly passes: Sides<number | null>;
  readonly same_output: boolean;
  /** Tests and their settings that the patch changes. The command ran with them as they were pinned. */
  readonly held_back: readonly string[];
}

/** The runs of a fix proof, on both sides of the patch. */
export interface FixWitness {
  readonly files: readonly PatchedFile[];
  readonly touches_own_test: boolean;
  /** Patched files that a script loaded before the patch and did without afterwards. */
  readonly no_longer_loaded: readonly string[];
  readonly test: Sides<readonly Execution[]>;
  readonly reproducers: readonly (Sides<Execution> & { readonly run: string })[];
  readonly declared: readonly {
    readonly side: "before" | "after";
    readonly evidence: string;
    readonly matches: boolean;
  }[];
  readonly project_tests: ProjectTests | null;
  readonly cases: readonly CaseResult[];
}

export interface FixProof {
  readonly location: Location | null;
  readonly patch: Body;
  readonly test: ScriptBody;
  readonly obstacle: Obstacle | null;
  readonly witness: FixWitness | null;
}

export interface RunHeader extends Stamp {
  /** `R-1`, `R-2`, … */
  readonly id: string;
  readonly finding: string;
  /** The hash of the manifest that was pinned. */
  readonly tree: string;
  readonly specifier_hash: string;
}

export type ReproducerRun = RunHeader & Reproduction & { readonly kind: "reproducer" };
export type FixProofRun = RunHeader & FixProof & { readonly kind: "fix_proof" };
export type ComparisonRun = RunHeader & BehaviourComparison & { readonly kind: "comparison" };
export type Run = ReproducerRun | FixProofRun | ComparisonRun;

/** The runs of one finding, and what they hold later patches to. */
export class FindingRuns {
  readonly all: Run[] = [];
  /** The runs on whose strength the finding was marked `reproduced`, by id. */
  readonly reproducers = new Map<string, ReproducerRun>();
  /** The cases that a candidate has failed and that no reviewer has retired, by id. */
  readonly regressionCases = new Map<string, CaseResult>();

  reproducersOn(tree: string): ReproducerRun[] {
    return [...this.reproducers.values()].filter((run) => run.tree === tree);
  }
}

export class Runs {
  readonly #byId = new Map<string, Run>();
  readonly #byFinding = new Map<string, FindingRuns>();

  get nextId(): string {
    return `R-${this.#byId.size + 1}`;
  }

  get(id: string | undefined): Run | undefined {
    return id === undefined ? undefined : this.#byId.get(id);
  }

  /** A finding that has no run gets an empty record, which is not kept. */
  of(finding: string): FindingRuns {
    return this.#byFinding.get(finding) ?? new FindingRuns();
  }

  add(run: Run): void {
    const runs = this.of(run.finding);
    runs.all.push(run);
    for (const result of casesOf(run)) {
      if (result.result === "mismatch") runs.regressionCases.set(result.id, result);
    }
    this.#byFinding.set(run.finding, runs);
    this.#byId.set(run.id, run);
  }
}

export function casesOf(run: Run): readonly CaseResult[] {
  if (run.kind === "fix_proof") return run.witness?.cases ?? [];
  return run.kind === "comparison" ? run.cases : [];
}
