import type { Span } from "../../ir/ir.js";
import type { Sanitizer } from "../../library/table.js";
import { isFixed } from "../../values/blur.js";
import { ANY_CHARACTER, allBut } from "../../values/characters.js";
import { blurValue, withHop } from "../../values/text.js";
import { oneOf, type Reason, unknownOption, type Value, withMarks } from "../../values/value.js";
import type { Run } from "../run.js";

/** Whatever was known about the operand is replaced by what the sanitizer promises. */
export function sanitize(
  run: Run,
  name: string,
  { weaknesses, leaves, marks = [] }: Sanitizer,
  operand: Value,
  at: Span,
): Value {
  const before = blurValue(run.heap.snapshot(operand, at), at);
  const check: Reason = {
    type: "sanitizer",
    at,
    why: `The value passes through ${name}, which makes it harmless where it lands.`,
    weaknesses,
    removes: leaves === undefined ? undefined : allBut(leaves),
  };
  const isLiteral = isFixed(before) && operand.options.length > 0;
  const result = unknownOption(`${before.why}, passed through ${name}`, at, {
    type: marks.includes("safe:nosql") ? "any" : "string",
    characters: leaves ?? ANY_CHARACTER,
    marks: isLiteral ? withMarks(marks, "fixed") : marks,
    taints: before.taints,
    checks: [check],
  });
  return withHop(
    oneOf([result], isLiteral ? [...operand.reasons, { ...check, isIncidental: true }] : undefined),
    at,
    `passed through ${name}`,
  );
}
