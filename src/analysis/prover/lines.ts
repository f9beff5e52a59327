// The code that a finding's lines stand for.
import type { Call, Expression, Fn, Module, Span, Variable } from "../ir/ir.js";
import { type IrNode, nameOf, nodesIn } from "../ir/walk.js";
import { Stopped } from "./obstacle.js";

const BUILDERS = /^(format|formatted|concat|append|join|push|resolve|File|get|of|Path|StringBuilder|StringBuffer)$/;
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
   * Undefined if they build nothing.
   */
  withUses(isSink: (name: string) => boolean): Lines | undefined {
    const builds = (expression: Expression): boolean =>
      expression.kind === "template" ||
      (expression.kind === "binary" && ["+", "extend", "%", "/"].includes(expression.operator)) ||
      (expression.kind === "call" && BUILDERS.test(shortName(expression)));
    const pending = new Set(this.#expressions().filter(builds));
    if (pending.size === 0) return undefined;
    const stretches = [...this.#stretches];
    const followed = new Set<Variable>();
    for (const expression of pending) {
      if (stretches.length > MAX_STRETCHES)
        throw new Stopped("budget", "what these lines build is used in too many places", expression.at);
      stretches.push(expression.at);
      for (const variable of holdersOf(expression, isSink)) {
        if (
          variable.publicNames.length > 0 &&
          (variable.owner.kind !== "module" || variable.owner.module.dialect.prototypes)
        )
          throw new Stopped(
            "no-sink",
            `these lines hold no sink, and ${variable.name} can be used from elsewhere`,
            expression.at,
          );
        if (!followed.has(variable)) for (const read of variable.reads) pending.add(read);
        followed.add(variable);
      }
    }
    return new Lines(this.#module, stretches, true);
  }
}

/** The variables that the value of an expression ends up in. Nothing of it is in the result of a sink. */
function holdersOf(expression: Expression, isSink: (name: string) => boolean): Variable[] {
  const holders: Variable[] = [];
  for (let node: Expression = expression; node.parent; ) {
    const { parent } = node;
    if (parent.kind === "return" || (parent.kind === "assign" && parent.target.kind !== "variable")) {
      throw new Stopped("no-sink", "these lines hold no sink, and what they build leaves the function", node.at);
    }
    if (parent.kind === "assign" && parent.target.kind === "variable") holders.push(parent.target.variable);
    const call = node.kind === "call" ? node : parent.kind === "call" && parent.callee !== node ? parent : undefined;
    let receiver =
      call?.callee.kind === "member" && /^(append|push|add|insert)$/.test(call.callee.name)
        ? call.callee.object
        : undefined;
    while (receiver?.kind === "call" && receiver.callee.kind === "member") receiver = receiver.callee.object;
    if (receiver?.kind === "variable") holders.push(receiver.variable);
    const isConsumed = parent.kind === "call" && !BUILDERS.test(shortName(parent)) && isSink(shortName(parent));
    if (!isExpression(parent) || isConsumed || (parent.kind === "conditional" && parent.test === node)) break;
    node = parent;
  }
  return holders;
}
