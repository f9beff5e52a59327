// Original and candidate on the same inputs: the declared ones, and all that earlier candidates have failed.
import type { BehaviourComparison, CaseResult } from "../../engagement/runs.js";
import { MIB } from "../../files.js";
import { sha256Hex } from "../../journal/hash.js";
import { type Case, compareCase } from "../../sandbox/compare.js";
import { applyPatch } from "../../sandbox/patch.js";
import type { Runner } from "../../sandbox/runner.js";
import type { Changes } from "../../sandbox/view.js";
import type { World } from "../observing/world.js";
import { redactValues } from "../secrets/redact.js";
import { keepBody, keeperOf, keptText } from "./keeper.js";
import { CannotRun, tryRunning } from "./workbench.js";

const MAX_EVIDENCE_BYTES = 64 * MIB;

export interface Candidate {
  readonly finding: string;
  readonly patch: string;
  readonly cases: readonly Case[];
}

export async function observeComparison(
  world: World,
  candidate: Candidate,
  seconds: number | undefined,
): Promise<BehaviourComparison> {
  const patch = await keepBody(await keeperOf(world), candidate.patch);
  const { seen, obstacle } = await tryRunning(world, seconds, async (runner) =>
    runCases(world, runner, await applyPatch(candidate.patch, runner.view), candidate),
  );
  return { patch, obstacle, cases: seen ?? [] };
}

export async function runCases(
  world: World,
  runner: Runner,
  changes: Changes,
  candidate: Candidate,
): Promise<CaseResult[]> {
  const keeper = await keeperOf(world);
  const earlier = new Map(world.state.runs.of(candidate.finding).regressionCases);
  const cases = new Map(candidate.cases.map((input) => [idOf(input), input]));
  const results: CaseResult[] = [];
  for (const [id, known] of earlier) {
    if (cases.has(id)) continue;
    // With a secret taken out, the case is another one, which a wrong candidate might pass.
    const text = known.redacted ? undefined : await keptText(world, known.evidence);
    if (text !== undefined) cases.set(id, JSON.parse(text));
    else {
      const detail = "a secret was taken out of its stored copy, so it has to be declared again";
      results.push({ ...known, regression: true, result: "unusable", detail, captures: null });
    }
  }
  for (const [id, input] of cases) {
    if ([...world.kept.values()].reduce((sum, { length }) => sum + length, 0) > MAX_EVIDENCE_BYTES) {
      const message = `The cases print more than ${MAX_EVIDENCE_BYTES / MIB} MiB in all. Declare fewer, or print less.`;
      throw new CannotRun("too-much-output", message);
    }
    const { result, detail, original, candidate: patched } = await compareCase(runner, changes, input, keeper.conceal);
    const [stored = input] = await redactValues([input]);
    results.push({
      id,
      name: input.name,
      evidence: await world.keep(stored),
      redacted: idOf(stored) !== id,
      regression: earlier.has(id),
      result,
      detail,
      captures: {
        before: await keeper.keep(original),
        after: await keeper.keep({ patch: sha256Hex(candidate.patch), ...patched }),
      },
    });
  }
  return results;
}

function idOf(input: Case): string {
  const program = "script" in input ? { name: input.script.name, text: input.script.text } : input.command;
  return sha256Hex(JSON.stringify([program, input.args, input.stdin, input.normalize]));
}
