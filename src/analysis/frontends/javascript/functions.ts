import type { Annotation, Class, Expression, Fn, Statement } from "../../ir/ir.js";
import type { Lowering, Scope } from "../builder.js";
import type { Syntax } from "../syntax.js";
import { bind, boundNames, declareLexical, hoistVariables, keyOf, lowerHoisted } from "./patterns.js";

export function lowerFunction(b: Lowering, node: Syntax, kind: Fn["kind"], name: string, owner?: Class): Fn {
  return b.within(b.open(node, kind, name), () => {
    const { fn } = b;
    fn.owner = owner;
    fn.deferred = node.has("*") ? "generator" : node.has("async") ? "async" : undefined;
    if (node.type !== "arrow_function") fn.self = b.declare("this", node);
    const single = node.field("parameter");
    const parameters = (single ? [single] : (node.field("parameters")?.children ?? [])).filter(
      (parameter) => parameter.field("pattern")?.type !== "this",
    );
    const prologue = lowerParameters(b, parameters);
    const body = node.field("body");
    if (body?.type !== "statement_block") {
      fn.body = [...prologue, { kind: "return", value: b.expression(body, node) }];
      return fn;
    }
    prologue.push(...hoistVariables(b, body));
    declareLexical(b, body.children);
    const isExpression = node.type === "function_expression" || node.type === "generator_function";
    if (isExpression && name !== "" && !b.scope.names.has(name)) {
      // Under its own name it can call itself or hand itself out, which the callers of its variable do not show.
      prologue.push(b.set(node, b.declare(name, node), b.opaque(node, `the function ${name}`)));
      fn.isPublic = body.descendants(() => false).some((inner) => inner.children.length === 0 && inner.text === name);
    }
    fn.body = [...prologue, ...lowerHoisted(b, body.children)];
    return fn;
  });
}

function lowerParameters(b: Lowering, nodes: readonly Syntax[]): Statement[] {
  const patternOf = (node: Syntax): Syntax => node.field("pattern") ?? node.field("left") ?? node;
  for (const name of nodes.flatMap((node) => boundNames(patternOf(node)))) b.declare(name.text, name);
  return nodes.flatMap((node) => {
    const written = patternOf(node);
    const gathers = written.type === "rest_pattern" ? "positional" : undefined;
    const pattern = (gathers && written.children[0]) || written;
    const isName = pattern.type === "identifier";
    const variable = isName ? b.declare(pattern.text, pattern) : b.temporary(pattern);
    variable.type = /\w+/.exec(node.field("type")?.text.replace(/^:\s*(\w+\.)*/, "") ?? "")?.[0];
    const fallback = node.field("value") ?? node.field("right");
    b.fn.parameters.push({
      variable,
      gathers,
      annotations: annotationsOf(node.all("decorator")),
      fallback: fallback && b.lowerExpression(fallback),
    });
    if (!isName) return bind(b, pattern, b.read(pattern, variable), pattern, "fresh");
    const isField = node.child("accessibility_modifier", "override_modifier") || node.has("readonly");
    return isField
      ? [b.run(b.assign(node, b.member(node, b.name(node, "this"), variable.name), b.read(node, variable)))]
      : [];
  });
}

function annotationsOf(decorators: readonly Syntax[]): Annotation[] {
  return decorators.map((decorator) => {
    const [target] = decorator.children;
    const name = (target?.field("function") ?? target)?.text.split(".").at(-1) ?? "";
    const list = target?.field("arguments");
    return { name, text: list?.child("string")?.text.slice(1, -1), written: list?.text };
  });
}

export function lowerClass(b: Lowering, node: Syntax): Expression {
  const name = node.field("name")?.text ?? "";
  const statics = b.open(node, "initializer", name);
  const cls = b.newClass(name, name, statics.fn);
  const heritage = node.child("class_heritage");
  const base =
    heritage?.child("extends_clause")?.field("value") ??
    heritage?.children.find(({ type }) => type !== "implements_clause");
  if (base) cls.bases.push(b.lowerExpression(base));
  cls.annotations = annotationsOf(node.all("decorator"));
  cls.isOpen = cls.annotations.length > 0;
  b.within(statics, () => b.fn.body.push(b.set(node, b.declare("this", node), b.opaque(node, "`this`"))));
  const fields = b.open(node, "fields", name);
  cls.fields = Object.assign(fields.fn, { owner: cls, self: b.declare("this", node, fields) });

  let decorators: Syntax[] = [];
  for (const member of node.field("body")?.children ?? []) {
    if (member.type === "decorator") {
      decorators.push(member);
      continue;
    }
    const annotations = annotationsOf([...decorators, ...member.all("decorator")]);
    decorators = [];
    if (member.type === "method_definition") lowerMethod(b, member, cls, annotations);
    else if (member.type.endsWith("field_definition"))
      lowerField(b, member, cls, member.has("static") ? statics : fields, annotations);
    else if (member.type === "class_static_block")
      b.within(statics, () => b.fn.body.push(...b.statements([member.field("body")])));
  }
  // Decorators and computed names run when the class is made, and may keep whatever they mention.
  const extras = node
    .descendants(({ type }) => type === "statement_block" || type === "decorator")
    .filter(({ type }) => type === "decorator");
  const names = (node.field("body")?.children ?? []).flatMap((member) => member.all("computed_property_name"));
  const effects = [...extras, ...names].map((extra) =>
    b.run(b.opaque(extra, "a part of a class", [b.expression(extra.children[0], extra)])),
  );
  return b.sequence(node, effects, b.make(node, { kind: "class", cls }));
}

/** Empty if it is computed. */
function memberName(b: Lowering, member: Syntax): string {
  const written = member.field("name") ?? member.field("property") ?? member;
  const key = written.type === "computed_property_name" ? undefined : keyOf(b, written);
  return key?.kind === "literal" ? String(key.value) : "";
}

function lowerMethod(b: Lowering, node: Syntax, cls: Class, annotations: Annotation[]): void {
  const name = memberName(b, node);
  const method = lowerFunction(b, node, name === "constructor" ? "constructor" : "method", name, cls);
  const isAccessor = node.has("get") || node.has("set");
  method.annotations = annotations;
  method.isStatic = node.has("static");
  method.wrapped = isAccessor || annotations.length > 0;
  // TypeScript's `private` is gone at run time.
  method.isPublic = !name.startsWith("#");
  if (isAccessor || name === "") cls.isOpen = true;
  b.addMethod(cls, method);
}

function lowerField(b: Lowering, node: Syntax, cls: Class, scope: Scope, annotations: Annotation[]): void {
  const name = memberName(b, node);
  if (name === "" || annotations.length > 0) cls.isOpen = true;
  if (!node.field("value")) return;
  b.within(scope, () => {
    const value = b.operand(node, "value");
    if (scope.fn.kind === "fields") {
      b.fn.body.push(b.run(b.assign(node, b.member(node, b.name(node, "this"), name), value)));
      return;
    }
    const variable = cls.statics.get(name) ?? b.temporary(node, name);
    b.publish(name, variable, cls.statics);
    b.fn.body.push(b.set(node, variable, value));
  });
}
