import type { Argument, Entry, Expression, Operator, Statement } from "../../ir/ir.js";
import { commonOperator, type Lowering } from "../builder.js";
import { unescapeLiteral } from "../escapes.js";
import type { Syntax } from "../syntax.js";
import { lowerClass, lowerFunction } from "./functions.js";
import { lowerExportAssignment, ownExports } from "./modules.js";
import { bind, keyOf, property } from "./patterns.js";

const EQUALITY: Readonly<Record<string, Operator>> = {
  "===": "equals",
  "!==": "equals",
  "==": "loosely-equals",
  "!=": "loosely-equals",
};
/** Tags that only tidy their text. Others, such as sql`…` and html`…`, exist to keep their values apart from it. */
const PLAIN_TAG = /^(String\.raw|dedent|outdent|stripIndents?|oneLine)$/;
const LOGICAL: Readonly<Record<string, "and" | "or" | "nullish">> = { "&&": "and", "||": "or", "??": "nullish" };

export function lowerExpression(b: Lowering, node: Syntax): Expression {
  const inner = (): Expression => b.expression(node.children[0], node);
  switch (node.type) {
    case "identifier":
    case "shorthand_property_identifier":
    case "undefined":
      return lowerName(b, node);
    case "this":
      return b.lookUp("this") ? b.name(node, "this") : b.opaque(node, "`this`");
    case "super": {
      const owner = b.lookUp("this")?.owner.owner;
      return owner ? b.make(node, { kind: "super", self: b.name(node, "this"), owner }) : b.unsupported(node);
    }
    case "true":
    case "false":
      return b.literal(node, node.type === "true");
    case "null":
      return b.literal(node, null);
    case "number": {
      const value = /^0\d/.test(node.text) ? Number.NaN : Number(node.text.replaceAll("_", ""));
      return Number.isNaN(value) ? b.opaque(node, "a number", [], "number") : b.literal(node, value);
    }
    case "string":
      return b.literal(node, unescapeLiteral(node.text.slice(1, -1), String));
    case "template_string": {
      const parts = templateParts(b, node);
      const [only] = parts;
      const isPlain = parts.length === 1 && !node.child("template_substitution");
      return isPlain && only ? only : b.make(node, { kind: "template", parts });
    }
    case "regex":
      return b.make(node, {
        kind: "pattern",
        source: node.field("pattern")?.text ?? "",
        flags: node.field("flags")?.text ?? "",
      });
    case "parenthesized_expression":
    case "as_expression":
    case "satisfies_expression":
    case "non_null_expression":
    case "instantiation_expression":
      return inner();
    case "type_assertion":
      return b.expression(node.children.at(-1), node);
    case "await_expression":
      return awaited(inner());
    case "yield_expression":
      return b.opaque(node, "the result of `yield`", node.children.length > 0 ? [inner()] : []);
    case "sequence_expression": {
      const effects = node.children.slice(0, -1).map((child) => b.run(b.lowerExpression(child)));
      return b.sequence(node, effects, b.expression(node.children.at(-1), node));
    }
    case "array":
      return b.make(node, { kind: "list", collection: "list", items: lowerItems(b, node) });
    case "object":
      return lowerObject(b, node);
    case "function_expression":
    case "generator_function":
    case "arrow_function":
      return b.closure(node, lowerFunction(b, node, "function", node.field("name")?.text ?? ""));
    case "class":
      return lowerClass(b, node);
    case "meta_property":
    case "import":
      return b.make(node, { kind: "global", name: node.text });
    case "nested_identifier":
    case "member_expression":
      return ownExports(b, node) ?? b.member(node, b.operand(node, "object"), node.field("property")?.text ?? "");
    case "subscript_expression":
      return property(b, node, b.operand(node, "object"), b.operand(node, "index"));
    case "call_expression":
      return lowerCall(b, node);
    case "new_expression":
      return b.call(node, b.operand(node, "constructor"), lowerArguments(b, node.field("arguments")), true);
    case "assignment_expression":
      return lowerAssignment(b, node);
    case "augmented_assignment_expression":
      return lowerCompoundAssignment(b, node);
    case "update_expression":
      return b.increment(node, b.operand(node, "argument"));
    case "unary_expression":
      return lowerUnary(b, node);
    case "binary_expression":
      return lowerBinary(b, node, node.tokens[0] ?? "", b.operand(node, "left"), b.operand(node, "right"));
    case "ternary_expression":
      return b.make(node, {
        kind: "conditional",
        test: b.operand(node, "condition"),
        consequent: b.operand(node, "consequence"),
        alternate: b.operand(node, "alternative"),
      });
    case "jsx_element":
    case "jsx_self_closing_element":
      return b.opaque(node, "a JSX element", jsxOperands(b, node), "unrelated");
    default:
      return b.unsupported(node);
  }
}

