import type { Use } from "../contexts/judge.js";
import type { Assignment, Expression, Fn, Label, Module, Span, Statement, Variable } from "../ir/ir.js";
import { uniteTaints } from "../values/blur.js";
import { join } from "../values/join.js";
import { derived, isBuilt } from "../values/text.js";
import { type Frame, NONE, NOTHING, type Origin, type Taint, type Value } from "../values/value.js";
import { Exhausted } from "./exhausted.js";
import { evaluate } from "./expressions.js";
import { Heap } from "./heap.js";
import { type Arguments, inline, type Target } from "./invoke.js";
import { State } from "./state.js";
import { execute } from "./statements.js";
import type { World } from "./world.js";

/** A sink that was reached, with all that can be its operands. */
export interface Hit extends Use {
  readonly name: string;
  readonly isWatched: boolean;
  /** It only makes an object, such as a `File`, that may be checked before it is used. */
  readonly prepares?: boolean | undefined;
  /** It is a sink only if the value turns out to be a string. */
  readonly isImplied?: boolean | undefined;
}

/** Data that leaves the function for another node of the dataflow graph. */
export interface Flow {
  readonly value: Value;
  readonly to: Origin;
  readonly at: Span;
  readonly note: string;
}

export interface Doubt {
  readonly code: string;
  readonly message: string;
  readonly at: Span;
}

/** A way out of a statement other than its end: to a block, or, without a label, out of the function. */
export interface Jump {
  readonly label: Label | undefined;
  readonly state: State;
  readonly value: Value;
}

export interface RunOptions {
  /** How many steps the run may spend inside the functions that it calls. */
  readonly allowance: number;
  /** Whether to record what the function's variables ever hold. */
  readonly summarizes?: boolean;
  /** The code that a proof is about. */
  readonly watches?: (at: Span) => boolean;
  /** Whether all that is written to the page matters, as it decides where later output lands. */
  readonly followsOutput?: boolean;
  /** Calls and closures that must be followed into these functions, whatever else they may reach. */
  readonly forced?: ReadonlyMap<Expression, Fn>;
  /** It runs to see what its assignments store, for a proof that is this many shared variables away. */
  readonly hops?: number;
}

/** Objects that stand for a text and, unlike Java's paths, are no sink where they are made. */
const UNJUDGED_TEXTS = ["Path", "Url", "java.net.URL", "java.net.URI"];
const MAX_NESTING = 600;
const STEPS = { base: 20_000, perNode: 60, most: 400_000 };

/** One abstract execution of a function, and of what it calls. It covers every real execution, or throws `Exhausted`. */
export class Run {
  readonly world: World;
  readonly root: Fn;
  readonly options: RunOptions;
  readonly heap = new Heap(this);
  state = new State();
  frame: Frame;
  jumps: Jump[] = [];
  /** For each open `try`, all states in which its body may have been left. */
  handlers: State[] = [];
  /** The taints of all that the innermost `try` may have thrown so far. */
  thrown: readonly Taint[] = NONE;
  /** The functions being run, outermost first. */
  readonly stack: Fn[] = [];
  /** For each call being run that stands in watched code, the id of the first object that it makes. */
  readonly watchedCalls: number[] = [];
  nextSlot = 0;
  steps = 0;
  stepsInCalls = 0;

  readonly hits: Hit[] = [];
  readonly flows: Flow[] = [];
  readonly doubts: Doubt[] = [];
  readonly modules = new Set<Module>();
  readonly assumptions = new Set<string>();
  /** All that the root's variables were given, and what each closure found in them when it was made. */
  readonly assigned = new Map<Variable, Value>();
  readonly captured = new Map<Fn, Map<Variable, Value>>();
  /** What each of the root's assignments can store. */
  readonly stored = new Map<Assignment, Value>();
  /** Whether watched code builds a text of outside data that it leaves for other lines. */
  builds = false;
  /** The element that each open loop over a collection is at. */
  readonly elements = new Map<Expression, Value>();
  readonly #limit: number;

  constructor(world: World, root: Fn, options: RunOptions) {
    this.world = world;
    this.root = root;
    this.options = options;
    this.frame = { fn: root, base: 0, enclosing: undefined };
    this.#limit = Math.min(STEPS.base + STEPS.perNode * root.size, STEPS.most) + 4 * options.allowance;
  }

  get summarizes(): boolean {
    return this.options.summarizes ?? false;
  }

