// Values that are made from others by forgetting what they were.
import type { Span } from "../ir/ir.js";
import { isFixed } from "../values/blur.js";
import { anyOf } from "../values/join.js";
import { blurValue, concatenate, holesOf, reasonsOf } from "../values/text.js";
import { NONE, oneOf, unknown, unknownOption, type Value } from "../values/value.js";
import type { Run } from "./run.js";

export function numberFrom(operands: readonly Value[], at: Span, why = "The value is turned into a number."): Value {
  const isLiteral = operands.flatMap(holesOf).every(isFixed);
  const option = unknownOption(
    "a number",
    at,
    isLiteral ? { type: "number", marks: ["fixed"] } : { type: "number", checks: [{ type: "sanitizer", at, why }] },
  );
  return oneOf([option], isLiteral ? reasonsOf(operands) : undefined);
}

/** A value that anything may have been made of. */
export function opaque(run: Run, why: string, operands: readonly Value[], at: Span): Value {
  const taints = run.heap.taintsIn(anyOf(operands), at);
  for (const operand of operands) run.heap.escape(operand, at);
  return unknown(why, at, { taints });
}

/** The values as text. Turning an instance into text runs its code. */
export function stringify(run: Run, values: readonly Value[], at: Span): Value {
  for (const value of values) {
    if (value.options.some((option) => run.heap.cell(option)?.shape === "instance")) run.heap.escape(value, at);
  }
  return concatenate(
    values.map((value) => run.heap.snapshot(value, at)),
    at,
  );
}

export function repeat(text: Value, at: Span): Value {
  const hole = blurValue(text, at);
  return oneOf(
    [{ ...hole, marks: hole.marks.filter((mark) => mark === "fixed"), type: "string", identity: undefined }],
    text.reasons,
  );
}

export function hostOf(url: Value, how: "host" | "client-host" | "loose-host", at: Span): Value {
  const { taints } = blurValue(url, at);
  return oneOf([unknownOption("the host of a URL", at, { type: "string", taints })], NONE, { how, from: url });
}
