import type { Expression, Statement } from "../../ir/ir.js";
import type { Lowering } from "../builder.js";
import type { Syntax } from "../syntax.js";

const GROUPS = new Set(["pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"]);
const WRAPPERS = new Set(["as_pattern_target", "parenthesized_expression"]);
const SPLATS = new Set(["list_splat_pattern", "list_splat"]);
const OWN_SCOPE = new Set(["function_definition", "class_definition", "lambda"]);

/** Python reads names in Unicode's compatibility form, so two spellings can be one name. */
export function identifier(node: Syntax | undefined): string {
  return node?.text.normalize("NFKC") ?? "";
}

export function targetNames(target: Syntax | undefined): Syntax[] {
  if (target?.type === "identifier") return [target];
  const isGroup = target && [GROUPS, WRAPPERS, SPLATS].some((types) => types.has(target.type));
  return isGroup ? target.children.flatMap(targetNames) : [];
}

/** The names that a `case` pattern captures. */
export function capturedNames(pattern: Syntax): Syntax[] {
  if (pattern.type === "identifier") return [pattern];
  if (pattern.type === "dotted_name") return pattern.children.length === 1 ? pattern.children : [];
  const isLed = pattern.type === "class_pattern" || pattern.type === "keyword_pattern";
  return pattern.children.slice(isLed ? 1 : 0).flatMap(capturedNames);
}

function namesBoundBy(node: Syntax): Syntax[] {
  switch (node.type) {
    case "assignment":
    case "augmented_assignment":
    case "for_statement":
      return targetNames(node.field("left"));
    case "named_expression":
    case "function_definition":
    case "class_definition":
      return node.fields("name");
    case "as_pattern_target":
    case "delete_statement":
      return node.children.flatMap(targetNames);
    case "import_statement":
    case "import_from_statement":
      return node.fields("name").flatMap((name) => name.field("alias") ?? name.children.slice(0, 1));
    case "case_clause":
      return node.all("case_pattern").flatMap(capturedNames);
    default:
      return [];
  }
}

/** Declares the names that a body binds. A name is local to the whole body, unless it says `global` or `nonlocal`. */
export function declareLocals(b: Lowering, body: Syntax): void {
  const nodes = body.descendants((node) => OWN_SCOPE.has(node.type));
  let top = b.scope;
  while (top.parent) top = top.parent;
  for (const node of nodes.filter(({ type }) => type === "global_statement" || type === "nonlocal_statement")) {
    for (const name of node.children) {
      const outer =
        node.type === "global_statement"
          ? b.declare(identifier(name), name, top)
          : b.lookUp(identifier(name), b.scope.parent);
      if (outer) b.scope.names.set(identifier(name), outer);
    }
  }
  for (const name of nodes.flatMap(namesBoundBy)) b.declare(identifier(name), name);
}

/** Declares the names that functions make global, which earlier code may use too. */
export function declareGlobals(b: Lowering, root: Syntax): void {
  if (!/\bglobal\b/.test(root.text)) return;
  const statements = root.descendants(() => false).filter(({ type }) => type === "global_statement");
  for (const name of statements.flatMap(({ children }) => children)) b.declare(identifier(name), name);
}

/** Assigns `value` to a name, an attribute, an item or a group of these. */
export function bind(b: Lowering, target: Syntax | undefined, value: Expression, node: Syntax): Statement[] {
  if (target && WRAPPERS.has(target.type)) return bind(b, target.children[0], value, node);
  if (!target || !GROUPS.has(target.type)) {
    const place = b.expression(target, node);
    if (place.kind === "opaque") return [b.run(b.opaque(node, "an assignment to several items", [place, value]))];
    if (place.kind !== "call" || place.callee.kind !== "member") return [b.run(b.assign(node, place, value))];
    return [
      b.run(
        b.opaque(node, "an assignment to a slice", [
          place.callee.object,
          ...place.args.map((bound) => bound.value),
          value,
        ]),
      ),
    ];
  }
  const [only] = target.children;
  if (target.type === "tuple_pattern" && target.children.length === 1 && !target.text.includes(","))
    return bind(b, only, value, node);
  const statements: Statement[] = [];
  const whole = b.once(node, b.call(node, b.make(node, { kind: "global", name: "[unpack]" }), [{ value }]), statements);
  const hasRest = target.children.some(({ type }) => SPLATS.has(type));
  const parts = target.children.flatMap((part, position) => {
    if (hasRest)
      return bind(
        b,
        SPLATS.has(part.type) ? part.children[0] : part,
        b.opaque(part, "a starred assignment", [whole()]),
        node,
      );
    return bind(b, part, b.make(part, { kind: "index", object: whole(), key: b.literal(part, position) }), node);
  });
  return [...statements, ...parts];
}
