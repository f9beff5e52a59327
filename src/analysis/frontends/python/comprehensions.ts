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

/** `all(…)` or `any(…)` of a generator: a loop that stops at the first test that settles it. */
export function lowerQuantifier(b: Lowering, node: Syntax, isAll: boolean): Expression {
  const [result, label] = [b.temporary(node), Symbol()];
  const settle: Statement[] = [b.set(node, result, b.literal(node, !isAll)), { kind: "jump", label }];
  const test = (body: Syntax): Statement[] => [
    b.when(b.lowerExpression(body), isAll ? [] : settle, isAll ? settle : []),
  ];
  const loops = b.nested(() => lowerClauses(b, node, test));
  const start = b.set(node, result, b.literal(node, isAll));
  return b.sequence(node, [start, { kind: "block", label, body: loops }], b.read(node, result));
}

/** The loops and conditions of a comprehension, around what `use` makes of its body. */
function lowerClauses(b: Lowering, node: Syntax, use: (body: Syntax) => Statement[], index = 0): Statement[] {
  const clause = node.all("for_in_clause", "if_clause")[index];
  const inner = (): Statement[] => lowerClauses(b, node, use, index + 1);
  if (!clause) return use(node.field("body") ?? node);
  if (clause.type === "if_clause") return [b.when(b.expression(clause.children[0], clause), inner())];
  const collection = b.operand(clause, "right");
  for (const name of targetNames(clause.field("left"))) b.declare(identifier(name), name);
  return b.each(clause, collection, (element) => [...bind(b, clause.field("left"), element, clause), ...inner()]);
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
  const add = (body: Syntax): Expression => {
    if (!isDictionary) return b.call(body, b.member(body, result(), "[add]"), [{ value: b.lowerExpression(body) }]);
    const place = b.make(body, { kind: "index", object: result(), key: b.operand(body, "key") });
    return b.assign(body, place, b.operand(body, "value"));
  };
  return b.sequence(node, [...statements, ...lowerClauses(b, node, (body) => [b.run(add(body))])], result());
}
