// What the assignments to a shared variable or a field can put there, in whatever order they run.
import type { Assignment, Fn } from "../ir/ir.js";
import { anyOf } from "../values/join.js";
import { NOTHING, type Value } from "../values/value.js";
import type { Run } from "./run.js";
import type { World } from "./world.js";

const ALLOWANCE = 2000;
const MAX_ASSIGNMENTS = 24;
/** An assignment may read another shared variable, and so on, this many times. */
const MAX_HOPS = 2;
/** Each hop starts at a fixed depth of the interpreter's recursion, so that its result is the same for all who ask. */
const NESTING_PER_HOP = 150;

const runs = new WeakMap<Fn, (Run | undefined)[]>();

function runOf(world: World, fn: Fn, hops: number): Run | undefined {
  const known = runs.get(fn) ?? [];
  runs.set(fn, known);
  if (hops in known) return known[hops];
  const { nesting } = world;
  world.nesting = hops * NESTING_PER_HOP;
  const { run, isExhausted } = world.run(fn, { allowance: ALLOWANCE, watches: () => false, hops });
  world.nesting = nesting;
  known[hops] = isExhausted || run.doubts.length > 0 ? undefined : run;
  return known[hops];
}

/** Undefined if that is not known. Only a proof asks: the tracer has its own edges to such places. */
export function assignedBy(run: Run, assignments: readonly Assignment[]): Value | undefined {
  const hops = (run.options.hops ?? 0) + 1;
  const isAffordable =
    hops <= MAX_HOPS && assignments.length <= MAX_ASSIGNMENTS && run.world.nesting <= hops * NESTING_PER_HOP;
  if (!run.options.watches || !isAffordable) return undefined;
  const values: Value[] = [];
  for (const assignment of assignments) {
    const writer = runOf(run.world, assignment.at.fn, hops);
    const value = writer && (writer.stored.get(assignment) ?? NOTHING);
    // An object that is shared can be changed by whoever reads it.
    if (!value || value.options.some(({ kind }) => kind === "frozen")) return undefined;
    for (const module of writer.modules) run.modules.add(module);
    for (const assumption of writer.assumptions) run.assumptions.add(assumption);
    values.push(value);
  }
  return anyOf(values);
}
