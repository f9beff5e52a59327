// The executed witness: one test and the recorded reproducers, on both sides of a patch.
import { posix } from "node:path";
import { REPEATS } from "../../engagement/fix-chain.js";
import type { Execution, FixWitness, PatchedFile, Sides } from "../../engagement/runs.js";
import { sha256Hex } from "../../journal/hash.js";
import { normalize } from "../../sandbox/normalize.js";
import type { Capture, Runner } from "../../sandbox/runner.js";
import type { Script } from "../../sandbox/script.js";
import type { Watch } from "../../sandbox/trace.js";
import type { Changes } from "../../sandbox/view.js";
import type { DeclaredOutputs } from "./inputs.js";
import { type Keeper, keepCapture } from "./keeper.js";
import { isTestCode } from "./project-tests.js";

export interface Exam {
  readonly watch: Watch;
  /** The hash of the patch, and what it does. */
  readonly patch: string;
  readonly changes: Changes;
  readonly test: Script;
  readonly reproducers: readonly { readonly run: string; readonly script: Script }[];
  readonly declared?: DeclaredOutputs | undefined;
}

export async function runWitness(
  keeper: Keeper,
  runner: Runner,
  exam: Exam,
): Promise<Omit<FixWitness, "project_tests" | "cases">> {
  const { watch, patch, changes, test } = exam;
  // The scripts' helpers and fixtures stay as they were pinned, or a patch could change the exam instead of the code.
  const toCode = new Map([...changes].filter(([path]) => path === watch.path || !isTestCode(path)));
  const onBothSides = async <T>(run: () => Promise<T>): Promise<Sides<T>> => ({
    before: await run(),
    after: await runner.view.changed(toCode, run),
  });
  const keep = async (script: Script, capture: Capture, side: keyof Sides<unknown>): Promise<Execution> => {
    const subject = { script: sha256Hex(script.text), ...(side === "after" && { patch }) };
    const execution = await keepCapture(keeper, capture, subject);
    // Both sides run alike, but after the patch the watched lines may hold other code.
    return side === "after" ? { ...execution, line: null, no_code: false } : execution;
  };

  const tested = await onBothSides(() => repeat(() => runner.script(test, { watch, isTest: true })));
  const reproducers: FixWitness["reproducers"][number][] = [];
  const pairs = [tested];
  for (const { run, script } of exam.reproducers) {
    const { before, after } = await onBothSides(() => runner.script(script, { watch }));
    pairs.push({ before: [before], after: [after] });
    reproducers.push({ run, before: await keep(script, before, "before"), after: await keep(script, after, "after") });
  }
  return {
    files: await describeChanges(runner, changes),
    touches_own_test: touchesTest(exam, loadedBy(pairs.flatMap(({ before }) => before))),
    no_longer_loaded: [...new Set(pairs.flatMap((pair) => noLongerLoaded(toCode, pair)))],
    test: {
      before: await Promise.all(tested.before.map((capture) => keep(test, capture, "before"))),
      after: await Promise.all(tested.after.map((capture) => keep(test, capture, "after"))),
    },
    reproducers,
    declared: await checkDeclared(keeper, exam.declared ?? {}, tested),
  };
}

/** A run that was stopped at a limit has failed already, and is not waited for again. */
async function repeat(run: () => Promise<Capture>): Promise<Capture[]> {
  const captures: Capture[] = [];
  while (captures.length < REPEATS && !captures.at(-1)?.stopped) captures.push(await run());
  return captures;
}

async function describeChanges({ view }: Runner, changes: Changes): Promise<PatchedFile[]> {
  const hashOf = (bytes: Uint8Array | undefined): string | null => (bytes ? sha256Hex(bytes) : null);
  const files: PatchedFile[] = [];
  for (const [path, bytes] of changes)
    files.push({ path, before: hashOf(await view.read(path)), after: hashOf(bytes) });
  return files;
}

function loadedBy(captures: readonly Capture[]): Set<string> {
  return new Set(captures.flatMap(({ trace }) => trace.loaded.map(({ path }) => path)));
}

/** A script that catches errors also passes when the code is gone or has a syntax error. */
function noLongerLoaded(changes: Changes, { before, after }: Sides<readonly Capture[]>): string[] {
  const [was, is] = [loadedBy(before), loadedBy(after)];
  // A file may go, if some other part of the patch takes its place.
  const isReplaced = [...changes.keys()].some((path) => is.has(path));
  return [...changes].flatMap(([path, bytes]) =>
    was.has(path) && !is.has(path) && (bytes || !isReplaced) ? path : [],
  );
}

/** By the test's name, by its text, or through a helper that a script loads. */
function touchesTest({ watch, changes, test }: Exam, loaded: ReadonlySet<string>): boolean {
  return [...changes].some(
    ([path, bytes]) =>
      path !== watch.path &&
      (posix.basename(path) === posix.basename(test.name) ||
        (bytes !== undefined && Buffer.from(test.text).equals(bytes)) ||
        (isTestCode(path) && loaded.has(path))),
  );
}

async function checkDeclared(
  keeper: Keeper,
  declared: DeclaredOutputs,
  tested: Sides<readonly Capture[]>,
): Promise<FixWitness["declared"]> {
  const comparable = (stdout: string): string =>
    normalize({ status: 0, stdout, stderr: "" }, ["line_ends", "trailing_space", ...(declared.normalize ?? [])]).stdout;
  const checks: FixWitness["declared"][number][] = [];
  for (const side of ["before", "after"] as const) {
    const text = declared[side];
    if (text === undefined) continue;
    const matches = tested[side].every(({ stdout }) => comparable(stdout) === comparable(text));
    checks.push({ side, evidence: await keeper.keepText(text), matches });
  }
  return checks;
}
