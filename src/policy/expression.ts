import type { EntityUidJson, Expr, PatternElem, PolicyJson, TypeAndId } from "@cedar-policy/cedar-wasm/nodejs";

/** One node of a Cedar expression, in one shape for all operators. */
export interface Expression {
  /** The key that Cedar's JSON format uses: `&&`, `.`, `like`, `Var`, `Value`, an extension function's name, … */
  readonly op: string;
  readonly args: readonly Expression[];
  /** A variable's name, the attributes of `.` and `has`, the type of `is`, or the keys of a record. */
  readonly names: readonly string[];
  readonly value?: unknown;
  readonly pattern?: readonly PatternElem[] | undefined;
}

type Operands = Partial<Record<"arg" | "left" | "right" | "in" | "if" | "then" | "else", Expr>> & {
  attr?: string | string[];
  entity_type?: string;
  pattern?: PatternElem[];
};

function readExpression(expr: Expr): Expression {
  const [op, body] = Object.entries(expr)[0] as [string, unknown];
  if (op === "Value") return { op, args: [], names: [], value: body };
  if (typeof body === "string") return { op, args: [], names: [body] };
  if (Array.isArray(body)) return { op, args: body.map(readExpression), names: [] };
  if (op === "Record") {
    const record = body as Record<string, Expr>;
    return { op, args: Object.values(record).map(readExpression), names: Object.keys(record) };
  }
  const operands = body as Operands;
  const { arg, left, right, attr, entity_type, pattern } = operands;
  const args = [arg, left, right, operands.in, operands.if, operands.then, operands.else];
  return {
    op,
    args: args.filter((operand) => operand !== undefined).map(readExpression),
    names: [attr ?? entity_type ?? []].flat(),
    pattern,
  };
}

/** The `when` and `unless` clauses, as expressions that must all be true. */
export function conditionsOf(policy: PolicyJson): Expression[] {
  return policy.conditions.map(({ kind, body }) =>
    kind === "when" ? readExpression(body) : { op: "!", args: [readExpression(body)], names: [] },
  );
}

export function uidOf(entity: EntityUidJson): TypeAndId {
  return "__entity" in entity ? entity.__entity : entity;
}

export function depthOf(expression: Expression): number {
  return 1 + expression.args.reduce((deepest, arg) => Math.max(deepest, depthOf(arg)), 0);
}

/** Whether an expression may ask for the parents of an entity other than the request's own three. */
export function asksAboutOthers({ op, args }: Expression): boolean {
  const testsMembership = op === "in" || (op === "is" && args.length > 1);
  return (testsMembership && args[0]?.op !== "Var") || args.some(asksAboutOthers);
}

/** What expressions can learn from a request's attributes: at most these names, unless they use the context whole. */
export function attributesRead(expressions: readonly Expression[]): { names: Set<string>; wholeContext: boolean } {
  const read = { names: new Set<string>(), wholeContext: false };
  const visit = ({ op, args, names }: Expression): void => {
    const isAccess = op === "." || op === "has";
    if (isAccess) for (const name of names) read.names.add(name);
    if (op === "Var" && names[0] === "context") read.wholeContext = true;
    for (const arg of args) if (!isAccess || arg.op !== "Var") visit(arg);
  };
  expressions.forEach(visit);
  return read;
}
