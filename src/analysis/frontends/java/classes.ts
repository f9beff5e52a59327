import type { Class, Expression, Variable } from "../../ir/ir.js";
import type { Syntax } from "../syntax.js";
import { assignedNames, declareFields, declareInstanceField, defaultValue, lowerInstanceValues } from "./fields.js";
import { annotationsOf, type Enclosing, hasModifier, type JavaLowering, nameIn, typeName } from "./lowering.js";
import { completeRecord, lowerMethod, openMethod } from "./methods.js";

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
  const components = node.field("parameters")?.children ?? [];
  cls.isOpen =
    components.some(({ type }) => type === "spread_parameter") ||
    cls.annotations.some((annotation) => GENERATES_CODE.test(annotation.name));
  const isGenerated = cls.isOpen;
  const members = body.children.flatMap((member) =>
    member.type === "enum_body_declarations" ? member.children : [member],
  );
  const methodNames = new Set(
    [...members.filter(({ type }) => type === "method_declaration"), ...components].map(nameIn),
  );
  const enclosing: Enclosing = {
    cls,
    methodNames,
    instanceFields: new Set(),
    inherits: node.child("superclass") !== undefined,
  };
  b.enclosing.push(enclosing);
  b.within(scope, () => {
    for (const component of components)
      declareInstanceField(b, enclosing, component, typeName(component.field("type"))).isInjected = true;
    const assigned = assignedNames(body);
    for (const member of members) declareFields(b, enclosing, member, isGenerated, assigned);
    lowerInstanceValues(b, cls, members);
    for (const member of members) lowerMember(b, cls, member, components);
    if (node.type === "record_declaration") completeRecord(b, cls, node, components);
  });
  b.enclosing.pop();
  return cls;
}

function lowerMember(b: JavaLowering, cls: Class, node: Syntax, components: readonly Syntax[]): void {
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
      b.addMethod(cls, lowerMethod(b, node, cls, components));
      return;
    default:
      if (isTypeDeclaration(node)) lowerClass(b, node);
  }
}
