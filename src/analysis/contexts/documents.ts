// A filter for a document database, where an object in place of a string is an operator.
import { isFixed } from "../values/blur.js";
import { holesOf } from "../values/text.js";
import { type Cell, isString, type Option, oneOf, type Value } from "../values/value.js";
import type { Judgement } from "./judgement.js";
import { CODE } from "./queries.js";

const RUNS_CODE = /^(\$where|\$function|\$accumulator|body)$/;
const TAKES_EXPRESSION =
  /^\$(regex|expr|text|project|group|lookup|addFields|unionWith|out|merge|sort|graphLookup|replaceRoot|replaceWith|redact|bucket|facet)$/;

export function judgeQuery(judgement: Judgement, query: Value, seen = new Set<Option>()): void {
  for (const option of query.options) {
    if (seen.has(option)) continue;
    seen.add(option);
    if (option.kind === "frozen") judgeObject(judgement, option.cell, seen);
    else if (option.kind === "unknown") {
      const isPlain = option.type !== "any" || isFixed(option);
      judgement.record(option, isPlain ? { next: "" } : { refusal: "may be an object that holds query operators" });
    } else if (isString(option)) {
      for (const hole of holesOf(oneOf([option]))) judgement.record(hole, { next: "" });
    } else judgement.demandFixed(oneOf([option]), "is an object whose text is not known");
  }
}

function judgeObject(judgement: Judgement, { escaped, restKeys, slots, items, rest }: Cell, seen: Set<Option>): void {
  if (escaped) judgement.record(escaped, { refusal: "may have been changed elsewhere" });
  judgement.demandFixed(restKeys, "may be the name of a query operator");
  for (const { key, value } of slots.values()) {
    const name = String(key.value);
    if (RUNS_CODE.test(name) && (name !== "body" || slots.has("string:lang"))) judgement.read(CODE, value);
    else if (TAKES_EXPRESSION.test(name))
      judgement.demandFixed(value, `is read as an expression by ${name}`, name !== "$regex");
    else if (name !== "$eq") judgeQuery(judgement, value, seen);
  }
  for (const item of [...items, rest]) {
    // In a pipeline, unlike in an update, `$set` reads "$name" as another field.
    for (const stage of item.options) {
      const fields = stage.kind === "frozen" ? stage.cell.slots.get("string:$set") : undefined;
      if (fields) judgement.demandFixed(fields.value, "is read as an expression by $set", true);
    }
    judgeQuery(judgement, item, seen);
  }
}