function awaited(value: Expression): Expression {
  if (value.kind === "call") value.awaited = true;
  // This is how an optional call is lowered.
  if (value.kind === "conditional") for (const side of [value.consequent, value.alternate]) awaited(side);
  return value;
}

function lowerName(b: Lowering, node: Syntax): Expression {
  const name = node.text;
  if (name.includes("\\")) b.flaw(node, "it spells a name with an escape");
  if (b.lookUp(name)) return b.name(node, name);
  if (name === "undefined") return b.literal(node, undefined);
  if (name === "eval") b.reflects(node);
  if (name === "arguments") {
    const fn = b.lookUp("this")?.owner ?? b.fn;
    for (const { variable } of fn.parameters) variable.reflectedAt.push(b.at(node));
    return b.opaque(node, "`arguments`");
  }
  return ownExports(b, node) ?? b.name(node, name);
}

function templateParts(b: Lowering, node: Syntax): Expression[] {
  return node.children.map((child) =>
    child.type === "template_substitution"
      ? b.expression(child.children[0], child)
      : b.literal(child, unescapeLiteral(child.text.replaceAll("\r\n", "\n"), String)),
  );
}

function lowerArguments(b: Lowering, list: Syntax | undefined): Argument[] {
  return (list?.children ?? []).map((child) =>
    child.type === "spread_element"
      ? { value: b.expression(child.children[0], child), spread: true }
      : { value: b.lowerExpression(child) },
  );
}

function lowerItems(b: Lowering, array: Syntax): Argument[] {
  const items = lowerArguments(b, array);
  const last = array.children.at(-1);
  const hasGaps = last && array.countBefore(last, ",") >= items.length;
  return hasGaps ? [{ value: b.opaque(array, "an array with gaps"), spread: true }, ...items] : items;
}

function lowerObject(b: Lowering, node: Syntax): Expression {
  let isPlain = true;
  const entries = node.children.map((child): Entry => {
    if (child.type === "spread_element") return { value: b.expression(child.children[0], child) };
    if (child.type === "shorthand_property_identifier")
      return { key: b.literal(child, child.text), value: lowerName(b, child) };
    const key = keyOf(b, child.field("key") ?? child.field("name") ?? child);
    const name = key.kind === "literal" ? String(key.value) : "";
    if (name === "__proto__" || child.has("get") || child.has("set")) isPlain = false;
    if (child.type !== "method_definition") return { key, value: b.operand(child, "value") };
    return { key, value: b.closure(child, lowerFunction(b, child, "function", name)) };
  });
  const record = b.make(node, { kind: "record", entries });
  return isPlain ? record : b.opaque(node, "an object with accessors or a prototype", [record]);
}

