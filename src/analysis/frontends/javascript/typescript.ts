// What TypeScript adds that is still there when the code runs, and what of it the grammar gets wrong.
import type { Entry, Expression, Statement } from "../../ir/ir.js";
import type { Lowering } from "../builder.js";
import type { Syntax } from "../syntax.js";
import { declaredBy, declareLexical, hoistVariables, isOnlyTypes, keyOf, lowerHoisted } from "./patterns.js";

const OPERATION = /^(binary|unary|await|new|update)_expression$/;

/** The grammar applies `!` and `<T>(…)` to a whole operation: `a + b!.length` becomes `(a + b)!.length`. */
export function misleadingTypes(root: Syntax): { start: number; end: number }[] {
  const marked = root
    .descendants(() => false)
    .filter(
      (node) =>
        node.type === "non_null_expression" || (node.type === "call_expression" && node.field("type_arguments")),
    );
  if (!marked.some(({ children }) => OPERATION.test(children[0]?.type ?? ""))) return [];
  return marked.map((node) => node.field("type_arguments") ?? { start: node.end - 1, end: node.end });
}

export function lowerEnum(b: Lowering, node: Syntax): Expression {
  const members = node.field("body")?.children ?? [];
  const entries = members.map((member): Entry => {
    const value = member.field("value");
    // A computed value may name other members, and a number makes the member's name a value too.
    const isText = value?.type === "string";
    const operands = value && !isText ? [b.lowerExpression(value)] : [];
    const isNumber = !value || value.type === "number";
    return {
      key: keyOf(b, member.field("name") ?? member),
      value: isText
        ? b.lowerExpression(value)
        : b.opaque(member, "a member of an enum", operands, isNumber ? "number" : undefined),
    };
  });
  return b.make(node, { kind: "record", entries });
}

/** A block, and a record of what it exports. */
export function lowerNamespace(b: Lowering, node: Syntax): Statement[] {
  const [name, body] = [node.field("name"), node.field("body")];
  if (!name || !body || isOnlyTypes(node)) return [];
  if (name.type !== "identifier") b.flaw(node, "it declares a namespace with a dotted name");
  const namespace = b.declare(name.text, name);
  return b.nested(() => {
    const members = body.children.map((member) => member.field("declaration") ?? member);
    const hoisted = hoistVariables(b, body);
    declareLexical(b, members);
    const statements = lowerHoisted(b, members);
    const exported = body.children.flatMap((member) => member.fields("declaration"));
    const entries = exported.flatMap((declaration) =>
      declaredBy(declaration).map((member): Entry => {
        const variable = b.declare(member.text, member);
        // The variable is the namespace's member, which any code may assign.
        variable.isInjected = declaration.has("let") || declaration.has("var");
        return { key: b.literal(member, member.text), value: b.read(member, variable) };
      }),
    );
    return [...hoisted, ...statements, b.set(name, namespace, b.make(name, { kind: "record", entries }), "fresh")];
  });
}
