// Whether a collection has an item, and what that shows about the item.
import type { Span } from "../../ir/ir.js";
import { WORD } from "../../values/characters.js";
import { anyOf } from "../../values/join.js";
import { blurValue, reasonsOf } from "../../values/text.js";
import {
  type Cell,
  constant,
  contentsOf,
  isNullish,
  isString,
  knownString,
  type Option,
  oneOf,
  type Value,
} from "../../values/value.js";
import { among, confined, lacking, verdict } from "../guards.js";
import { keysOf, slotName } from "../heap.js";
import type { Run } from "../run.js";

const SEQUENCES: readonly string[] = ["list", "tuple", "set"];

function holdsText(cell: Cell, text: string, at: Span): boolean | undefined {
  if (!SEQUENCES.includes(cell.shape)) {
    const slot = cell.slots.get(slotName({ kind: "constant", value: text }, at, cell));
    return slot ? slot.isCertain || undefined : cell.restKeys.options.length === 0 ? false : undefined;
  }
  const isText = (option: Option): boolean => option.kind === "constant" && isString(option) && !option.isCharacter;
  if (cell.items.some((item) => item.options.every(isText) && knownString(item) === text)) return true;
  const options = contentsOf(cell).flatMap((item) => item.options);
  return options.every((option) => isText(option) && knownString(oneOf([option])) !== text) ? false : undefined;
}

/** Whether a collection has an item or a key, or a string has a part. */
export function contains(run: Run, haystack: Value, needle: Value, at: Span, how: "item" | "inherited-key"): Value {
  const cells = haystack.options.filter((option) => !isNullish(option)).map((option) => run.heap.cell(option));
  const [whole, part] = [knownString(haystack), knownString(needle)];
  if (whole !== undefined && part !== undefined && how === "item")
    return constant(whole.includes(part), reasonsOf([haystack, needle]));
  if (cells.length === 0 || !cells.every((cell) => cell !== undefined)) {
    const isText =
      how === "item" &&
      cells.every((cell) => !cell) &&
      haystack.options.every((option) => option.kind !== "unknown" || !option.library);
    if (whole !== undefined && isText && needle.options.every(isString))
      return verdict(
        confined(run, needle, blurValue(haystack, at).characters, at, "This test lets only listed characters pass."),
        [],
      );
    return verdict([], isText && part !== undefined ? lacking(run, haystack, part, at) : []);
  }
  const isKeyed = (cell: Cell): boolean => cell.shape === "record" || cell.shape === "map";
  if (cells.some((cell) => cell.escaped || !(isKeyed(cell) || (SEQUENCES.includes(cell.shape) && how === "item"))))
    return verdict([], []);
  const members = run.heap.snapshot(
    anyOf([...cells.flatMap((cell) => (isKeyed(cell) ? keysOf(cell) : contentsOf(cell))), oneOf([], haystack.reasons)]),
    at,
  );
  const [only] = cells;
  const isThere =
    only && cells.length === 1 && part !== undefined && how === "item" ? holdsText(only, part, at) : undefined;
  if (isThere !== undefined) return constant(isThere, reasonsOf([haystack, needle]));
  if (how === "item") return verdict(among(run, needle, members, at), []);
  // Every object also has `constructor`, `__proto__` and a few more.
  return verdict(
    among(run, needle, members, at).length > 0
      ? confined(run, needle, WORD | blurValue(members, at).characters, at, "This test lets only listed keys pass.")
      : [],
    [],
  );
}
