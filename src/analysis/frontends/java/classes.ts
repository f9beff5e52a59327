import type { Class, Expression, Fn, Variable } from "../../ir/ir.js";
import type { Scope } from "../builder.js";
import type { Syntax } from "../syntax.js";
import { annotationsOf, type Enclosing, hasModifier, type JavaLowering, typeName } from "./lowering.js";

/** Lombok writes setters and constructors that the source does not show. */
const GENERATES_CODE =
  /^(Data|Setter|Builder|SuperBuilder|With|Value|\w+ArgsConstructor|ConfigurationProperties|Entity)$/;

export function isTypeDeclaration({ type }: Syntax): boolean {
  return /^(class|interface|enum|record|annotation_type)_declaration$/.test(type);
}

export function lowerClass(b: JavaLowering, node: Syntax): Class {
  const types = node
    .all("superclass", "super_interfaces", "extends_interfaces")
    .flatMap((clause) => clause.child("type_list")?.children ?? clause.children);
  const outer = b.enclosing.at(-1)?.cls;
  // An inner class can change the fields of the instance that made it.
  if (outer && node.type === "class_declaration" && !hasModifier(node, "static")) outer.isOpen = true;
  return lowerBody(
    b,
    node,
    node.field("body") ?? node,
    node.field("name")?.text ?? "",
    types.map((type) => typeName(type)),
  );
}

export function lowerAnonymousClass(b: JavaLowering, body: Syntax, base: string): Class {
  const outer = b.enclosing.at(-1)?.cls;
  if (outer) outer.isOpen = true;
  return lowerBody(b, body, body, `$${b.module.classes.length}`, [base]);
}

function lowerBody(b: JavaLowering, node: Syntax, body: Syntax, name: string, bases: readonly string[]): Class {
  const scope = b.open(node, "initializer", name);
  const prefix = b.enclosing.at(-1)?.cls.qualifiedName ?? b.module.namespace;
  const cls = b.newClass(name, prefix === "" ? name : `${prefix}.${name}`, scope.fn);
  cls.bases.push(...bases.map((base) => b.make(node.field("name") ?? node, { kind: "global", name: base })));
  cls.annotations = annotationsOf(node);
  cls.isInterface = node.type === "interface_declaration";
  cls.isEnum = node.type === "enum_declaration";
  cls.isOpen =
    node.type === "record_declaration" || cls.annotations.some((annotation) => GENERATES_CODE.test(annotation.name));
  const isGenerated = cls.isOpen;
  const members = body.children.flatMap((member) =>
    member.type === "enum_body_declarations" ? member.children : [member],
  );
  const methodNames = new Set(
    members.filter(({ type }) => type === "method_declaration").map((method) => method.field("name")?.text ?? ""),
  );
  const enclosing: Enclosing = { cls, methodNames, instanceFields: new Set() };
  b.enclosing.push(enclosing);
  b.within(scope, () => {
    for (const component of node.field("parameters")?.children ?? [])
      declareInstanceField(b, enclosing, component, typeName(component.field("type")));
    for (const member of members) declareFields(b, enclosing, member, isGenerated);
    for (const member of members) lowerMember(b, cls, member);
  });
  b.enclosing.pop();
  return cls;
}

function declareInstanceField(
  b: JavaLowering,
  { cls, instanceFields }: Enclosing,
  declarator: Syntax,
  type: string,
): Variable {
  const variable = b.local(declarator.field("name") ?? declarator, type);
  instanceFields.add(variable);
  cls.fieldTypes.set(variable.name, type);
  return variable;
}

/** A field that is static or has an initial value is one variable for all instances. The rest belong to each instance. */
function declareFields(b: JavaLowering, enclosing: Enclosing, node: Syntax, isGenerated: boolean): void {
  const { cls } = enclosing;
  if (node.type === "enum_constant")
    b.publish(node.field("name")?.text ?? "", b.local(node.field("name") ?? node, cls.qualifiedName), cls.statics);
  if (node.type !== "field_declaration" && node.type !== "constant_declaration") return;
  for (const declarator of node.fields("declarator")) {
    const type = typeName(node.field("type"), declarator);
    const isShared = hasModifier(node, "static") || declarator.field("value") !== undefined;
    const variable = isShared
      ? b.local(declarator.field("name") ?? declarator, type)
      : declareInstanceField(b, enclosing, declarator, type);
    variable.isConstant = hasModifier(node, "final") || cls.isInterface;
    const isReachable = !hasModifier(node, "private") || isGenerated;
    // A generated constructor sets even a final field, unless that has an initial value.
    const isOpen = isReachable && (!variable.isConstant || (isGenerated && !isShared));
    variable.isInjected = annotationsOf(node).length > 0 || isOpen;
    if (isShared) b.publish(variable.name, variable, cls.statics);
  }
}

function defaultValue(b: JavaLowering, node: Syntax, type = ""): Expression {
  if (type === "char") return b.make(node, { kind: "literal", value: "\0", isCharacter: true });
  return b.literal(node, type === "boolean" ? false : /^(byte|short|int|long|float|double)$/.test(type) ? 0 : null);
}

function lowerMember(b: JavaLowering, cls: Class, node: Syntax): void {
  const initialize = (variable: Variable | undefined, at: Syntax, value: () => Expression): void => {
    if (variable) b.fn.body.push(b.set(at, variable, value()));
  };
  switch (node.type) {
    case "field_declaration":
    case "constant_declaration":
      for (const declarator of node.fields("declarator")) {
        const variable = cls.statics.get(declarator.field("name")?.text ?? "");
        if (declarator.field("value")) initialize(variable, declarator, () => b.operand(declarator, "value"));
        else if (!variable?.isConstant)
          initialize(variable, declarator, () => defaultValue(b, declarator, variable?.type));
      }
      return;
    case "enum_constant": {
      const args = (node.field("arguments")?.children ?? []).map((child) => ({ value: b.lowerExpression(child) }));
      const body = node.field("body");
      if (body) lowerAnonymousClass(b, body, cls.qualifiedName);
      const created = b.call(node, b.make(node, { kind: "global", name: cls.qualifiedName }), args, true);
      initialize(cls.statics.get(node.field("name")?.text ?? ""), node, () =>
        b.opaque(node, "a constant of an enum", [created], "unrelated"),
      );
      return;
    }
    case "static_initializer":
      b.fn.body.push(...b.statements(node.children));
      return;
    case "block":
      cls.isOpen = true;
      b.within(openMethod(b, node, "fields", cls.name, cls), () => b.fn.body.push(...b.statements([node])));
      return;
    case "method_declaration":
    case "constructor_declaration":
    case "compact_constructor_declaration":
      b.addMethod(cls, lowerMethod(b, node, cls));
      return;
    default:
      if (isTypeDeclaration(node)) lowerClass(b, node);
  }
}

function openMethod(b: JavaLowering, node: Syntax, kind: Fn["kind"], name: string, owner: Class): Scope {
  const scope = b.open(node, kind, name);
  scope.fn.owner = owner;
  scope.fn.isStatic = hasModifier(node, "static");
  if (!scope.fn.isStatic) scope.fn.self = b.declare("this", node, scope);
  return scope;
}

function lowerMethod(b: JavaLowering, node: Syntax, cls: Class): Fn {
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
    for (const parameter of node.field("parameters")?.all("formal_parameter", "spread_parameter") ?? [])
      lowerParameter(b, parameter);
    fn.body = b.statements([node.field("body")]);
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
