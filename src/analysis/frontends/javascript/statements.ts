import type { Statement } from "../../ir/ir.js";
import type { Lowering } from "../builder.js";
import type { Syntax } from "../syntax.js";
import { lowerClass, lowerFunction } from "./functions.js";
import { lowerExport, lowerImport } from "./modules.js";
import { bind, boundNames, declareLexical, isOnlyTypes, isUsualRequire, lowerHoisted } from "./patterns.js";
import { lowerEnum, lowerNamespace } from "./typescript.js";

const WITHOUT_EFFECT = new Set(["empty_statement", "debugger_statement", "hash_bang_line"]);

export function lowerStatement(b: Lowering, node: Syntax): Statement[] {
  const part = (role: string): Statement[] => b.statements([node.field(role)]);
  const test = () => b.operand(node, "condition");
  switch (node.type) {
    case "expression_statement":
      return node.child("internal_module")
        ? b.statements(node.children)
        : [b.run(b.expression(node.children[0], node))];
    case "statement_block":
      return b.nested(() => {
        declareLexical(b, node.children);
        return lowerHoisted(b, node.children);
      });
    case "lexical_declaration":
    case "variable_declaration":
      return node.children.flatMap((declarator) => lowerDeclarator(b, declarator, node.type === "lexical_declaration"));
    case "function_declaration":
    case "generator_function_declaration":
      return lowerFunctionDeclaration(b, node);
    case "class_declaration":
    case "abstract_class_declaration":
      return [b.set(node, b.declare(node.field("name")?.text ?? "", node), lowerClass(b, node), "fresh")];
    case "enum_declaration":
      return [b.set(node, b.declare(node.field("name")?.text ?? "", node), lowerEnum(b, node), "fresh")];
    case "internal_module":
    case "module":
      return lowerNamespace(b, node);
    case "import_alias":
      return bind(b, node.children[0], b.expression(node.children[1], node), node, "fresh");
    case "import_statement":
      return lowerImport(b, node);
    case "export_statement":
      return lowerExport(b, node);
    case "if_statement":
      return [b.when(test(), part("consequence"), b.statements(node.field("alternative")?.children ?? []))];
    case "switch_statement":
      return lowerSwitch(b, node);
    case "while_statement":
    case "do_statement":
      return [b.loop(node, { test, body: () => part("body"), testsLast: node.type === "do_statement" })];
    case "for_statement":
      return b.nested(() => lowerFor(b, node));
    case "for_in_statement":
      return lowerForEach(b, node);
    case "labeled_statement": {
      const isLoop = /^(for|for_in|while|do)_statement$/.test(node.field("body")?.type ?? "");
      return b.labelled(node.field("label")?.text ?? "", isLoop, () => part("body"));
    }
    case "break_statement":
    case "continue_statement":
      return [b.jump(node, node.type === "break_statement" ? "break" : "continue", node.field("label")?.text)];
    case "return_statement":
      return [
        { kind: "return", value: node.children[0] ? b.lowerExpression(node.children[0]) : b.literal(node, undefined) },
      ];
    case "throw_statement":
      return [{ kind: "throw", value: b.expression(node.children[0], node) }];
    case "try_statement": {
      const body = part("body");
      const handlers = node.fields("handler").map((handler) => b.nested(() => lowerHandler(b, handler)));
      return [{ kind: "try", body, handlers, finalizer: b.statements([node.field("finalizer")?.field("body")]) }];
    }
    case "with_statement":
      b.flaw(node, "`with` can give any name another meaning");
      return [b.run(b.operand(node, "object")), ...part("body")];
    case "ERROR":
      return [b.run(b.unsupported(node)), ...b.statements(node.children)];
    default:
      return WITHOUT_EFFECT.has(node.type) || isOnlyTypes(node) ? [] : [b.run(b.lowerExpression(node))];
  }
}

function lowerDeclarator(b: Lowering, node: Syntax, isLexical: boolean): Statement[] {
  const value = node.field("value");
  if ((!value && !isLexical) || isUsualRequire(node)) return [];
  const initial = value ? b.lowerExpression(value) : b.literal(node, undefined);
  return bind(b, node.field("name"), initial, node, isLexical ? "fresh" : undefined);
}

function lowerFunctionDeclaration(b: Lowering, node: Syntax): Statement[] {
  const name = node.field("name")?.text ?? "";
  const variable = b.declare(name, node);
  const fn = lowerFunction(b, node, "function", name);
  const statements = [b.set(node, variable, b.closure(node, fn), "fresh")];
  const outer = b.scope.parent;
  if (outer?.fn !== b.fn) return statements;
  // Outside strict mode, a function declared in a block is also seen by the rest of the enclosing function.
  const leaked = b.within(outer, () => b.name(node, name));
  return [...statements, b.when(b.coin(node), [b.run(b.assign(node, leaked, b.read(node, variable)))])];
}

function lowerSwitch(b: Lowering, node: Syntax): Statement[] {
  const statements: Statement[] = [];
  const subjectNode = node.field("value") ?? node;
  const subject = b.once(subjectNode, b.operand(node, "value"), statements);
  const clauses = node.field("body")?.children ?? [];
  const lowerCases = (): Statement[] => {
    const bodies = clauses.flatMap((clause) => clause.fields("body"));
    declareLexical(b, bodies);
    if (bodies.some(({ type }) => type.endsWith("function_declaration")))
      b.flaw(node, "it declares a function in a `case`");
    const cases = clauses.map((clause) => {
      const value = clause.field("value");
      return {
        test: value && b.binary(value, "equals", subject(), b.lowerExpression(value)),
        body: b.statements(clause.fields("body")),
      };
    });
    return [{ kind: "switch", at: b.at(subjectNode), cases }];
  };
  return [...statements, b.breakable(() => b.nested(lowerCases))];
}

function lowerFor(b: Lowering, node: Syntax): Statement[] {
  declareLexical(b, node.fields("initializer"));
  const condition = node.fields("condition").find(({ type }) => type !== "empty_statement");
  const start = b.statements(node.fields("initializer"));
  const test =
    condition &&
    (() => b.expression(condition.type === "expression_statement" ? condition.children[0] : condition, node));
  return [
    ...start,
    b.loop(node, {
      test,
      body: () => b.statements(node.fields("body")),
      step: () => b.statements(node.fields("increment")),
    }),
  ];
}

function lowerForEach(b: Lowering, node: Syntax): Statement[] {
  const left = node.field("left") ?? node;
  const isLexical = node.has("const") || node.has("let");
  const collection = b.operand(node, "right");
  return b.nested(() => {
    if (isLexical) for (const name of boundNames(left)) b.declare(name.text, name);
    return b.each(
      left,
      collection,
      (element) => [
        ...bind(b, left, element, left, isLexical ? "fresh" : undefined),
        ...b.statements(node.fields("body")),
      ],
      { ofKeys: node.has("in") },
    );
  });
}

function lowerHandler(b: Lowering, node: Syntax): Statement[] {
  const parameter = node.field("parameter");
  for (const name of boundNames(parameter)) b.declare(name.text, name);
  const caught = parameter
    ? bind(b, parameter, b.opaque(parameter, "a caught exception", [], "caught"), parameter, "fresh")
    : [];
  return [...caught, ...b.statements(node.fields("body"))];
}
