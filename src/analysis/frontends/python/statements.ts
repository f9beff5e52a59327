import type { Expression, Statement } from "../../ir/ir.js";
import type { Lowering } from "../builder.js";
import type { Syntax } from "../syntax.js";
import { bind, capturedNames, identifier } from "./bindings.js";
import { lowerDefinition } from "./definitions.js";

const WITHOUT_EFFECT = new Set(["pass_statement", "global_statement", "nonlocal_statement", "future_import_statement"]);
const LITERAL_PATTERNS = new Set(["string", "concatenated_string", "integer", "true", "false", "none"]);

export function lowerStatement(b: Lowering, node: Syntax): Statement[] {
  const body = (): Statement[] => b.statements([node.field("body")]);
  const otherwise = (): Statement[] => b.statements([node.child("else_clause")?.field("body")]);
  const operands = (): Expression[] => node.children.map((child) => b.lowerExpression(child));
  switch (node.type) {
    case "block":
      return b.statements(node.children);
    case "expression_statement":
      return operands().map((value) => b.run(value));
    case "function_definition":
    case "class_definition":
      return lowerDefinition(b, node, []);
    case "decorated_definition":
      return lowerDefinition(b, node.field("definition") ?? node, node.all("decorator"));
    case "import_statement":
    case "import_from_statement":
      return lowerImport(b, node);
    case "if_statement":
      return [node, ...node.all("elif_clause")].reduceRight(
        (alternate, clause) => [
          b.when(b.operand(clause, "condition"), b.statements([clause.field("consequence")]), alternate),
        ],
        otherwise(),
      );
    case "match_statement":
      return lowerMatch(b, node);
    case "while_statement":
      return [b.loop(node, { test: () => b.operand(node, "condition"), body, otherwise })];
    case "for_statement": {
      const left = node.field("left") ?? node;
      return b.each(left, b.operand(node, "right"), (element) => [...bind(b, left, element, left), ...body()], {
        otherwise,
      });
    }
    case "break_statement":
      return [b.jump(node, "break")];
    case "continue_statement":
      return [b.jump(node, "continue")];
    case "return_statement":
      return [{ kind: "return", value: operands()[0] ?? b.literal(node, null) }];
    case "raise_statement":
      return [{ kind: "throw", value: b.opaque(node, "an exception", operands()) }];
    case "assert_statement":
      // `python -O` removes assertions, so they guard nothing.
      return [
        b.when(
          b.coin(node),
          operands().map((value) => b.run(value)),
        ),
      ];
    case "delete_statement":
      return node.children.flatMap((target) => lowerDelete(b, target));
    case "type_alias_statement":
      return lowerTypeAlias(b, node);
    case "print_statement": {
      const printed = node.children.flatMap((child) => (child.type === "chevron" ? child.children : [child]));
      return printed.map((child) => b.run(b.opaque(child, "`print`", [b.lowerExpression(child)])));
    }
    case "try_statement":
      return lowerTry(b, node, otherwise);
    case "with_statement":
      return lowerWith(b, node);
    case "ERROR":
      return [b.run(b.unsupported(node)), ...b.statements(node.children)];
    default:
      return WITHOUT_EFFECT.has(node.type) ? [] : [b.run(b.lowerExpression(node))];
  }
}

function lowerImport(b: Lowering, node: Syntax): Statement[] {
  const dotted = (name: Syntax | undefined): string => identifier(name).replace(/\s/g, "");
  const load = (specifier: string): Expression => b.make(node, { kind: "import", specifier });
  const from = node.field("module_name");
  if (node.child("wildcard_import")) b.module.wildcards.push(dotted(from));
  return node.fields("name").map((name) => {
    const alias = name.field("alias");
    const imported = dotted(name.field("name") ?? name);
    const local = alias ? identifier(alias) : (imported.split(".")[0] ?? "");
    const value = from ? b.member(name, load(dotted(from)), imported) : load(alias ? imported : local);
    return b.run(b.assign(name, b.name(name, local), value));
  });
}

function lowerDelete(b: Lowering, target: Syntax): Statement[] {
  if (/^(expression_list|parenthesized_expression|tuple|list)$/.test(target.type))
    return target.children.flatMap((inner) => lowerDelete(b, inner));
  if (target.type !== "subscript") return bind(b, target, b.opaque(target, "a deleted name"), target);
  const place = b.lowerExpression(target);
  if (place.kind === "index")
    return [b.run(b.call(target, b.member(target, place.object, "[delete]"), [{ value: place.key }]))];
  return bind(b, target, b.opaque(target, "a deleted slice"), target);
}

