import type { Argument, Collection, Entry, Expression, Operator, Statement } from "../../ir/ir.js";
import { commonOperator, type Lowering } from "../builder.js";
import { unescapeLiteral } from "../escapes.js";
import type { Syntax } from "../syntax.js";
import { bind, identifier } from "./bindings.js";
import { lowerComprehension, lowerGenerator, lowerQuantifier } from "./comprehensions.js";
import { computedDefaults, lowerFunction } from "./definitions.js";

const REFLECTIVE = new Set(["eval", "exec", "globals", "locals", "vars"]);
/** Functions that use up a generator before they return. */
const CONSUMERS = /^(list|tuple|set|frozenset|dict|sorted|any|all|sum|min|max|next)$|\.(join|extend)$/;
const COMPARISONS: Readonly<Record<string, Operator>> = {
  "==": "equals",
  "!=": "equals",
  is: "same",
  "is not": "same",
  in: "in",
  "not in": "in",
};

export function lowerExpression(b: Lowering, node: Syntax): Expression {
  const nth = (index: number): Expression => b.expression(node.children[index], node);
  const list = (collection: Collection): Expression =>
    b.make(node, { kind: "list", collection, items: lowerArguments(b, node.children) });
  switch (node.type) {
    case "identifier":
      if (REFLECTIVE.has(identifier(node)) && !b.lookUp(identifier(node))) b.reflects(node);
      return b.name(node, identifier(node));
    case "true":
    case "false":
      return b.literal(node, node.type === "true");
    case "none":
    case "ellipsis":
      return node.type === "none" ? b.literal(node, null) : b.opaque(node, "`...`");
    case "integer":
    case "float": {
      const value = Number(node.text.replaceAll("_", ""));
      return node.type === "integer" && Number.isSafeInteger(value)
        ? b.literal(node, value)
        : b.opaque(node, "a number", [], "number");
    }
    case "string":
    case "concatenated_string":
      return lowerString(b, node);
    // The grammar may bind the star of `*a.b` to `a` alone. `lowerArguments` spreads the whole.
    case "list_splat":
    case "parenthesized_expression":
      return nth(0);
    case "await": {
      const value = nth(0);
      if (value.kind === "call") value.awaited = true;
      return value;
    }
    case "yield":
      b.fn.deferred = "generator";
      return b.opaque(
        node,
        "the result of `yield`",
        node.children.map((child) => b.lowerExpression(child)),
      );
    case "list":
      return list("list");
    case "set":
      return list("set");
    case "tuple":
    case "expression_list":
      return list("tuple");
    case "dictionary":
      return b.make(node, { kind: "record", entries: node.children.map((child) => lowerEntry(b, child)) });
    case "list_comprehension":
    case "set_comprehension":
    case "dictionary_comprehension":
      return lowerComprehension(b, node);
    case "generator_expression":
      return lowerGenerator(b, node);
    case "lambda":
      return b.sequence(
        node,
        computedDefaults(b, node),
        b.closure(node, lowerFunction(b, node, { kind: "function", name: "" })),
      );
    case "attribute":
      return b.member(node, b.operand(node, "object"), identifier(node.field("attribute")));
    case "subscript":
      return lowerSubscript(b, node);
    case "call":
      return lowerCall(b, node);
    case "named_expression":
      return b.assign(node, b.operand(node, "name"), b.operand(node, "value"));
    case "assignment":
      return lowerAssignment(b, node);
    case "augmented_assignment": {
      const right = b.operand(node, "right");
      // These change a list or a set in place, which its other names see.
      const operator = node.has("+=") ? "extend" : commonOperator(node.tokens[0]?.slice(0, -1) ?? "");
      return b.update(node, b.operand(node, "left"), (old, store) =>
        store(b.binary(node, operator, operator === "extend" ? old : changedInPlace(b, node, old), right)),
      );
    }
    case "not_operator":
      return b.not(node, b.operand(node, "argument"));
    case "unary_operator":
      return b.binary(
        node,
        node.has("~") ? "other" : commonOperator(node.tokens[0] ?? ""),
        b.literal(node, 0),
        b.operand(node, "argument"),
      );
    case "boolean_operator":
      return b.chain(node, node.has("and") ? "and" : "or", [b.operand(node, "left"), b.operand(node, "right")]);
    case "binary_operator":
      return b.binary(node, commonOperator(node.tokens[0] ?? ""), b.operand(node, "left"), b.operand(node, "right"));
    case "comparison_operator":
      return lowerComparison(b, node);
    case "conditional_expression":
      return lowerConditional(b, node);
    default:
      return b.unsupported(node);
  }
}

function lowerConditional(b: Lowering, node: Syntax): Expression {
  const [first, test, last] = node.children;
  // The grammar reads `x := a if c else d` as `(x := a) if c else d`.
  const naming = first?.type === "named_expression" ? first : undefined;
  const value = b.make(node, {
    kind: "conditional",
    test: b.expression(test, node),
    consequent: b.expression(naming?.field("value") ?? first, node),
    alternate: b.expression(last, node),
  });
  return naming ? b.assign(node, b.operand(naming, "name"), value) : value;
}

function changedInPlace(b: Lowering, node: Syntax, old: Expression): Expression {
  const statements: Statement[] = [];
  const value = b.once(node, old, statements);
  return b.sequence(node, [...statements, b.run(b.opaque(node, "an update in place", [value()]))], value());
}

