// A copy of the pinned tree in the sandbox.
import { availableParallelism } from "node:os";
import type { Obstacle } from "../../engagement/runs.js";
import { FindgateError } from "../../errors.js";
import { SandboxError } from "../../sandbox/errors.js";
import { Runner, type RunnerOptions } from "../../sandbox/runner.js";
import { TreeView, type ViewFile, type ViewLink } from "../../sandbox/view.js";
import type { PinnedTree } from "../../source/tree.js";
import type { Workspace } from "../../workspace.js";
import type { World } from "../observing/world.js";

/** Something stands in the way of a run. It is recorded as the run's obstacle, and is no error of the request. */
export class CannotRun extends FindgateError<
  "no-location" | "unsupported-language" | "unsupported-script" | "tree-changed" | "too-much-output"
> {
  constructor(code: CannotRun["code"], message: string) {
    super("input", code, message);
  }
}

let freeSlots = availableParallelism();
const waiting: (() => void)[] = [];

/** Lends `use` a runner on a fresh copy of the tree. Copies take turns, so that many callers cannot add up their limits. */
export async function withRunner<T>(
  tree: PinnedTree,
  options: RunnerOptions,
  use: (runner: Runner) => Promise<T>,
): Promise<T> {
  if (freeSlots > 0) freeSlots -= 1;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  let view: TreeView | undefined;
  try {
    options.signal?.throwIfAborted();
    view = await TreeView.create(contentsOf(tree), { dependenciesFrom: tree.root });
    return await use(new Runner(view, { ...options, hidden: [...options.hidden, tree.root] }));
  } finally {
    const next = waiting.shift();
    if (next) next();
    else freeSlots += 1;
    await view?.remove();
  }
}

/** `withRunner` for an action: what keeps it from running comes back as an obstacle, to be journaled. */
export async function tryRunning<T>(
  world: World,
  seconds: number | undefined,
  use: (runner: Runner) => Promise<T>,
): Promise<{ seen: T | null; obstacle: Obstacle | null }> {
  const { tree } = await world.pinned();
  const options = {
    hidden: hiddenPaths(world.gate.workspace),
    signal: world.signal,
    limits: seconds ? { seconds } : {},
  };
  try {
    return { seen: await withRunner(tree, options, use), obstacle: null };
  } catch (error) {
    if (!(error instanceof SandboxError || error instanceof CannotRun)) throw error;
    return { seen: null, obstacle: { code: error.code, message: error.message } };
  }
}

/** The keys and the journal are named as well, since either may be a link out of the workspace. */
export function hiddenPaths({ root, keys, journals }: Workspace): string[] {
  return [root, keys, journals];
}

function* contentsOf(tree: PinnedTree): Iterable<ViewFile | ViewLink> {
  for (const { path, link } of tree.manifest.files) {
    const file = link === undefined ? tree.read(path) : { path, link };
    if (!("problem" in file)) yield file;
    else if (file.problem !== "too-large") {
      const message = `Nothing was run, because ${path} is no longer as it was pinned. Restore it, or run \`findgate repin\`.`;
      throw new CannotRun("tree-changed", message);
    }
  }
  for (const { path, link } of tree.manifest.omitted ?? []) if (link !== undefined) yield { path, link };
}
