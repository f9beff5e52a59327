import type { Case, Expression, Label, Statement } from "../../ir/ir.js";
import type { Syntax } from "../syntax.js";
import { type JavaLowering, typeName } from "./lowering.js";

/** Gives each name in a type or record pattern some part of the subject. */
export function patternBindings(b: JavaLowering, pattern: Syntax | undefined, subject: () => Expression): Statement[] {
  const bindings = pattern
    ?.descendants(() => false)
    .filter(({ type }) => type === "type_pattern" || type === "record_pattern_component");
  return (bindings ?? []).map((binding) => {
    const variable = b.patternVariable(binding.children.at(-1) ?? binding, typeName(binding.children[0]));
    return b.set(binding, variable, b.opaque(binding, "a pattern", [subject()]));
  });
}

function labelTest(b: JavaLowering, label: Syntax, subject: () => Expression): Expression | undefined {
  if (label.has("default") || /\bdefault$/.test(label.text)) return undefined;
  const pattern = label.child("pattern");
  if (pattern) {
    const matches = b.sequence(label, patternBindings(b, pattern, subject), b.coin(label));
    return b.chain(label, "and", [
      matches,
      ...(label.child("guard")?.children ?? []).map((guard) => b.lowerExpression(guard)),
    ]);
  }
  // A bare name may be a constant of the subject's enum, whatever else it means here.
  const tests = label.children.map((value) => {
    const test = b.binary(label, "equals", subject(), b.lowerExpression(value));
    return value.type === "identifier" && !/^(String|int|char)$/.test(b.lookUp(value.text)?.type ?? "")
      ? b.coin(label)
      : test;
  });
  return b.chain(label, "or", tests);
}

/** `finish` says what becomes of an expression after an arrow. */
export function lowerSwitch(
  b: JavaLowering,
  node: Syntax,
  end: Label,
  finish: (value: Expression) => Statement,
): Statement[] {
  const statements: Statement[] = [];
  const header = node.field("condition") ?? node;
  const subject = b.once(header, b.operand(node, "condition"), statements);
  const lowerClause = (clause: Syntax): Case[] => {
    const tests = clause.all("switch_label").map((label) => labelTest(b, label, subject));
    const rest = clause.children.filter(({ type }) => type !== "switch_label");
    const isRule = clause.type === "switch_rule";
    const value = isRule ? clause.child("expression_statement") : undefined;
    const body = value ? [finish(b.expression(value.children[0], value))] : b.statements(rest);
    if (isRule) body.push({ kind: "jump", label: end });
    return tests.map((test, index) => ({ test, body: index === tests.length - 1 ? body : [] }));
  };
  const clauses = node.field("body")?.children ?? [];
  const cases = b.nested(() =>
    clauses.flatMap((clause) =>
      clause.type === "switch_rule" ? b.nested(() => lowerClause(clause)) : lowerClause(clause),
    ),
  );
  return [...statements, { kind: "switch", at: b.at(header), cases }];
}

export function lowerSwitchExpression(b: JavaLowering, node: Syntax): Expression {
  const target = { result: b.temporary(node), label: Symbol() };
  b.switches.push(target);
  const body = lowerSwitch(b, node, target.label, (value) => b.set(node, target.result, value));
  b.switches.pop();
  // The compiler makes sure that some case is taken.
  body.push({ kind: "throw", value: b.literal(node, null) });
  return b.sequence(node, [{ kind: "block", label: target.label, body }], b.read(node, target.result));
}
