// The threat model's test command, on both sides of a patch.
import type { ProjectTests } from "../../engagement/runs.js";
import { MIB } from "../../files.js";
import { normalize } from "../../sandbox/normalize.js";
import type { Capture, Runner } from "../../sandbox/runner.js";
import type { Changes } from "../../sandbox/view.js";
import { normalizePath } from "../../source/place.js";
import { type Keeper, keepCapture } from "./keeper.js";

const LIMITS = { seconds: 600, memoryBytes: 4096 * MIB, processes: 512, diskBytes: 512 * MIB, outputBytes: 16 * MIB };

const TEST_CODE =
  /(?:^|\/)(?:tests?\/|specs?\/|__tests__\/|__mocks__\/|tests?\.|test[_-]|conftest\.py$)|[._-](?:test|spec)\.\w+$/;
const TEST_SETTINGS =
  /(?:^|\/)(?:package\.json|\.npmrc|\.mocharc\.\w+|(?:jest|vitest|vite|ava)\.config\.\w+|(?:pytest|tox)\.ini|setup\.cfg|pyproject\.toml|Makefile)$/;

// The summary lines of node:test, of pytest, Jest, Vitest and Mocha, and of unittest.
const FAILURE_COUNTS =
  /^[#ℹ] (?:fail|cancelled) (\d+)$|\b(\d{1,9}) (?:failed|failing|errors?)\b|\b(?:failures|errors)=(\d+)/gm;

const PASS_COUNTS = /^[#ℹ] pass (\d+)$|\b(\d{1,9}) (?:passed|passing)\b/gm;
const UNITTEST_TOTAL = /^Ran (\d+) tests? in /gm;

export function isTestCode(path: string): boolean {
  return TEST_CODE.test(path);
}

export interface PatchedTree {
  readonly changes: Changes;
  /** The hash of the patch. */
  readonly patch: string;
  /** The finding's file, which is never taken for a test. */
  readonly target: string;
}

/** The tests run as they were pinned, so that a patch cannot pass them by editing them. */
export async function runProjectTests(
  keeper: Keeper,
  runner: Runner,
  command: readonly string[],
  { changes, patch, target }: PatchedTree,
): Promise<ProjectTests> {
  const named = command.map(normalizePath);
  const isHeldBack = (path: string): boolean =>
    path !== target && (isTestCode(path) || TEST_SETTINGS.test(path) || named.includes(path));
  const run = (): Promise<Capture> => runner.command(command, { limits: LIMITS });
  const before = await run();
  const after = await runner.view.changed(new Map([...changes].filter(([path]) => !isHeldBack(path))), run);
  return {
    before: await keepCapture(keeper, before, {}),
    after: await keepCapture(keeper, after, { patch }),
    failures: { before: countIn(before, FAILURE_COUNTS), after: countIn(after, FAILURE_COUNTS) },
    passes: { before: countPasses(before), after: countPasses(after) },
    same_output: steadyOutput(before) === steadyOutput(after),
    held_back: [...changes.keys()].filter(isHeldBack),
  };
}

function countPasses(capture: Capture): number | null {
  const total = countIn(capture, UNITTEST_TOTAL);
  return total === null ? countIn(capture, PASS_COUNTS) : Math.max(0, total - (countIn(capture, FAILURE_COUNTS) ?? 0));
}

function countIn({ stdout, stderr }: Capture, pattern: RegExp): number | null {
  const counts = [...`${stdout}\n${stderr}`.matchAll(pattern)].map((match) => Number(match.slice(1).join("")));
  return counts.length === 0 ? null : counts.reduce((sum, count) => sum + count);
}

function steadyOutput(capture: Capture): string {
  return JSON.stringify(normalize(capture, ["timestamps", "durations", "addresses", "line_numbers"]));
}