/** The grammar takes the assignment `type(a).b = c` for the declaration of a type. */
function lowerTypeAlias(b: Lowering, node: Syntax): Statement[] {
  if (!/^type\s*\(/.test(node.text)) return [];
  const [target, value] = node.children.map((side) => b.expression(side.children[0], side));
  const operands = target && value ? [b.assign(node, target, value)] : [];
  return [b.run(b.make(node, { kind: "unsupported", what: "an assignment to a member of `type(…)`", operands }))];
}

function lowerTry(b: Lowering, node: Syntax, otherwise: () => Statement[]): Statement[] {
  const body = [...b.statements([node.field("body")]), ...otherwise()];
  const handlers = node.all("except_clause", "except_group_clause").map((clause) => {
    const alias = clause.child("as_pattern")?.field("alias");
    return [
      ...(alias ? bind(b, alias, b.opaque(alias, "a caught exception", [], "caught"), alias) : []),
      ...b.statements([clause.child("block")]),
    ];
  });
  return [{ kind: "try", body, handlers, finalizer: b.statements([node.child("finally_clause")?.child("block")]) }];
}

/** A context manager other than a file may swallow an exception, so what follows can be reached from anywhere in the body. */
function lowerWith(b: Lowering, node: Syntax): Statement[] {
  const managers: Expression[] = [];
  const entered = (node.child("with_clause")?.children ?? []).flatMap((item) => {
    const written = item.field("value");
    const value = written?.type === "parenthesized_expression" ? written.children[0] : written;
    const alias = value?.field("alias");
    const manager = b.expression(alias ? value?.children[0] : value, item);
    managers.push(manager);
    const result = b.call(item, b.make(item, { kind: "global", name: "[enter]" }), [{ value: manager }]);
    return alias ? bind(b, alias, result, item) : [b.run(result)];
  });
  const body = b.statements([node.field("body")]);
  const isFile = (manager: Expression): boolean =>
    manager.kind === "call" && manager.callee.kind === "global" && manager.callee.name === "open";
  if (managers.every(isFile) && b.module.wildcards.length === 0) return [...entered, ...body];
  return [...entered, { kind: "try", body, handlers: [[]], finalizer: [] }];
}

function lowerMatch(b: Lowering, node: Syntax): Statement[] {
  const statements: Statement[] = [];
  const subjects = node.fields("subject");
  const header = subjects[0] ?? node;
  const values = subjects.map((subject) => b.lowerExpression(subject));
  const subject = b.once(
    header,
    values.length === 1 && values[0] ? values[0] : b.opaque(header, "a tuple", values),
    statements,
  );
  const label = Symbol();
  const cases = (node.field("body")?.all("case_clause") ?? []).map((clause) => {
    const patterns = clause.all("case_pattern");
    const [pattern = clause] = patterns;
    // A comma makes a sequence of even a single pattern.
    const isSingle = patterns.length === 1 && !/^\s*,/.test(clause.text.slice(pattern.end - clause.start));
    const captures = patterns.flatMap(capturedNames).flatMap((name) => {
      const isWhole = isSingle && name.text === pattern.text;
      return bind(b, name, isWhole ? subject() : b.opaque(name, "a captured pattern", [subject()]), name);
    });
    const matches = isSingle ? patternTest(b, pattern, subject) : b.coin(pattern);
    const guard = clause.field("guard")?.children.map((condition) => b.lowerExpression(condition)) ?? [];
    const test = b.chain(pattern, "and", [matches, b.sequence(pattern, captures, b.literal(pattern, true)), ...guard]);
    const body: Statement[] = [...b.statements([clause.field("consequence")]), { kind: "jump", label }];
    return { test, body };
  });
  return [...statements, { kind: "block", label, body: [{ kind: "switch", at: b.at(header), cases }] }];
}

function patternTest(b: Lowering, pattern: Syntax, subject: () => Expression): Expression {
  if (pattern.text === "_" || capturedNames(pattern)[0]?.text === pattern.text) return b.literal(pattern, true);
  if (LITERAL_PATTERNS.has(pattern.type)) return b.binary(pattern, "equals", subject(), b.lowerExpression(pattern));
  const isChoice =
    (pattern.type === "case_pattern" || pattern.type === "union_pattern") &&
    pattern.tokens.every((token) => token === "|");
  return isChoice
    ? b.chain(
        pattern,
        "or",
        pattern.children.map((child) => patternTest(b, child, subject)),
      )
    : b.coin(pattern);
}
