import type { Expression, Statement } from "../../ir/ir.js";
import type { Syntax } from "../syntax.js";
import { isTypeDeclaration, lowerClass } from "./classes.js";
import { type JavaLowering, typeName } from "./lowering.js";
import { lowerSwitch } from "./switches.js";

export function lowerStatement(b: JavaLowering, node: Syntax): Statement[] {
  const part = (role: string): Statement[] => b.statements(node.fields(role));
  const test = node.field("condition") && (() => b.operand(node, "condition"));
  const first = (): Expression => b.expression(node.children[0], node);
  switch (node.type) {
    case "block":
    case "constructor_body":
      return b.nested(() => b.statements(node.children));
    case "expression_statement":
      return [b.run(first())];
    case "local_variable_declaration":
      return node.fields("declarator").flatMap((declarator) => lowerDeclarator(b, node, declarator));
    case "if_statement":
      return [b.when(b.operand(node, "condition"), part("consequence"), part("alternative"))];
    case "switch_expression":
      return [b.breakable((end) => lowerSwitch(b, node, end, (value) => b.run(value)))];
    case "while_statement":
    case "do_statement":
      return [b.loop(node, { test, body: () => part("body"), testsLast: node.type === "do_statement" })];
    case "for_statement":
      return b.nested(() => [
        ...part("init"),
        b.loop(node, { test, body: () => part("body"), step: () => part("update") }),
      ]);
    case "enhanced_for_statement": {
      const name = node.field("name") ?? node;
      const collection = b.operand(node, "value");
      return b.nested(() =>
        b.each(name, collection, (element) => [
          b.set(name, b.local(name, typeName(node.field("type"), node)), element, "fresh"),
          ...part("body"),
        ]),
      );
    }
    case "labeled_statement": {
      const [label, body] = node.children;
      return b.labelled(label?.text ?? "", /(for|while|do)_statement$/.test(body?.type ?? ""), () =>
        b.statements([body]),
      );
    }
    case "break_statement":
    case "continue_statement":
      return [b.jump(node, node.type === "break_statement" ? "break" : "continue", node.children[0]?.text)];
    case "yield_statement": {
      const target = b.switches.at(-1);
      return target
        ? [b.set(node, target.result, first()), { kind: "jump", label: target.label }]
        : [b.run(b.unsupported(node))];
    }
    case "return_statement":
      return [{ kind: "return", value: node.children.length > 0 ? first() : b.literal(node, undefined) }];
    case "throw_statement":
      return [{ kind: "throw", value: first() }];
    case "assert_statement":
      // Assertions are off unless the JVM is told otherwise, so they guard nothing.
      return [
        b.when(
          b.coin(node),
          node.children.map((child) => b.run(b.lowerExpression(child))),
        ),
      ];
    case "synchronized_statement":
      return [b.run(first()), ...part("body")];
    case "try_statement":
    case "try_with_resources_statement":
      return [lowerTry(b, node)];
    case "ERROR":
      return [b.run(b.unsupported(node)), ...b.statements(node.children)];
    default:
      if (!isTypeDeclaration(node)) return [b.run(b.lowerExpression(node))];
      lowerClass(b, node);
      return [];
  }
}

function lowerDeclarator(b: JavaLowering, declaration: Syntax, declarator: Syntax): Statement[] {
  const variable = b.local(declarator.field("name") ?? declarator, typeName(declaration.field("type"), declarator));
  return declarator.field("value") ? [b.set(declarator, variable, b.operand(declarator, "value"), "fresh")] : [];
}

function lowerTry(b: JavaLowering, node: Syntax): Statement {
  const body = b.nested(() => {
    const resources = (node.field("resources")?.children ?? []).filter((resource) => resource.field("value"));
    return [
      ...resources.flatMap((resource) => lowerDeclarator(b, resource, resource)),
      ...b.statements(node.fields("body")),
    ];
  });
  const handlers = node.all("catch_clause").map((clause) =>
    b.nested(() => {
      const name = clause.child("catch_formal_parameter")?.field("name") ?? clause;
      return [
        b.set(name, b.local(name, undefined), b.opaque(name, "a caught exception", [], "caught"), "fresh"),
        ...b.statements(clause.fields("body")),
      ];
    }),
  );
  return { kind: "try", body, handlers, finalizer: b.statements(node.child("finally_clause")?.children ?? []) };
}
