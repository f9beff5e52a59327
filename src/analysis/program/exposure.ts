// How deep code elsewhere in the tree can change the object in a variable.
import {
  type Call,
  type Expression,
  type ExpressionOf,
  type Fn,
  type Module,
  type Variable,
  WHOLE_EXPORT,
} from "../ir/ir.js";
import { isLoopBody, seesThirdArgument } from "../ir/walk.js";
import type { Mutation } from "./mutation.js";
import type { Program } from "./program.js";

/** How many steps into an object something can change it: 0 for the object itself, 1 for what it holds, and so on. */
export type Depth = number;
export const NEVER: Depth = Number.POSITIVE_INFINITY;

const TESTS =
  /^(includes|has|contains|containsKey|containsValue|indexOf|hasOwnProperty|size|isEmpty|join|index|count|equals|test)$/;
const READERS =
  /^(keys|values|entries|items|keySet|map|filter|some|every|find|forEach|slice|concat|stream|reduce|toArray|copy|toString|\[:\])$/;
const TAKES_CALLBACK = /^(map|filter|some|every|find|forEach|reduce)$/;
const GETTERS = /^(get|getOrDefault|at)$/;
const READING_FUNCTIONS =
  /^(len|sorted|list|tuple|set|frozenset|dict|any|all|enumerate|str|print|\[unpack\]|console\.\w+|JSON\.stringify|Array\.(isArray|from)|Set|Map|Object\.(keys|values|entries|hasOwn|prototype\.hasOwnProperty\.call))$/;
const VIEWS = /^(Object\.freeze|java\.util\.(Arrays\.asList|Collections\.unmodifiable\w+))$/;
const MAX_STEPS = 400;

/** Whose methods an object has: the language's own, none that look at it, or any. */
export type Methods = "built-in" | "inert" | "any";

interface Search {
  steps: number;
  readonly seen: Set<Variable>;
}

export class Exposure {
  readonly #program: Program;
  readonly #mutation: Mutation;
  readonly #known: Record<Methods, Map<Variable, Depth>> = { "built-in": new Map(), inert: new Map(), any: new Map() };

  constructor(program: Program, mutation: Mutation) {
    this.#program = program;
    this.#mutation = mutation;
  }

  of(variable: Variable, methods: Methods): Depth {
    if (!variable.isCaptured && variable.publicNames.length === 0) return NEVER;
    const search = { steps: MAX_STEPS + 4 * variable.reads.length, seen: new Set<Variable>() };
    const depth = this.#known[methods].get(variable) ?? this.#ofVariable(variable, methods, search, true);
    this.#known[methods].set(variable, depth);
    return depth;
  }