function lowerCall(b: Lowering, node: Syntax): Expression {
  const callee = b.operand(node, "function");
  const list = node.field("arguments");
  if (list?.type === "template_string") {
    const yields = PLAIN_TAG.test(node.field("function")?.text ?? "") ? undefined : "unrelated";
    return b.opaque(node, "a tagged template", [callee, ...templateParts(b, list)], yields);
  }
  const args = lowerArguments(b, list);
  const first = args[0]?.value;
  // The grammar takes `await (a)` for a call.
  if (callee.kind === "global" && callee.name === "await" && first && args.length === 1) return awaited(first);
  const loads = callee.kind === "global" && (callee.name === "require" || callee.name === "import");
  if (loads && first?.kind === "literal" && typeof first.value === "string") {
    return b.make(node, { kind: "import", specifier: first.value });
  }
  const call = b.call(node, callee, args);
  return isOptional(node) ? b.either(node, call, b.literal(node, undefined)) : call;
}

/** Whether `?.` may skip this call, and with it any check that the call would make. */
function isOptional(node: Syntax | undefined): boolean {
  if (!node || !/^(call|member|subscript|non_null)_expression$/.test(node.type)) return false;
  return node.has("?.") || node.child("optional_chain") !== undefined || isOptional(node.children[0]);
}

function lowerAssignment(b: Lowering, node: Syntax): Expression {
  const left = node.field("left");
  const exported = lowerExportAssignment(b, node);
  if (exported || !left) return exported ?? b.unsupported(node);
  if (!left.type.endsWith("_pattern")) return b.assign(node, b.lowerExpression(left), b.operand(node, "right"));
  const statements: Statement[] = [];
  const value = b.once(node, b.operand(node, "right"), statements);
  return b.sequence(node, [...statements, ...bind(b, left, value(), node)], value());
}

function lowerCompoundAssignment(b: Lowering, node: Syntax): Expression {
  const token = (node.tokens[0] ?? "").slice(0, -1);
  const operator = LOGICAL[token];
  const right = b.operand(node, "right");
  return b.update(node, b.operand(node, "left"), (left, store) =>
    operator
      ? b.make(node, { kind: "logical", operator, left, right: store(right) })
      : store(lowerBinary(b, node, token, left, right)),
  );
}

function lowerUnary(b: Lowering, node: Syntax): Expression {
  const operand = b.operand(node, "argument");
  switch (node.tokens[0]) {
    case "!":
      return b.not(node, operand);
    case "typeof":
      return b.make(node, { kind: "unary", operator: "typeof", operand });
    case "void":
      return b.sequence(node, [b.run(operand)], b.literal(node, undefined));
    case "delete":
      return b.opaque(node, "`delete`", [b.assign(node, operand, b.opaque(node, "a deleted member"))], "boolean");
    case "+":
      return b.binary(node, "*", operand, b.literal(node, 1));
    case "-":
      return b.binary(node, "*", operand, b.literal(node, -1));
    default:
      return b.binary(node, "other", operand, b.literal(node, 0));
  }
}

function lowerBinary(b: Lowering, node: Syntax, token: string, left: Expression, right: Expression): Expression {
  const logical = LOGICAL[token];
  if (logical) return b.make(node, { kind: "logical", operator: logical, left, right });
  if (token === "instanceof") return b.sequence(node, [b.run(left), b.run(right)], b.coin(node));
  const test = b.binary(node, token === "in" ? "has-key" : (EQUALITY[token] ?? commonOperator(token)), left, right);
  return token.startsWith("!") ? b.not(node, test) : test;
}

/** The expressions in a piece of JSX. React escapes them all, except the attributes that hold markup. */
function jsxOperands(b: Lowering, node: Syntax): Expression[] {
  return node.children.flatMap((child) => {
    if (child.type === "identifier" || child.type === "member_expression") return [b.lowerExpression(child)];
    if (child.type === "jsx_expression") return lowerArguments(b, child).map(({ value }) => value);
    const operands = jsxOperands(b, child);
    const [value] = operands;
    const name = child.type === "jsx_attribute" ? child.children[0]?.text : undefined;
    if (!value || (name !== "dangerouslySetInnerHTML" && name !== "srcDoc")) return operands;
    const markup = name === "srcDoc" ? value : b.member(child, value, "__html");
    return [b.call(child, b.make(child, { kind: "global", name: `jsx:${name}` }), [{ value: markup }])];
  });
}
