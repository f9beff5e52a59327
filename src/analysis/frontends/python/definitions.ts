import type { Annotation, Class, Expression, Fn, Parameter, Statement } from "../../ir/ir.js";
import type { Lowering, Scope } from "../builder.js";
import type { Syntax } from "../syntax.js";
import { declareLocals, identifier } from "./bindings.js";

/** Decorators that leave a method doing what its body says. */
const TRANSPARENT = new Set(["staticmethod", "classmethod"]);
const ATTRIBUTE_HOOKS = /^__(getattr|getattribute|setattr|new|del)__$/;

function annotationOf(node: Syntax | undefined): Annotation {
  const name = (node?.field("function") ?? node)?.text.split(".").at(-1) ?? "";
  const list = node?.field("arguments");
  const first = list?.children[0];
  const path = /^(path|rule)$/.test(first?.field("name")?.text ?? "") ? first?.field("value") : first;
  // A path that is computed, as in `PREFIX + "/a"`, is known by its literal part.
  const literal = path?.type === "binary_operator" ? path.child("string") : path;
  const text = literal?.type === "string" ? (literal.child("string_content")?.text ?? "") : undefined;
  return { name, text, written: list?.text };
}

/** The scope that a function or class defined here can see: the names of a class body are hidden from it. */
function visibleScope(b: Lowering): Scope {
  let scope = b.scope;
  while (scope.fn.kind === "initializer" && scope.parent) scope = scope.parent;
  return scope;
}

export function lowerFunction(
  b: Lowering,
  node: Syntax,
  as: { kind: Fn["kind"]; name: string; owner?: Class; takesSelf?: boolean },
): Fn {
  return b.within(b.open(node, as.kind, as.name, visibleScope(b)), () => {
    const { fn } = b;
    fn.owner = as.owner;
    if (node.has("async")) fn.deferred = "async";
    let namedOnly = false;
    for (const written of node.field("parameters")?.children ?? []) {
      if (written.type === "keyword_separator") namedOnly = true;
      if (written.type.endsWith("_separator")) continue;
      const parameter = lowerParameter(b, written, namedOnly);
      namedOnly ||= parameter.gathers !== undefined;
      if (as.takesSelf && !fn.self && !namedOnly) fn.self = parameter.variable;
      else fn.parameters.push(parameter);
    }
    const body = node.field("body") ?? node;
    declareLocals(b, body);
    fn.body =
      node.type === "lambda" ? [{ kind: "return", value: b.operand(node, "body") }] : b.statements(body.children);
    fn.body.push({ kind: "return", value: b.literal(node.children[0] ?? node, null) });
    return fn;
  });
}

