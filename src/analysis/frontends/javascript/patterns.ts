import type { Assignment, Expression, Statement } from "../../ir/ir.js";
import type { Lowering } from "../builder.js";
import type { Syntax } from "../syntax.js";

/** The names that a binding pattern declares. */
export function boundNames(pattern: Syntax | undefined): Syntax[] {
  switch (pattern?.type) {
    case "identifier":
    case "undefined":
    case "shorthand_property_identifier_pattern":
      return [pattern];
    case "pair_pattern":
      return boundNames(pattern.field("value"));
    case "assignment_pattern":
    case "object_assignment_pattern":
      return boundNames(pattern.field("left"));
    case "object_pattern":
    case "array_pattern":
    case "rest_pattern":
      return pattern.children.flatMap(boundNames);
    default:
      return [];
  }
}

/** Assigns `value` to a name, a member or a destructuring pattern. */
export function bind(
  b: Lowering,
  pattern: Syntax | undefined,
  value: Expression,
  node: Syntax,
  mode?: Assignment["mode"],
): Statement[] {
  const statements: Statement[] = [];
  switch (pattern?.type) {
    case "shorthand_property_identifier_pattern":
      return [b.run(b.assign(node, b.name(pattern, pattern.text), value, mode))];
    case "assignment_pattern":
    case "object_assignment_pattern": {
      const given = b.once(pattern, value, statements);
      const test = b.binary(pattern, "equals", given(), b.literal(pattern, undefined));
      const chosen = b.make(pattern, {
        kind: "conditional",
        test,
        consequent: b.operand(pattern, "right"),
        alternate: given(),
      });
      return [...statements, ...bind(b, pattern.field("left"), chosen, node, mode)];
    }
    case "object_pattern":
    case "array_pattern": {
      const whole = b.once(node, value, statements);
      const parts = pattern.children.flatMap((part) => {
        if (part.type === "rest_pattern")
          return bind(b, part.children[0], b.opaque(part, "a rest pattern", [whole()]), part, mode);
        const key =
          pattern.type === "array_pattern"
            ? b.literal(part, pattern.countBefore(part, ","))
            : keyOf(b, part.field("key") ?? part.field("left") ?? part);
        const target = part.type === "pair_pattern" ? part.field("value") : part;
        return bind(b, target, property(b, part, whole(), key), part, mode);
      });
      return [...statements, ...parts];
    }
    default:
      return [b.run(b.assign(node, b.expression(pattern, node), value, mode))];
  }
}

/** The key of a property, as an expression. */
export function keyOf(b: Lowering, key: Syntax): Expression {
  if (key.type === "computed_property_name") return b.expression(key.children[0], key);
  return key.type === "string" || key.type === "number" ? b.lowerExpression(key) : b.literal(key, key.text);
}

/** `object[key]`, as a member where the key is a plain name. */
export function property(b: Lowering, node: Syntax, object: Expression, key: Expression): Expression {
  const isName = key.kind === "literal" && typeof key.value === "string" && !/^\d+$/.test(key.value);
  return isName ? b.member(node, object, String(key.value)) : b.make(node, { kind: "index", object, key });
}

/** Declares the names that these statements bind in their own block. */
export function declareLexical(b: Lowering, nodes: readonly Syntax[]): void {
  const seen = new Set<string>();
  for (const node of nodes.map(unwrapped).filter(({ type }) => type !== "variable_declaration")) {
    for (const name of declaredBy(node)) {
      if (seen.has(name.text) && MERGES.test(node.type)) b.flaw(node, `it merges several declarations of ${name.text}`);
      seen.add(name.text);
      b.declare(name.text, name).isConstant = node.type === "lexical_declaration" && node.has("const");
    }
  }
}

function unwrapped(statement: Syntax): Syntax {
  const namespace = statement.type === "expression_statement" ? statement.child("internal_module") : undefined;
  return statement.field("declaration") ?? namespace ?? statement;
}

/** Whether nothing of the statement is left when types are removed. */
export function isOnlyTypes(statement: Syntax): boolean {
  const node = unwrapped(statement);
  if (NAMESPACE.test(node.type)) return (node.field("body")?.children ?? []).every(isOnlyTypes);
  return /^(interface|type_alias|ambient)_declaration$|^function_signature$/.test(node.type);
}

/** How an ES module gets the `require` that other files are given. */
export function isUsualRequire(declarator: Syntax): boolean {
  return /^require\s*=\s*(\w+\.)?createRequire\(import\.meta\.url\)$/.test(declarator.text);
}

/** The names of the values that a declaration makes. */
export function declaredBy(node: Syntax): Syntax[] {
  if (node.type === "import_alias") return node.children.slice(0, 1);
  if (NAMED_DECLARATION.test(node.type)) return isOnlyTypes(node) ? [] : node.fields("name");
  const declarators = node.all("variable_declarator").filter((declarator) => !isUsualRequire(declarator));
  return declarators.flatMap((declarator) => boundNames(declarator.field("name")));
}

const NAMED_DECLARATION = /^((generator_)?function|(abstract_)?class|enum)_declaration$|^(internal_)?module$/;
const NAMESPACE = /^(internal_)?module$/;
const MERGES = /^enum_declaration$|^(internal_)?module$/;
const OWN_SCOPE = /function|^method_definition$|^class_body$|^(internal_)?module$/;

/** Declares every `var` of a function, undefined until it is assigned. */
export function hoistVariables(b: Lowering, body: Syntax): Statement[] {
  const names = body
    .descendants((node) => OWN_SCOPE.test(node.type) || node.type === "ambient_declaration")
    .flatMap((node) => {
      if (node.type === "variable_declaration") return declaredBy(node);
      return node.type === "for_in_statement" && node.has("var") ? boundNames(node.field("left")) : [];
    });
  return names.flatMap((name) =>
    b.scope.names.has(name.text)
      ? []
      : [b.set(name, b.declare(name.text, name), b.literal(name, undefined), "initial")],
  );
}

/** The statements of a block whose names are declared, with its function declarations first, as they are hoisted. */
export function lowerHoisted(b: Lowering, nodes: readonly Syntax[]): Statement[] {
  const isFunction = (node: Syntax): boolean =>
    (node.field("declaration") ?? node).type.endsWith("function_declaration");
  return b.statements([...nodes.filter(isFunction), ...nodes.filter((node) => !isFunction(node))]);
}
