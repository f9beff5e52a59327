import { truncate } from "../text.js";
import { type Behaviour, type Normalization, normalize } from "./normalize.js";
import type { Capture, Runner } from "./runner.js";
import type { Script } from "./script.js";
import type { Changes } from "./view.js";

/** One declared input, with all that it takes to run it again. */
export type Case = ({ readonly command: readonly string[] } | { readonly script: Script }) & {
  readonly name: string;
  readonly args: readonly string[];
  readonly stdin: string;
  readonly normalize: readonly Normalization[];
};

export interface Comparison {
  /** `unusable`: the original gives nothing to hold a candidate to, so the case neither passes nor accuses. */
  result: "match" | "mismatch" | "unusable";
  detail: string | null;
  /** As captured, before any normalisation. */
  original: Capture;
  candidate: Capture;
}

/** What a shell answers for a program that is missing or cannot be executed. */
const NOT_STARTED: readonly unknown[] = [126, 127];
const EXCERPT_LENGTH = 160;

/** Why a run tells nothing about the code's behaviour, if that is so. */
function whyUnusable({ status, stopped, trace }: Capture): string | undefined {
  if (stopped) return `was stopped at its ${stopped} limit`;
  if (NOT_STARTED.includes(status)) return "could not be started";
  return status !== 0 && trace.failure === "import" ? "could not load a module" : undefined;
}

/** Takes secrets out of a whole output, keeping its lines. In an excerpt they might no longer be recognised. */
type Conceal = (text: string) => Promise<string>;

/** Runs a case on the view as it is and on the view with `changes`. */
export async function compareCase(
  runner: Runner,
  changes: Changes,
  input: Case,
  conceal: Conceal,
): Promise<Comparison> {
  const run = (): Promise<Capture> =>
    "script" in input ? runner.script(input.script, input) : runner.command(input.command, input);
  const captures = { original: await run(), candidate: await runner.view.changed(changes, run) };
  const unusable = whyUnusable(captures.original);
  if (unusable) return { result: "unusable", detail: `the original ${unusable}`, ...captures };
  const expected = normalize(captures.original, input.normalize);
  const difference = await firstDifference(expected, normalize(captures.candidate, input.normalize), conceal);
  if (!difference) return { result: "match", detail: null, ...captures };
  // A case that no candidate could ever match must not become a regression case.
  const noise = await firstDifference(expected, normalize(await run(), input.normalize), conceal);
  return noise
    ? {
        result: "unusable",
        detail: `the original differs from itself (${noise}); declare a normalisation`,
        ...captures,
      }
    : { result: "mismatch", detail: difference, ...captures };
}

async function firstDifference(expected: Behaviour, actual: Behaviour, conceal: Conceal): Promise<string | undefined> {
  if (expected.status !== actual.status) return `exit status ${expected.status} became ${actual.status ?? "none"}`;
  for (const stream of ["stdout", "stderr"] as const) {
    if (expected[stream] === actual[stream]) continue;
    const [before, after] = [expected[stream].split("\n"), actual[stream].split("\n")];
    const differing = before.findIndex((line, index) => line !== after[index]);
    const index = differing === -1 ? before.length : differing;
    const shown = async (side: Behaviour): Promise<string> => excerpt((await conceal(side[stream])).split("\n")[index]);
    return `${stream} line ${index + 1}: ${await shown(expected)} became ${await shown(actual)}`;
  }
  return undefined;
}

function excerpt(line: string | undefined): string {
  return line === undefined ? "nothing" : JSON.stringify(truncate(line, EXCERPT_LENGTH));
}