function lowerString(b: Lowering, node: Syntax): Expression {
  const pieces = node.type === "string" ? [node] : node.children;
  const parts = pieces.flatMap((piece) => {
    const prefix = piece.child("string_start")?.text.toLowerCase() ?? "";
    return piece
      .all("string_content", "interpolation")
      .map((part) => (part.type === "interpolation" ? lowerInterpolation(b, part) : lowerContent(b, part, prefix)));
  });
  const texts = parts.flatMap((part) =>
    part.kind === "literal" && typeof part.value === "string" ? [part.value] : [],
  );
  const text =
    texts.length === parts.length ? b.literal(node, texts.join("")) : b.make(node, { kind: "template", parts });
  const isBytes = /b/i.test(pieces[0]?.child("string_start")?.text ?? "");
  return isBytes ? b.call(node, b.member(node, text, "encode"), []) : text;
}

function lowerContent(b: Lowering, node: Syntax, prefix: string): Expression {
  let text = node.text.replaceAll("\r\n", "\n");
  if (prefix.includes("f")) text = text.replace(/([{}])\1/g, "$1");
  if (prefix.includes("r")) return b.literal(node, text);
  if (/\\(N\{|U\w{8})/.test(text)) return b.opaque(node, "a string with a named or long escape");
  return b.literal(
    node,
    unescapeLiteral(text, (character) => (character === "a" ? "\x07" : `\\${character}`)),
  );
}

function lowerInterpolation(b: Lowering, node: Syntax): Expression {
  const value = b.operand(node, "expression");
  const specifier = node.field("format_specifier");
  if (!specifier && !node.has("=") && [undefined, "!s"].includes(node.field("type_conversion")?.text)) return value;
  if (/^:\d*,?(\.\d+)?[df]$/.test(specifier?.text ?? ""))
    return b.opaque(node, "a formatted number", [value], "number");
  const nested = (specifier?.children ?? []).map((part) => b.operand(part, "expression"));
  return b.opaque(node, "a value with a conversion or format", [value, ...nested]);
}

function lowerArguments(b: Lowering, nodes: readonly Syntax[]): Argument[] {
  return nodes.map((node) => {
    if (node.type === "keyword_argument")
      return { name: identifier(node.field("name")), value: b.operand(node, "value") };
    if (node.type === "dictionary_splat")
      return { name: "**", value: b.expression(node.children[0], node), spread: true };
    return { value: b.lowerExpression(node), spread: node.text.startsWith("*") };
  });
}

function lowerEntry(b: Lowering, node: Syntax): Entry {
  return node.type === "pair"
    ? { key: b.operand(node, "key"), value: b.operand(node, "value") }
    : { value: b.expression(node.children[0], node) };
}

function lowerCall(b: Lowering, node: Syntax): Expression {
  const callee = b.operand(node, "function");
  const list = node.field("arguments");
  const generator = list?.type === "generator_expression" ? list : undefined;
  if (generator && callee.kind === "global" && /^(all|any)$/.test(callee.name) && b.module.wildcards.length === 0)
    return lowerQuantifier(b, generator, callee.name === "all");
  const args =
    generator && CONSUMERS.test(node.field("function")?.text ?? "")
      ? [{ value: lowerComprehension(b, generator) }]
      : lowerArguments(b, generator ? [generator] : (list?.children ?? []));
  const { self, owner } = b.fn;
  const isSuper = callee.kind === "global" && callee.name === "super" && args.length === 0;
  return isSuper && self && owner
    ? b.make(node, { kind: "super", self: b.read(node, self), owner })
    : b.call(node, callee, args);
}

function lowerSubscript(b: Lowering, node: Syntax): Expression {
  const object = b.operand(node, "value");
  const keys = node.fields("subscript");
  const [slice] = keys;
  if (keys.length !== 1 || slice?.text.startsWith("*"))
    return b.opaque(node, "a subscript of several parts", [
      object,
      ...keys.flatMap((key) => (key.type === "slice" ? key.children : [key])).map((key) => b.lowerExpression(key)),
    ]);
  if (slice?.type !== "slice") return b.make(node, { kind: "index", object, key: b.expression(slice, node) });
  const bounds = [0, 1, 2].map((position) => {
    const bound = slice.children.find((child) => slice.countBefore(child, ":") === position);
    return { value: bound ? b.lowerExpression(bound) : b.literal(slice, undefined) };
  });
  return b.call(node, b.member(node, object, "[:]"), bounds);
}

function lowerAssignment(b: Lowering, node: Syntax): Expression {
  const left = node.field("left");
  if (!node.field("right")) return b.literal(node, null);
  if (left?.type === "identifier" || left?.type === "attribute")
    return b.assign(node, b.lowerExpression(left), b.operand(node, "right"));
  const statements: Statement[] = [];
  const value = b.once(node, b.operand(node, "right"), statements);
  return b.sequence(node, [...statements, ...bind(b, left, value(), node)], value());
}

function lowerComparison(b: Lowering, node: Syntax): Expression {
  const tokens = node.tokens.filter(
    (token, index) =>
      !(token.includes(" ") && node.tokens[index - 1] === token && node.tokens.length >= node.children.length),
  );
  let left = b.expression(node.children[0], node);
  const tests = node.children.slice(1).map((child, index, rest) => {
    const statements: Statement[] = [];
    const operands =
      index < rest.length - 1
        ? [b.once(node, left, statements), b.once(child, b.lowerExpression(child), statements)]
        : [];
    const token = tokens[index] ?? "";
    const operator = token === "<>" ? "other" : (COMPARISONS[token] ?? commonOperator(token));
    const test = b.binary(node, operator, operands[0]?.() ?? left, operands[1]?.() ?? b.lowerExpression(child));
    left = operands[1]?.() ?? left;
    return b.sequence(node, statements, token === "!=" || token.includes("not") ? b.not(node, test) : test);
  });
  return b.chain(node, "and", tests);
}