/** The one type that a hint admits besides `None`, without its module and arguments. */
function typeName(hint: string): string | undefined {
  const written = hint.replace(/["'\s]|\|\s*None\b|\bNone\s*\|/g, "");
  const [, name, next] = /^(?:(?:\w+\.)*(?:Annotated|Optional)\[)*(?:\w+\.)*(\w+)(.?)/.exec(written) ?? [];
  return next === "|" ? "Union" : name;
}

function lowerParameter(b: Lowering, node: Syntax, namedOnly: boolean): Parameter {
  const pattern = node.field("name") ?? (node.type === "typed_parameter" ? node.children[0] : node) ?? node;
  const gathers =
    pattern.type === "list_splat_pattern"
      ? "positional"
      : pattern.type === "dictionary_splat_pattern"
        ? "named"
        : undefined;
  const variable = b.declare(identifier(gathers ? pattern.children[0] : pattern), node);
  const type = node.field("type")?.text ?? "";
  variable.type = typeName(type);
  const value = node.field("value");
  const annotations = [...type.matchAll(/(\w+)\(/g)].map(([, name = ""]): Annotation => ({ name }));
  if (value?.type === "call") annotations.push(annotationOf(value));
  // A default is computed once, in the enclosing scope, and then shared by all calls.
  const isLiteral =
    value && /^(true|false|none|integer|float|string)$/.test(value.type) && !value.child("interpolation");
  const fallback = value && (isLiteral ? b.lowerExpression(value) : b.opaque(value, "a default value"));
  return { variable, gathers, namedOnly, annotations, fallback };
}

/** Defaults, and calls in annotations: whatever they name escapes into the function. */
export function computedDefaults(b: Lowering, node: Syntax): Statement[] {
  const callsIn = (type: Syntax): Syntax[] =>
    type.descendants((inner) => inner.type === "call").filter((inner) => inner.type === "call");
  const values = (node.field("parameters")?.children ?? []).flatMap((parameter) => [
    ...parameter.fields("value"),
    ...parameter.fields("type").flatMap(callsIn),
  ]);
  return values.map((value) => b.run(b.opaque(value, "a default value", [b.lowerExpression(value)])));
}

export function lowerDefinition(b: Lowering, node: Syntax, decorators: readonly Syntax[]): Statement[] {
  const name = identifier(node.field("name"));
  const annotations = decorators.map((decorator) => annotationOf(decorator.children[0]));
  const wrappers = decorators.filter((decorator) => !TRANSPARENT.has(decorator.text.slice(1).trim()));
  const effects = [
    ...wrappers.map((decorator) => b.run(b.expression(decorator.children[0], decorator))),
    ...computedDefaults(b, node),
  ];
  const owner = b.fn.kind === "initializer" ? b.fn.owner : undefined;
  let value: Expression;
  if (node.type === "class_definition") value = lowerClass(b, node, name, annotations);
  else {
    const has = (decorator: string): boolean => annotations.some((annotation) => annotation.name === decorator);
    const kind = !owner ? "function" : name === "__init__" ? "constructor" : "method";
    const fn = lowerFunction(b, node, { kind, name, owner, takesSelf: owner && !has("staticmethod") });
    fn.annotations = annotations;
    fn.wrapped = wrappers.length > 0;
    fn.isStatic = has("staticmethod") || has("classmethod");
    fn.isPublic = (owner !== undefined || b.fn.kind === "module") && (!name.startsWith("_") || name.endsWith("__"));
    if (owner) {
      if (fn.wrapped || ATTRIBUTE_HOOKS.test(name)) owner.isOpen = true;
      b.addMethod(owner, fn);
      return effects;
    }
    value = b.closure(node, fn);
  }
  const header = node.field("name") ?? node;
  if (wrappers.length > 0)
    value = b.either(header, value, b.opaque(header, `whatever the decorator of ${name} returns`));
  return [...effects, b.run(b.assign(header, b.name(header, name), value))];
}

function lowerClass(b: Lowering, node: Syntax, name: string, annotations: Annotation[]): Expression {
  const scope = b.open(node, "initializer", name, visibleScope(b));
  const cls = b.newClass(name, name, scope.fn);
  const bases = node.field("superclasses")?.children ?? [];
  cls.bases.push(
    ...bases
      .filter(({ type, text }) => type !== "keyword_argument" && text !== "object")
      .map((base) => b.lowerExpression(base)),
  );
  cls.annotations = annotations;
  cls.isOpen = annotations.length > 0 || bases.some(({ type }) => type === "keyword_argument");
  const isTransformed = cls.isOpen || bases.some(({ text }) => /(Enum|Flag|Choices)$/.test(text));
  b.within(scope, () => {
    const body = node.field("body") ?? node;
    declareLocals(b, body);
    b.fn.body = b.statements(body.children);
    const assigned = body
      .descendants(({ type }) => type === "function_definition")
      .filter(({ type }) => type === "assignment");
    const isAssigned = (member: string): boolean =>
      assigned.some((assignment) => assignment.field("left")?.text === member);
    for (const [member, variable] of scope.names) {
      const methods = member === "__init__" ? cls.constructors : cls.methods.get(member);
      if (!methods || isAssigned(member)) b.publish(member, variable, cls.statics);
      // A decorator or a base class may turn class attributes into fields that a caller sets.
      variable.isInjected = isTransformed;
    }
  });
  return b.make(node, { kind: "class", cls });
}
