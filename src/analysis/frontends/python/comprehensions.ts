import type { Expression, Statement } from "../../ir/ir.js";
import type { Lowering } from "../builder.js";
import type { Syntax } from "../syntax.js";
import { bind, identifier, targetNames } from "./bindings.js";

/** A loop that fills a collection. */
export function lowerComprehension(b: Lowering, node: Syntax): Expression {
  return b.nested(() => fill(b, node));
}

/** A function that runs later, and so sees variables as they are by then. */
export function lowerGenerator(b: Lowering, node: Syntax): Expression {
  const scope = b.open(node, "function", "");
  scope.fn.deferred = "generator";
  scope.fn.body = b.within(scope, () => [{ kind: "return", value: fill(b, node) }]);
  return b.call(node, b.closure(node, scope.fn), []);
}

function fill(b: Lowering, node: Syntax): Expression {
  const statements: Statement[] = [];
  const isDictionary = node.type === "dictionary_comprehension";
  const empty = b.make(
    node,
    isDictionary
      ? { kind: "record", entries: [] }
      : { kind: "list", collection: node.type === "set_comprehension" ? "set" : "list", items: [] },
  );
  const result = b.once(node, empty, statements);
  const clauses = node.all("for_in_clause", "if_clause");
  const from = (index: number): Statement[] => {
    const clause = clauses[index];
    if (clause?.type === "if_clause") return [b.when(b.expression(clause.children[0], clause), from(index + 1))];
    if (clause) {
      const collection = b.operand(clause, "right");
      for (const name of targetNames(clause.field("left"))) b.declare(identifier(name), name);
      return b.each(clause, collection, (element) => [
        ...bind(b, clause.field("left"), element, clause),
        ...from(index + 1),
      ]);
    }
    const body = node.field("body") ?? node;
    if (!isDictionary)
      return [b.run(b.call(body, b.member(body, result(), "[add]"), [{ value: b.lowerExpression(body) }]))];
    return [
      b.run(
        b.assign(
          body,
          b.make(body, { kind: "index", object: result(), key: b.operand(body, "key") }),
          b.operand(body, "value"),
        ),
      ),
    ];
  };
  return b.sequence(node, [...statements, ...from(0)], result());
}
