// The code that a finding's lines stand for.
import type { World } from "../interpreter/world.js";
import type { Call, Expression, Fn, Module, Span, Variable } from "../ir/ir.js";
import { type IrNode, nameOf, nodesIn } from "../ir/walk.js";
import { Stopped } from "./obstacle.js";

const BUILDERS = /^(format|formatted|concat|append|join|push|resolve|File|get|of|Path|StringBuilder|StringBuffer)$/;
const COLLECTS =
  /^(append|push|unshift|insert|extend|update|offer|write|set|(add|put)(All|First|Last|Element|IfAbsent)?|setdefault)$/;
const MAX_STRETCHES = 100;

function isExpression(node: IrNode): node is Expression {
  return "at" in node && node.kind !== "loop" && node.kind !== "switch";
}

function shortName({ callee }: Call): string {
  return nameOf(callee)?.split(".").at(-1) ?? "";
}

/** Some stretches of lines in one file. */
export class Lines {
  /** Whether every use of what the lines build is among them. */
  readonly followsUses: boolean;
  readonly #module: Module;
  readonly #stretches: readonly { line: number; endLine: number }[];

  constructor(module: Module, stretches: readonly { line: number; endLine: number }[], followsUses = false) {
    this.followsUses = followsUses;
    this.#module = module;
    this.#stretches = stretches;
  }

  readonly overlap = ({ fn, line, endLine }: Span): boolean =>
    fn.module === this.#module && this.#stretches.some((stretch) => stretch.line <= endLine && line <= stretch.endLine);

  #expressions(): Expression[] {
    const near = this.#module.functions.filter((fn) => this.overlap({ fn, line: fn.line, endLine: fn.endLine }));
    return near.flatMap((fn) =>
      nodesIn([...fn.body, ...fn.parameters.flatMap(({ fallback }) => fallback ?? [])])
        .filter(isExpression)
        .filter(({ at }) => this.overlap(at)),
    );
  }

  /** The functions that have code in these lines. */
  functions(): Fn[] {
    const isOnlyAround = (expression: Expression): boolean => {
      const value = expression.kind === "assign" ? expression.value : expression;
      return (
        value.kind === "function" ||
        value.kind === "class" ||
        value.kind === "record" ||
        (value.kind === "variable" && value.parent?.kind === "assign" && value.parent.target === value)
      );
    };
    const acting = this.#expressions().filter(
      (expression) =>
        !isOnlyAround(expression) &&
        (["call", "assign", "unsupported"].includes(expression.kind) || expression.parent?.kind === "return"),
    );
    return [...new Set(acting.map(({ at }) => at.fn))];
  }

  /**
   * For lines that only build a string or a path: these, and all lines that use it or something made from it.
   * Undefined if they build nothing. With `byAnyCall`, whatever a call returns counts as built.
   */
  withUses(world: World, byAnyCall: boolean): Lines | undefined {
    const builds = (expression: Expression): boolean =>
      expression.kind === "template" ||
      (expression.kind === "binary" && ["+", "extend", "%", "/"].includes(expression.operator)) ||
      (expression.kind === "call" && (byAnyCall || BUILDERS.test(shortName(expression))));
    const pending = new Set(this.#expressions().filter(builds));
    if (pending.size === 0) return undefined;
    const stretches = [...this.#stretches];
    const followed = new Set<Variable>();
    for (const expression of pending) {
      if (stretches.length > MAX_STRETCHES)
        throw new Stopped("budget", "what these lines build is used in too many places", expression.at);
      stretches.push(expression.at);
      for (const variable of holdersOf(world, expression)) {
        if (isUsedElsewhere(world, variable))
          throw new Stopped(
            "aliasing",
            `these lines build ${variable.name}, which can be used from elsewhere`,
            expression.at,
          );
        if (!followed.has(variable)) for (const read of variable.reads) pending.add(read);
        followed.add(variable);
      }
    }
    return new Lines(this.#module, stretches, true);
  }
}

/** Python publishes every top-level name, so there it matters whether any other file uses it. */
function isUsedElsewhere({ program, mutation }: World, { publicNames, owner }: Variable): boolean {
  const { module } = owner;
  if (owner.kind !== "module" || module.dialect.prototypes) return publicNames.length > 0;
  return publicNames.some(
    (name) =>
      program.names(module).reads.get(name).length > 0 || program.blindMention(module, name) || mutation.leakOf(module),
  );
}

function leaves(at: Span): Stopped {
  return new Stopped("aliasing", "what these lines build leaves the function", at);
}

/** The variable whose object a call such as `list.add(value)` adds to. It must be the only name of that object so far. */
function collectorOf(call: Call): Variable | undefined {
  if (call.callee.kind !== "member" || !COLLECTS.test(call.callee.name)) return undefined;
  let receiver = call.callee.object;
  while (receiver.kind === "call" && receiver.callee.kind === "member" && receiver.callee.name === "append")
    receiver = receiver.callee.object;
  const isNew = (value: Expression): boolean =>
    value.kind === "call"
      ? value.constructs === true || /^(list|set|dict|StringIO)$/.test(shortName(value))
      : ["list", "record", "literal"].includes(value.kind);
  if (isNew(receiver)) return undefined;
  const variable = receiver.kind === "variable" ? receiver.variable : undefined;
  if (!variable?.writes.length || !variable.writes.every(({ value }) => isNew(value))) throw leaves(call.at);
  return variable;
}

/** The variables that the value of an expression ends up in. Nothing of it is in the result of a sink. */
function holdersOf({ program, entries }: World, expression: Expression): Variable[] {
  const { fn } = expression.at;
  const isSink = (call: Call): boolean =>
    !BUILDERS.test(shortName(call)) && program.catalog.isSinkName(fn.module, shortName(call));
  const answers = (route: Fn): boolean => entries.all.get(route)?.returns === "body";
  const callsOf = ({ name }: Fn): readonly Call[] => program.names(fn.module).calls.get(name);
  const isForwarded = ({ parent, at }: Call): boolean =>
    parent?.kind === "return" && answers(at.fn) && callsOf(at.fn).length === 0;
  const isOnlyAnswered = answers(fn) && callsOf(fn).every(isForwarded);
  const holders: Variable[] = [];
  for (let node: Expression = expression; node.parent; ) {
    const { parent } = node;
    const isYielded = parent.kind === "opaque" && fn.deferred === "generator";
    const isStored = parent.kind === "assign" && parent.target.kind !== "variable";
    if ((parent.kind === "return" && !isOnlyAnswered) || isYielded || isStored) throw leaves(node.at);
    if (parent.kind === "assign" && parent.target.kind === "variable") holders.push(parent.target.variable);
    const calls = [node, parent].filter((call): call is Call => call.kind === "call" && call.callee !== node);
    holders.push(...calls.flatMap((call) => (isSink(call) ? [] : (collectorOf(call) ?? []))));
    const isConsumed = parent.kind === "call" && isSink(parent);
    if (!isExpression(parent) || isConsumed || (parent.kind === "conditional" && parent.test === node)) break;
    node = parent;
  }
  return holders;
}
