import type { Location } from "../../engagement/finding.js";
import type { FixProof, FixWitness } from "../../engagement/runs.js";
import { sha256Hex } from "../../journal/hash.js";
import { applyPatch } from "../../sandbox/patch.js";
import type { Script } from "../../sandbox/script.js";
import type { World } from "../observing/world.js";
import { type Candidate, runCases } from "./behaviour.js";
import type { DeclaredOutputs } from "./inputs.js";
import { keepBody, keeperOf, keptText } from "./keeper.js";
import { findOriginal } from "./originals.js";
import { runProjectTests } from "./project-tests.js";
import { watchFor } from "./watch.js";
import { type Exam, runWitness } from "./witness.js";
import { tryRunning } from "./workbench.js";

export interface FixRequest extends Candidate {
  readonly location: Location | null;
  readonly test: Script;
  readonly declared: DeclaredOutputs | undefined;
  /** The original texts of reproducers whose stored copies were redacted, if this host has none. */
  readonly reproducers: readonly string[];
}

/** Runs every link that can be run, so that one answer names all that are broken. */
export async function observeFixProof(
  world: World,
  request: FixRequest,
  seconds: number | undefined,
): Promise<FixProof> {
  const { test, declared } = request;
  const reproducers = await recordedReproducers(world, request);
  const { test_command } = (await world.pinned()).model;
  const keeper = await keeperOf(world);
  const patch = await keepBody(keeper, request.patch);
  const { seen, obstacle } = await tryRunning(world, seconds, async (runner): Promise<FixWitness> => {
    const watch = await watchFor(request.location, test, runner.view);
    const patched = { patch: patch.sha256, changes: await applyPatch(request.patch, runner.view) };
    return {
      ...(await runWitness(keeper, runner, { ...patched, watch, test, reproducers, declared })),
      project_tests: test_command
        ? await runProjectTests(keeper, runner, test_command, { ...patched, target: watch.path })
        : null,
      cases: await runCases(world, runner, patched.changes, request),
    };
  });
  const testBody = { name: test.name, ...(await keepBody(keeper, test.text)) };
  return { location: request.location, patch, test: testBody, obstacle, witness: seen };
}

/** A reproducer runs only as it was recorded. Its redacted copy is another exam, even if that fires too. */
async function recordedReproducers(world: World, { finding, reproducers }: FixRequest): Promise<Exam["reproducers"]> {
  const supplied = new Map(reproducers.map((text) => [sha256Hex(text), text]));
  const found: Exam["reproducers"][number][] = [];
  for (const { id, script } of world.state.runs.of(finding).reproducersOn(world.state.tree)) {
    const { sha256, evidence } = script;
    const text =
      supplied.get(sha256) ??
      (await (evidence === sha256 ? keptText(world, sha256) : findOriginal(world.gate, sha256)));
    if (text !== undefined) found.push({ run: id, script: { name: script.name, text } });
  }
  return found;
}
