import type { Argument, Expression, Statement } from "../../ir/ir.js";
import { commonOperator } from "../builder.js";
import { unescapeLiteral } from "../escapes.js";
import type { Syntax } from "../syntax.js";
import { lowerAnonymousClass } from "./classes.js";
import { type JavaLowering, typeName } from "./lowering.js";
import { lowerLambda } from "./methods.js";
import { lowerSwitchExpression, patternBindings } from "./switches.js";

const QUALIFIED_TYPE = /^(?!this\b|super\b)([a-z]\w*)(\s*\.\s*[a-z]\w*)*\s*\.\s*[A-Z]\w*$/;

export function lowerExpression(b: JavaLowering, node: Syntax): Expression {
  switch (node.type) {
    case "identifier":
      return lowerName(b, node);
    case "this":
      return b.self(node);
    case "super": {
      const owner = b.enclosing.at(-1)?.cls;
      return owner ? b.make(node, { kind: "super", self: b.self(node), owner }) : b.unsupported(node);
    }
    case "true":
    case "false":
      return b.literal(node, node.type === "true");
    case "null_literal":
      return b.literal(node, null);
    case "decimal_integer_literal":
      return /^(0|[1-9][\d_]*)$/.test(node.text)
        ? b.literal(node, Number(node.text.replaceAll("_", "")))
        : b.opaque(node, "a number", [], "number");
    case "character_literal":
      return b.make(node, { kind: "literal", value: unescapeJava(node.text.slice(1, -1)), isCharacter: true });
    case "string_literal":
      return b.literal(node, unescapeJava(node.text.startsWith('"""') ? textBlock(node.text) : node.text.slice(1, -1)));
    case "class_literal":
      return b.call(node, b.make(node, { kind: "global", name: "[class]" }), [
        { value: b.literal(node, typeName(node.children[0])) },
      ]);
    case "parenthesized_expression":
      return b.expression(node.children[0], node);
    case "cast_expression":
      return b.make(node, { kind: "cast", type: typeName(node.field("type")), value: b.operand(node, "value") });
    case "array_initializer":
      return b.make(node, { kind: "list", collection: "list", items: lowerArguments(b, node) });
    case "array_creation_expression": {
      if (node.field("value")) return b.operand(node, "value");
      const sizes = node.all("dimensions_expr").map((size) => ({ value: b.expression(size.children.at(-1), size) }));
      const isOfReferences = /type_identifier|generic_type/.test(node.field("type")?.type ?? "") && sizes.length === 1;
      return isOfReferences
        ? b.call(node, b.make(node, { kind: "global", name: "[array]" }), sizes)
        : b.opaque(
            node,
            "a new array",
            sizes.map(({ value }) => value),
            "unrelated",
          );
    }
    case "array_access":
      return b.make(node, { kind: "index", object: b.operand(node, "array"), key: b.operand(node, "index") });
    case "field_access": {
      const field = node.field("field");
      const root = QUALIFIED_TYPE.exec(node.text)?.[1];
      if (root && !b.lookUp(root)) return qualifiedName(b, node);
      if (field?.type !== "this") return b.member(node, b.operand(node, "object"), field?.text ?? "");
      return b.self(node, b.enclosing.find(({ cls }) => cls.name === node.field("object")?.text)?.cls);
    }
    case "method_invocation":
      return b.call(node, lowerCallee(b, node), lowerArguments(b, node.field("arguments")));
    case "explicit_constructor_invocation": {
      const callee =
        node.field("constructor")?.type === "super"
          ? b.operand(node, "constructor")
          : b.member(node, b.self(node), "[constructor]");
      return b.call(node, callee, lowerArguments(b, node.field("arguments")));
    }
    case "object_creation_expression":
      return lowerCreation(b, node);
    case "lambda_expression":
      return b.closure(node, lowerLambda(b, node));
    case "method_reference": {
      const [target, method] = node.children;
      const object = target?.type.includes("type")
        ? b.make(node, { kind: "global", name: typeName(target) })
        : b.expression(target, node);
      return b.opaque(node, "a method reference", [
        method ? b.member(node, object, node.children.at(-1)?.text ?? "") : object,
      ]);
    }
    case "assignment_expression": {
      const token = (node.tokens[0] ?? "").slice(0, -1);
      const [left, right] = [b.operand(node, "left"), b.operand(node, "right")];
      return token === ""
        ? b.assign(node, left, right)
        : b.update(node, left, (old, store) => store(b.binary(node, commonOperator(token), old, right)));
    }
    case "update_expression":
      return b.increment(node, b.expression(node.children[0], node));
    case "unary_expression": {
      const operand = b.operand(node, "operand");
      return node.has("!")
        ? b.not(node, operand)
        : b.binary(node, commonOperator(node.tokens[0] ?? ""), b.literal(node, 0), operand);
    }
    case "binary_expression":
      return lowerBinary(b, node);
    case "instanceof_expression": {
      const statements: Statement[] = [];
      const subject = b.once(node, b.operand(node, "left"), statements);
      const name = node.field("name");
      if (name) statements.push(b.set(node, b.patternVariable(name, typeName(node.field("right"))), subject()));
      return b.sequence(node, [...statements, ...patternBindings(b, node.field("pattern"), subject)], b.coin(node));
    }
    case "ternary_expression":
      return b.make(node, {
        kind: "conditional",
        test: b.operand(node, "condition"),
        consequent: b.operand(node, "consequence"),
        alternate: b.operand(node, "alternative"),
      });
    case "switch_expression":
      return lowerSwitchExpression(b, node);
    default:
      return /(integer|point)_literal$/.test(node.type)
        ? b.opaque(node, "a number", [], "number")
        : b.unsupported(node);
  }
}

