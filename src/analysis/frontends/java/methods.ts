import type { Class, Expression, Fn, Statement } from "../../ir/ir.js";
import type { Scope } from "../builder.js";
import type { Syntax } from "../syntax.js";
import { annotationsOf, hasModifier, type JavaLowering, nameIn, typeName } from "./lowering.js";

export function openMethod(b: JavaLowering, node: Syntax, kind: Fn["kind"], name: string, owner: Class): Scope {
  const scope = b.open(node, kind, name);
  scope.fn.owner = owner;
  scope.fn.isStatic = hasModifier(node, "static");
  if (!scope.fn.isStatic) scope.fn.self = b.declare("this", node, scope);
  return scope;
}

export function lowerMethod(b: JavaLowering, node: Syntax, cls: Class, components: readonly Syntax[]): Fn {
  const kind = node.type === "method_declaration" ? "method" : "constructor";
  return b.within(openMethod(b, node, kind, node.field("name")?.text ?? "", cls), () => {
    const { fn } = b;
    fn.annotations = annotationsOf(node);
    fn.returnType = node.field("type") && typeName(node.field("type"), node);
    fn.isAbstract = !node.field("body");
    fn.isPrivate = hasModifier(node, "private");
    fn.wrapped = hasModifier(node, "native");
    fn.isPublic =
      hasModifier(node, "public") ||
      hasModifier(node, "protected") ||
      (cls.isInterface && !hasModifier(node, "private"));
    const isCompact = node.type === "compact_constructor_declaration";
    const parameters = isCompact ? components : node.field("parameters")?.all("formal_parameter", "spread_parameter");
    for (const parameter of parameters ?? []) lowerParameter(b, parameter);
    fn.body = [...b.statements([node.field("body")]), ...(isCompact ? storeComponents(b, components) : [])];
    const callsAnother = node.field("body")?.child("explicit_constructor_invocation");
    if (kind === "constructor" && !callsAnother)
      fn.body.unshift(
        b.run(
          b.call(
            node.field("name") ?? node,
            b.make(node.field("name") ?? node, { kind: "super", self: b.self(node), owner: cls }),
            [],
          ),
        ),
      );
    return fn;
  });
}

function lowerParameter(b: JavaLowering, node: Syntax): void {
  const gathers = node.type === "spread_parameter" ? "positional" : undefined;
  const name = (node.child("variable_declarator") ?? node).field("name") ?? node;
  const type = node.field("type") && typeName(node.field("type"), node);
  b.fn.parameters.push({ variable: b.local(name, type), gathers, annotations: annotationsOf(node) });
}

export function lowerLambda(b: JavaLowering, node: Syntax): Fn {
  return b.within(b.open(node, "function", ""), () => {
    const parameters = node.field("parameters");
    for (const parameter of parameters?.type === "identifier" ? [parameters] : (parameters?.children ?? []))
      lowerParameter(b, parameter);
    const body = node.field("body");
    b.fn.body = body?.type === "block" ? b.statements([body]) : [{ kind: "return", value: b.expression(body, node) }];
    return b.fn;
  });
}

export function setField(b: JavaLowering, declarator: Syntax, value: Expression): Statement {
  return b.run(b.assign(declarator, b.member(declarator, b.self(declarator), nameIn(declarator)), value));
}

function storeComponents(b: JavaLowering, components: readonly Syntax[]): Statement[] {
  return components.map((component) => setField(b, component, b.name(component, nameIn(component))));
}

/** Writes the constructor and the accessors that the compiler would. */
export function completeRecord(b: JavaLowering, cls: Class, node: Syntax, components: readonly Syntax[]): void {
  const add = (at: Syntax, kind: Fn["kind"], lowerBody: () => Statement[]): void => {
    const scope = openMethod(b, at, kind, at.text, cls);
    scope.fn.isPublic = true;
    scope.fn.body = b.within(scope, lowerBody);
    b.addMethod(cls, scope.fn);
  };
  const types = components.map((component) => typeName(component.field("type"))).join();
  if (!cls.constructors.some(({ parameters }) => parameters.map(({ variable }) => variable.type).join() === types)) {
    add(node.field("name") ?? node, "constructor", () => {
      for (const component of components) lowerParameter(b, component);
      return storeComponents(b, components);
    });
  }
  for (const name of components.flatMap((component) => component.fields("name"))) {
    if (cls.methods.get(name.text)?.some(({ parameters }) => parameters.length === 0)) continue;
    add(name, "method", () => [{ kind: "return", value: b.member(name, b.self(name), name.text) }]);
  }
}
