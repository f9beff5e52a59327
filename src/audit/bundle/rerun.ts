// Runs a bundle's witness again, on bodies that are recognised by their hashes alone.
import { asLinks, witnessFaults } from "../../engagement/fix-chain.js";
import { outcomeOf } from "../../engagement/run-outcome.js";
import { type Keeper, keepCapture } from "../../gate/evidence/keeper.js";
import { watchFor } from "../../gate/evidence/watch.js";
import { runWitness } from "../../gate/evidence/witness.js";
import { CannotRun, withRunner } from "../../gate/evidence/workbench.js";
import { SandboxError } from "../../sandbox/errors.js";
import { applyPatch } from "../../sandbox/patch.js";
import type { Runner } from "../../sandbox/runner.js";
import type { Script } from "../../sandbox/script.js";
import { PinnedTree } from "../../source/tree.js";
import { type Bundle, type BundleProblem, digestOf, type FixBundle, isFixBundle } from "./format.js";

export interface Bodies {
  /** The folder of the audited tree. */
  readonly source: string;
  /** The patch and the scripts, by SHA-256. */
  readonly texts: ReadonlyMap<string, string>;
  /** Paths that the scripts must not see. */
  readonly hidden: readonly string[];
  readonly signal?: AbortSignal | undefined;
}

const KEEP_NOTHING: Keeper = { keep: async () => "", keepText: async () => "" };

export async function rerun(bundle: Bundle, bodies: Bodies): Promise<BundleProblem[]> {
  const { source: files, folder_links, bodies: needed } = bundle.manifest;
  const missing = needed.filter((sha256) => !bodies.texts.has(sha256));
  if (missing.length > 0) {
    return missing.map((sha256) => ({
      code: "bundle-body-missing",
      message: `No file given has the SHA-256 ${sha256}.`,
    }));
  }
  const omitted = folder_links.map((link) => ({ ...link, reason: "link" as const }));
  const tree = new PinnedTree(bodies.source, { files, omitted });
  const options = { hidden: bodies.hidden, signal: bodies.signal };
  try {
    const differences = await withRunner(tree, options, (runner) =>
      isFixBundle(bundle) ? rerunFix(runner, bundle, bodies) : rerunReproducers(runner, bundle, bodies),
    );
    return differences.map((message) => ({ code: "bundle-rerun-differs", message }));
  } catch (error) {
    if (!(error instanceof SandboxError || error instanceof CannotRun)) throw error;
    if (error.code !== "tree-changed") return [{ code: error.code, message: error.message }];
    const path = tree.paths.find((each) => "problem" in tree.read(each));
    return [{ code: "bundle-source-differs", message: `${bodies.source} does not hold the ${path} of the manifest.` }];
  }
}

function scriptOf({ name, sha256 }: { name: string; sha256: string }, { texts }: Bodies): Script {
  return { name, text: texts.get(sha256) ?? "" };
}

async function rerunReproducers(runner: Runner, bundle: Bundle, bodies: Bodies): Promise<string[]> {
  const [, { location }, , { reproducers }] = bundle.stages;
  const differences: string[] = [];
  for (const { run, script } of reproducers) {
    const reproducer = scriptOf(script, bodies);
    const capture = await runner.script(reproducer, { watch: await watchFor(location, reproducer, runner.view) });
    const { outcome, why } = outcomeOf({ obstacle: null, execution: await keepCapture(KEEP_NOTHING, capture, {}) });
    if (outcome !== "reproduced") differences.push(`The reproducer ${run} does not fire. ${why}`);
  }
  return differences;
}

async function rerunFix(runner: Runner, { stages }: FixBundle, bodies: Bodies): Promise<string[]> {
  const [, { location }, , { reproducers }, patch, test] = stages;
  const script = scriptOf(test.script, bodies);
  const witness = await runWitness(KEEP_NOTHING, runner, {
    watch: await watchFor(location, script, runner.view),
    patch: patch.sha256,
    changes: await applyPatch(bodies.texts.get(patch.sha256) ?? "", runner.view),
    test: script,
    reproducers: reproducers.map(({ run, script }) => ({ run, script: scriptOf(script, bodies) })),
  });
  return [
    ...(digestOf(witness.files) === digestOf(patch.files)
      ? []
      : ["The patch yields other files than the bundle says."]),
    ...asLinks(witnessFaults({ ...witness, project_tests: null, cases: [] })).map(({ message }) => message),
  ];
}