function unescapeJava(text: string): string {
  return unescapeLiteral(text, (character) => (character === "s" ? " " : character));
}

function textBlock(written: string): string {
  const lines = written.slice(3, -3).split(/\r?\n/).slice(1);
  const significant = lines.filter((line, index) => line.trim() !== "" || index === lines.length - 1);
  const indent = significant.reduce((least, line) => Math.min(least, line.length - line.trimStart().length), Infinity);
  return lines.map((line) => line.slice(indent).trimEnd()).join("\n");
}

/** A type named with its package, whose first part is no field. */
function qualifiedName(b: JavaLowering, node: Syntax): Expression {
  const object = node.field("object");
  return object ? b.member(node, qualifiedName(b, object), node.field("field")?.text ?? "") : b.name(node, node.text);
}

function lowerName(b: JavaLowering, node: Syntax): Expression {
  const name = node.text;
  const variable = b.lookUp(name);
  const holder = variable && b.enclosing.find(({ instanceFields }) => instanceFields.has(variable));
  if (holder) return b.member(node, b.self(node, holder.cls), name);
  const imported = variable ? undefined : b.staticImports.get(name);
  if (imported) return b.member(node, b.make(node, { kind: "global", name: imported }), name);
  const isInherited = !variable && /^[a-z]/.test(name) && b.enclosing.length === 1 && b.enclosing[0]?.inherits;
  return isInherited && !b.importsAnyStatic && b.lookUp("this")
    ? b.member(node, b.self(node), name)
    : b.name(node, name);
}

export function lowerArguments(b: JavaLowering, list: Syntax | undefined): Argument[] {
  return (list?.children ?? []).map((child) => ({ value: b.lowerExpression(child) }));
}

function lowerCallee(b: JavaLowering, node: Syntax): Expression {
  const nameNode = node.field("name") ?? node;
  const name = nameNode.text;
  // In `Base.super.f()`, the object is the instance and not `Base`.
  const object = node.child("super") ?? node.field("object");
  if (object) return b.member(nameNode, b.lowerExpression(object), name);
  const holder = b.enclosing.findLast(({ methodNames }) => methodNames.has(name));
  const imported = holder ? undefined : b.staticImports.get(name);
  return b.member(
    nameNode,
    imported ? b.make(nameNode, { kind: "global", name: imported }) : b.self(nameNode, holder?.cls),
    name,
  );
}

function lowerCreation(b: JavaLowering, node: Syntax): Expression {
  const typeNode = node.field("type") ?? node;
  const type = b.make(typeNode, { kind: "global", name: typeName(typeNode) });
  const args = lowerArguments(b, node.field("arguments"));
  const outer = node.children
    .filter(({ role, type }) => role === null && type !== "class_body")
    .map((child) => b.run(b.opaque(child, "an enclosing instance", [b.lowerExpression(child)])));
  const created = b.sequence(node, outer, b.call(node, type, args, true));
  const body = node.child("class_body");
  if (!body) return created;
  const anonymous = lowerAnonymousClass(b, body, typeName(typeNode));
  return b.make(node, {
    kind: "cast",
    type: anonymous.qualifiedName,
    value: b.opaque(typeNode, "an anonymous class", [created]),
  });
}

function lowerBinary(b: JavaLowering, node: Syntax): Expression {
  const [token = ""] = node.tokens;
  const [left, right] = [b.operand(node, "left"), b.operand(node, "right")];
  if (token === "&&" || token === "||") return b.chain(node, token === "&&" ? "and" : "or", [left, right]);
  if (token === "==") return b.binary(node, "same", left, right);
  return token === "!="
    ? b.not(node, b.binary(node, "same", left, right))
    : b.binary(node, commonOperator(token), left, right);
}
