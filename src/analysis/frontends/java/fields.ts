import type { Class, Expression, Variable } from "../../ir/ir.js";
import type { Syntax } from "../syntax.js";
import { annotationsOf, type Enclosing, hasModifier, type JavaLowering, nameIn, typeName } from "./lowering.js";
import { openMethod, setField } from "./methods.js";

/** The names that some code in the class assigns, whatever they stand for there. */
export function assignedNames(body: Syntax): () => ReadonlySet<string> {
  let names: Set<string> | undefined;
  return () => {
    names ??= new Set(
      body
        .descendants(() => false)
        .filter(({ type }) => type === "assignment_expression")
        .map((assignment) => assignment.field("left")?.text.replace(/^this\./, "") ?? ""),
    );
    return names;
  };
}

export function declareInstanceField(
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

/** A field that is static, or keeps its initial value, is one variable for all instances. The rest belong to each. */
export function declareFields(
  b: JavaLowering,
  enclosing: Enclosing,
  node: Syntax,
  isGenerated: boolean,
  assigned: () => ReadonlySet<string>,
): void {
  const { cls } = enclosing;
  if (node.type === "enum_constant")
    b.publish(node.field("name")?.text ?? "", b.local(node.field("name") ?? node, cls.qualifiedName), cls.statics);
  if (node.type !== "field_declaration" && node.type !== "constant_declaration") return;
  for (const declarator of node.fields("declarator")) {
    const type = typeName(node.field("type"), declarator);
    const value = declarator.field("value");
    const mayVary = value?.type.endsWith("literal") && !hasModifier(node, "final") && !cls.isInterface;
    const isShared =
      hasModifier(node, "static") || (value !== undefined && !(mayVary && assigned().has(nameIn(declarator))));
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

/** Gives each new instance the initial values of its own fields. */
export function lowerInstanceValues(b: JavaLowering, cls: Class, members: readonly Syntax[]): void {
  const declarators = members
    .filter(({ type }) => type === "field_declaration")
    .flatMap((member) => member.fields("declarator"))
    .filter((declarator) => declarator.field("value") && cls.fieldTypes.has(nameIn(declarator)));
  const [first] = declarators;
  if (!first) return;
  const scope = openMethod(b, first, "fields", cls.name, cls);
  cls.fields = scope.fn;
  scope.fn.body = b.within(scope, () =>
    declarators.map((declarator) => setField(b, declarator, b.operand(declarator, "value"))),
  );
}

export function defaultValue(b: JavaLowering, node: Syntax, type = ""): Expression {
  if (type === "char") return b.make(node, { kind: "literal", value: "\0", isCharacter: true });
  return b.literal(node, type === "boolean" ? false : /^(byte|short|int|long|float|double)$/.test(type) ? 0 : null);
}