  /** Nothing that this run finds goes into a proof. */
  get isTracing(): boolean {
    return !this.options.watches && !this.summarizes;
  }

  get isInRoot(): boolean {
    return this.stack.length <= 1;
  }

  isWatched(at: Span): boolean {
    return this.watchedCalls.length > 0 || (this.options.watches?.(at) ?? false);
  }

  evaluate(expression: Expression): Value {
    if (this.state.isDead) return NOTHING;
    this.#enter();
    const value = evaluate(this, expression);
    this.world.nesting -= 1;
    const { parent, at } = expression;
    const isLeft = parent?.kind === "assign" || (parent?.kind === "return" && !isJoinedAtOnce(at.fn));
    this.builds ||= isLeft && (this.options.watches?.(at) ?? false) && isBuilt(value, UNJUDGED_TEXTS);
    return this.state.isDead ? NOTHING : this.state.current(value);
  }

  execute(statements: readonly Statement[]): void {
    this.#enter();
    for (const statement of statements) if (!this.state.isDead) execute(this, statement);
    this.world.nesting -= 1;
  }

  inline(target: Target, args: Arguments | undefined, at: Span): Value {
    return inline(this, target, args, at);
  }

  /** Counts work. Only `spend` stops the run. */
  charge(steps: number): void {
    this.steps += steps;
    if (!this.isInRoot) this.stepsInCalls += steps;
  }

  spend(steps: number): void {
    this.charge(steps);
    if (this.steps > this.#limit) throw new Exhausted();
  }

  fork(): State {
    this.spend(this.state.size / 16);
    return this.state.clone();
  }

  /** Continues where the paths meet, with any of the values that they bring. */
  meet(paths: readonly { state: State; value: Value }[]): Value {
    const live = paths.filter(({ state }) => !state.isDead);
    const [first] = live;
    if (!first || live.length === 1) {
      this.state = first?.state ?? State.dead();
      return first?.value ?? NOTHING;
    }
    const shared = new Map(
      [...first.state.facts].filter(([id, fact]) => live.every(({ state }) => state.facts.get(id) === fact)),
    );
    const value = live.map((path) => path.state.carrying(path.value, shared)).reduce(join);
    this.spend((live.length * first.state.size) / 16 + value.options.length / 4);
    this.state = live.map(({ state }) => state).reduce(State.meet);
    return value;
  }

  /** Runs each of the alternatives from the present state. */
  eachOf(alternatives: readonly (() => Value)[]): Value {
    if (alternatives[0] && alternatives.length === 1) return alternatives[0]();
    const start = this.state;
    const paths = alternatives.map((alternative, index) => {
      this.state = start;
      if (index < alternatives.length - 1) this.state = this.fork();
      const value = alternative();
      return { state: this.state, value };
    });
    return this.meet(paths);
  }

  flow(value: Value, to: Origin, at: Span, note: string): void {
    if (this.isTracing) this.flows.push({ value: this.heap.snapshot(value, at), to, at, note });
  }

  /** Notes for the tracer that an exception may carry the value. */
  mayThrow(value: Value, at: Span): void {
    if (this.isTracing) this.thrown = uniteTaints(this.thrown, derived(this.heap.taintsIn(value, at)));
  }

  /** Data that is put into an object flows to the variables and fields that the object was read from. */
  store(value: Value, holder: readonly Taint[], at: Span, member?: string): void {
    for (const { origin, isHeld } of member === undefined ? holder : this.world.membersOf(holder, member))
      if (isHeld && this.isInRoot) this.flow(value, origin, at, `stored in ${origin.note}`);
  }

  /** A text that watched code puts out of reach may be what the finding is about, and its sink is then not known. */
  keep(value: Value, at: Span): void {
    if (this.isWatched(at) && isBuilt(value))
      this.doubt("unknown-call", "a text with outside data in it is kept for code that was not followed", at);
  }

  doubt(code: string, message: string, at: Span): void {
    if (this.doubts.length < 10) this.doubts.push({ code, message, at });
  }

  #enter(): void {
    this.spend(1);
    this.world.nesting += 1;
    if (this.world.nesting > MAX_NESTING) throw new Exhausted();
  }
}

/** The callback in `list.map(callback).join()`. What it returns is seen again in the joined text. */
function isJoinedAtOnce({ creation }: Fn): boolean {
  const call = creation?.parent;
  const isMapping = call?.kind === "call" && call.callee.kind === "member" && call.callee.name === "map";
  return isMapping && call.parent?.kind === "member" && call.parent.name === "join";
}
