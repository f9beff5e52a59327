import type { Expression, Fn, Module, Span, Variable } from "../ir/ir.js";
import { spanOf } from "../ir/walk.js";
import { Entries } from "../program/entries.js";
import { Exposure } from "../program/exposure.js";
import { Fields } from "../program/fields.js";
import { Mutation } from "../program/mutation.js";
import type { Program } from "../program/program.js";
import { uniteTaints } from "../values/blur.js";
import type { Origin, Taint, Value } from "../values/value.js";
import { Exhausted } from "./exhausted.js";
import { Run, type RunOptions } from "./run.js";

/** What other functions can find in a function's variables, whoever called it. */
export interface Summary {
  readonly assigned: ReadonlyMap<Variable, Value>;
  readonly captured: ReadonlyMap<Fn, ReadonlyMap<Variable, Value>>;
  readonly modules: ReadonlySet<Module>;
  readonly assumptions: ReadonlySet<string>;
  /** Why it may leave something out. */
  readonly gap: string | undefined;
}

const SUMMARY_ALLOWANCE = 2000;
const MAX_OPEN_SUMMARIES = 12;

/** The program, and what every run of it shares. */
export class World {
  readonly program: Program;
  readonly fields: Fields;
  readonly mutation: Mutation;
  readonly exposure: Exposure;
  readonly entries: Entries;
  /** The depth of the interpreter's own recursion, across runs that start other runs. */
  nesting = 0;
  readonly #origins = new Map<Expression | Variable | Fn | string, Origin>();
  readonly #stores = new Map<Variable | string, Origin>();
  readonly #members = new Map<Origin, Map<string, Origin>>();
  readonly #summaries = new Map<Fn, Summary>();
  readonly #open = new Map<Fn, Run>();

  constructor(program: Program) {
    this.program = program;
    this.fields = new Fields(program);
    this.mutation = new Mutation(program, this.fields);
    this.exposure = new Exposure(program, this.mutation);
    this.entries = new Entries(program);
    // Summaries can depend on each other in a circle. Making them all now, in one order, keeps answers repeatable.
    for (const module of inImportOrder(program)) {
      for (const fn of module.functions) {
        if (fn.variables.some(({ isCaptured, publicNames }) => isCaptured || publicNames.length > 0)) this.summary(fn);
      }
    }
  }

  origin(key: Expression | Variable | Fn | string, kind: Origin["kind"], at: Span, note: string, fn?: Fn): Origin {
    const known = (kind === "store" ? this.#stores : this.#origins) as Map<typeof key, Origin>;
    const origin = known.get(key) ?? { kind, at, note, fn };
    known.set(key, origin);
    return origin;
  }

  /** The nodes for one member of the objects that these variables and fields hold. */
  membersOf(holders: readonly Taint[], name: string): Taint[] {
    return holders.flatMap(({ origin: holder, isHeld }) => {
      if (!isHeld || holder.isMember) return [];
      const members = this.#members.get(holder) ?? new Map<string, Origin>();
      const origin = members.get(name) ?? { ...holder, note: `${holder.note}.${name}`, isMember: true };
      this.#members.set(holder, members.set(name, origin));
      return [{ origin, trail: undefined, isHeld }];
    });
  }

  /** The taints of one member: its own nodes and its holder's. What is put into it goes to the nearest node alone. */
  taintsOfMember(holders: readonly Taint[], name: string): readonly Taint[] {
    const own = this.membersOf(holders, name);
    const inherited = holders.map((taint) =>
      taint.isHeld && !taint.origin.isMember ? { ...taint, isHeld: false } : taint,
    );
    return own.length === 0 ? holders : uniteTaints(own, inherited);
  }

  /** Runs a function with nothing known about its arguments. */
  run(fn: Fn, options: RunOptions): { run: Run; isExhausted: boolean } {
    const run = new Run(this, fn, options);
    const { nesting } = this;
    if (options.summarizes) this.#open.set(fn, run);
    try {
      run.inline({ fn }, undefined, spanOf(fn));
      return { run, isExhausted: false };
    } catch (error) {
      if (!(error instanceof Exhausted)) throw error;
      return { run, isExhausted: true };
    } finally {
      this.nesting = nesting;
      if (options.summarizes) this.#open.delete(fn);
    }
  }

  summary(fn: Fn): Summary | undefined {
    const known = this.#summaries.get(fn);
    if (known || this.#open.has(fn) || this.#open.size >= MAX_OPEN_SUMMARIES) return known;
    const { run, isExhausted } = this.run(fn, { allowance: SUMMARY_ALLOWANCE, summarizes: true });
    const frozen = (values: ReadonlyMap<Variable, Value>): Map<Variable, Value> =>
      new Map([...values].map(([variable, value]) => [variable, run.heap.overTime(value, variable.at)]));
    const summary: Summary = {
      assigned: frozen(run.assigned),
      captured: new Map([...run.captured].map(([closure, values]) => [closure, frozen(values)])),
      modules: run.modules,
      assumptions: run.assumptions,
      gap: isExhausted
        ? "set by code that is too long to follow"
        : run.doubts[0] && `set by code that is not understood (${run.doubts[0].message})`,
    };
    this.#summaries.set(fn, summary);
    return summary;
  }

  /** The value of a variable that is assigned once, while the summary of its function is still being made. */
  early(variable: Variable): Value | undefined {
    const value = variable.isReassigned ? undefined : this.#open.get(variable.owner)?.assigned.get(variable);
    const isSettled = value?.options.every(
      (option) => option.kind !== "object" && (option.kind !== "constant" || option.value !== undefined),
    );
    if (!value || !isSettled) return undefined;
    return {
      ...value,
      options: value.options.map((option) =>
        option.kind === "function" ? { kind: "function", fn: option.fn } : option,
      ),
    };
  }
}

/** Imported modules before those that import them. */
function inImportOrder(program: Program): Module[] {
  const seen = new Set<Module>();
  const order: Module[] = [];
  const pending = program.modules.map((module) => ({ module, isEntered: false }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { module, isEntered } = next;
    if (isEntered) order.push(module);
    if (seen.has(module)) continue;
    seen.add(module);
    pending.push({ module, isEntered: true });
    for (const { at } of program.importersOf(module)) pending.push({ module: at.fn.module, isEntered: false });
  }
  return order.reverse();
}