  /** The same for the uses that `of` leaves to the interpreter, which are those in the body of a `forEach`. */
  inLoopBody(variable: Variable, body: Fn, methods: Methods): Depth {
    const search = { steps: MAX_STEPS, seen: new Set<Variable>() };
    const uses = variable.reads.filter(({ at }) => at.fn === body);
    return uses.reduce((least, use) => Math.min(least, this.#ofUse(use, methods, search)), NEVER);
  }

  /** Every expression that may load the module, under its name or a computed one. */
  #loadersOf(module: Module): Expression[] {
    const { calls } = this.#program.names(module);
    return [...this.#program.importersOf(module), ...calls.get("require"), ...calls.get("import")];
  }

  #ofVariable(variable: Variable, methods: Methods, search: Search, elsewhereOnly = false): Depth {
    if (search.seen.has(variable)) return NEVER;
    search.seen.add(variable);
    const { module } = variable.owner;
    const names = this.#program.names(module);
    const isMine = (use: Expression): boolean => {
      if (use.kind !== "member") return true;
      const holder = this.#program.define(use.object);
      const found =
        holder.kind === "module" || holder.kind === "class"
          ? this.#program.member(holder, use.name, use.at.fn.module)
          : undefined;
      return holder.kind !== "library" && (found?.kind !== "variable" || found.variable === variable);
    };
    const isFollowed = ({ at: { fn } }: Expression): boolean =>
      fn === variable.owner ||
      (fn.parent === variable.owner &&
        isLoopBody(fn) &&
        !variable.isReassigned &&
        variable.writes.every(({ at }) => at.endLine < fn.line));
    const uses = [
      ...variable.reads.filter((use) => !elsewhereOnly || !isFollowed(use)),
      ...variable.publicNames.flatMap((name) =>
        name === WHOLE_EXPORT ? this.#loadersOf(module) : names.reads.get(name).filter(isMine),
      ),
    ];
    const isOpen = variable.publicNames.some(
      (name) =>
        name !== WHOLE_EXPORT &&
        (this.#program.blindMention(module, name) ||
          (variable.owner.kind === "module" && this.#mutation.leakOf(module))),
    );
    search.steps += variable.publicNames.length > 0 && elsewhereOnly ? 4 * uses.length : 0;
    let least = isOpen ? 0 : NEVER;
    for (const use of uses) if (least > 0) least = Math.min(least, this.#ofUse(use, methods, search));
    search.seen.delete(variable);
    return least;
  }

  #ofUse(use: Expression, methods: Methods, search: Search): Depth {
    const { parent } = use;
    search.steps -= 1;
    if (!parent || search.steps < 0) return 0;
    switch (parent.kind) {
      case "member":
      case "index":
      case "element": {
        if (parent.object !== use) return NEVER;
        const outer = parent.parent;
        if (outer?.kind === "assign" && outer.target === parent) return 0;
        if (parent.kind !== "member") return 1 + this.#ofUse(parent, "any", search);
        if (parent.name === "default") return this.#ofUse(parent, methods, search);
        if (outer?.kind !== "call" || outer.callee !== parent)
          return methods === "inert" ||
            use.at.fn.module.dialect.prototypes ||
            /^[A-Z_\d]+$|^(length|value)$/.test(parent.name)
            ? 1 + this.#ofUse(parent, "any", search)
            : 0;
        return this.#ofMethod(parent, outer, methods, search);
      }
      case "call":
        return parent.callee === use ? NEVER : this.#ofArgument(use, parent, methods, search);
      case "assign":
        if (parent.target.kind !== "variable") return 0;
        return Math.min(
          this.#ofVariable(parent.target.variable, methods, search),
          this.#ofUse(parent, methods, search),
        );
      case "conditional":
        return parent.test === use ? NEVER : this.#ofUse(parent, methods, search);
      case "logical":
      case "cast":
      case "sequence":
        return this.#ofUse(parent, methods, search);
      case "binary":
        if (parent.operator === "extend" && parent.left === use) return 0;
        return ["+", "*", "|", "&", "^", "extend", "other"].includes(parent.operator) ? 1 : NEVER;
      case "list":
        return parent.items.some(({ value, spread }) => value === use && spread) ? 1 : 0;
      case "record":
        return parent.entries.some(({ key, value }) => value === use && !key) ? 1 : 0;
      default:
        return ["evaluate", "if", "switch", "unary", "template"].includes(parent.kind) ? NEVER : 0;
    }
  }

  #ofMethod({ name, at }: ExpressionOf<"member">, call: Call, methods: Methods, search: Search): Depth {
    if (methods === "inert") return 1;
    const { module } = at.fn;
    const namesakes = methods === "any" ? this.#program.names(module).methods.get(name) : [];
    if (namesakes.some(({ self }) => self?.reads.length)) return 0;
    if (TESTS.test(name)) return NEVER;
    if (GETTERS.test(name)) return 1 + this.#ofUse(call, "any", search);
    // Removing from a Java view removes from the map.
    if (module.dialect.enforcesTypes && /^(keySet|values)$/.test(name))
      return Math.min(1, this.#ofUse(call, methods, search));
    const callback =
      TAKES_CALLBACK.test(name) &&
      module.dialect.prototypes &&
      call.args[0] &&
      this.#program.define(call.args[0].value);
    const seesWhole =
      callback && callback.kind !== "library" && (callback.kind !== "function" || seesThirdArgument(callback.fn));
    return READERS.test(name) && !seesWhole ? 1 : 0;
  }

  #ofArgument(use: Expression, call: Call, methods: Methods, search: Search): Depth {
    const callee = this.#program.define(call.callee);
    if (callee.kind === "library" && VIEWS.test(callee.name)) return this.#ofUse(call, methods, search);
    if (callee.kind === "library" && READING_FUNCTIONS.test(callee.name)) return 1;
    if (call.callee.kind === "member" && call.callee.name === "join" && call.callee.object.kind === "literal")
      return NEVER;
    const position = call.args.findIndex(({ value }) => value === use);
    const isPlain = callee.kind === "function" && call.args.every(({ name, spread }) => !name && !spread);
    const parameter = isPlain ? callee.fn.parameters[position] : undefined;
    return parameter && !parameter.gathers && parameter.variable.reflectedAt.length === 0
      ? this.#ofVariable(parameter.variable, methods, search)
      : 0;
  }
}
