import type { Place } from "../../source/place.js";
import type { Expression, Fn, Span, Statement } from "./ir.js";

export type IrNode = Expression | Statement;

/** The nodes directly below `node`. The bodies of functions and classes are not among them. */
export function childrenOf(node: IrNode): readonly IrNode[] {
  switch (node.kind) {
    case "member":
    case "element":
      return [node.object];
    case "index":
      return [node.object, node.key];
    case "super":
      return [node.self];
    case "call":
      return [node.callee, ...node.args.map(({ value }) => value)];
    case "template":
      return node.parts;
    case "binary":
    case "logical":
      return [node.left, node.right];
    case "unary":
      return [node.operand];
    case "conditional":
      return [node.test, node.consequent, node.alternate];
    case "list":
      return node.items.map(({ value }) => value);
    case "record":
      return node.entries.flatMap(({ key, value }) => (key ? [key, value] : [value]));
    case "class":
      return node.cls.bases;
    case "assign":
      return [node.target, node.value];
    case "sequence":
      return [...node.statements, node.result];
    case "opaque":
    case "unsupported":
      return node.operands;
    case "cast":
    case "evaluate":
    case "return":
    case "throw":
      return [node.value];
    case "if":
      return [node.test, ...node.consequent, ...node.alternate];
    case "switch":
      return node.cases.flatMap(({ test, body }) => (test ? [test, ...body] : body));
    case "block":
    case "loop":
      return node.body;
    case "try":
      return [...node.body, ...node.handlers.flat(), ...node.finalizer];
    default:
      return [];
  }
}

/** Every node at or below `roots`, parents first. */
export function nodesIn(roots: readonly IrNode[]): IrNode[] {
  const nodes = [...roots];
  for (const node of nodes) {
    for (const child of childrenOf(node)) nodes.push(child);
  }
  return nodes;
}

/** The name by which a call's target is written: `b` in both `a.b()` and `b()`. */
export function nameOf(expression: Expression): string | undefined {
  if (expression.kind === "variable") return expression.variable.name;
  return expression.kind === "member" || expression.kind === "global" ? expression.name : undefined;
}

export function spanOf(fn: Fn): Span {
  return { fn, line: fn.line, endLine: fn.line };
}

export function placeOf({ fn, line, endLine }: Span): Place {
  return { path: fn.module.path, start_line: line, ...(endLine > line && { end_line: endLine }) };
}

export function isSameSpan(a: Span, b: Span): boolean {
  return a.line === b.line && a.endLine === b.endLine && a.fn.module === b.fn.module;
}

/** Whether a callback can get hold of the list that it is called for, which comes as its third argument. */
export function seesThirdArgument(fn: Fn): boolean {
  const readsArguments = (inner: Fn): boolean =>
    nodesIn(inner.body).some(
      (node) =>
        (node.kind === "opaque" && node.why === "`arguments`") || (node.kind === "function" && readsArguments(node.fn)),
    );
  return (
    fn.parameters.length > 2 ||
    fn.parameters.some(({ gathers }) => gathers) ||
    (fn.self !== undefined && readsArguments(fn))
  );
}

export function where({ fn, line }: Span): string {
  return `${fn.module.path}:${line}`;
}

/** Whether the function is the body of `list.forEach(…)`. The interpreter answers for what it does to the objects around it. */
export function isLoopBody({ creation, deferred }: Fn): boolean {
  const call = creation?.parent;
  return (
    !deferred &&
    call?.kind === "call" &&
    call.args.length === 1 &&
    call.callee.kind === "member" &&
    call.callee.name === "forEach" &&
    call.args[0]?.value === creation
  );
}

export function isDiscarded({ parent }: Expression): boolean {
  return parent?.kind === "evaluate" || (parent?.kind === "sequence" && isDiscarded(parent));
}

export function isCallee(use: Expression): boolean {
  return use.parent?.kind === "call" && use.parent.callee === use;
}
