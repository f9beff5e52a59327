// What a test shows about the values that it looked at.

import type { Dialect, Span } from "../ir/ir.js";
import { blur, isFixed, uniteReasons } from "../values/blur.js";
import { allBut, type Characters, charactersOf, inAnyCase } from "../values/characters.js";
import { joinFacts, simplify } from "../values/join.js";
import { blurValue, textOption } from "../values/text.js";
import {
  type Derivation,
  type Facts,
  type Mark,
  NONE,
  type Option,
  oneOf,
  type Reason,
  type Unknown,
  type Value,
  withMarks,
} from "../values/value.js";
import type { WeaknessClass } from "../weakness.js";
import { isExact } from "./heap.js";
import type { Run } from "./run.js";
import { State } from "./state.js";

/** Each entry is a value as it must be if the test came out that way. */
export type Narrowed = readonly Value[];

function truthOf(run: Run, option: Option, dialect: Dialect): boolean | undefined {
  switch (option.kind) {
    case "constant":
      return Boolean(option.value);
    case "text":
      return option.parts.some((part) => typeof part === "string") ? true : undefined;
    case "unknown":
      return option.marks.includes("truthy") ? true : undefined;
    case "object":
    case "frozen": {
      const cell = run.heap.cell(option);
      if (!cell || !dialect.sequenceOperators) return cell && true;
      return (cell.shape === "list" || cell.shape === "tuple") && isExact(cell) ? cell.items.length > 0 : undefined;
    }
    default:
      return true;
  }
}

function withoutFacts(option: Option): Option {
  return (option.kind === "constant" || option.kind === "unknown") && option.facts
    ? { ...option, facts: undefined }
    : option;
}

export function assume(state: State, narrowed: Iterable<Value>): void {
  for (const value of narrowed) {
    if (value.options.length === 0) state.isDead = true;
    state.facts.set(value.id, { ...value, options: value.options.map(withoutFacts) });
  }
}

export interface Branch {
  readonly state: State;
  readonly value: Value;
}

/** The states in which the value passes `holds`, and in which it fails. The present state is used up. */
export function split(run: Run, value: Value, holds: (option: Option) => boolean | undefined): [Branch, Branch] {
  const sides = [true, false].map((side) => value.options.filter((option) => (holds(option) ?? side) === side));
  const states = sides.every((options) => options.length > 0) ? [run.fork(), run.state] : [run.state, run.state];
  const [yes, no] = sides.map((options, index): Branch => {
    const state = states[index];
    if (!state || options.length === 0) return { state: State.dead(), value };
    const facts = options
      .map((option): Facts | undefined => ("facts" in option ? option.facts : undefined))
      .reduce(joinFacts);
    const kept = { ...value, options };
    assume(state, [...(facts?.values() ?? []), ...(options.length < value.options.length ? [kept] : [])]);
    return { state, value: kept };
  });
  return [yes, no] as [Branch, Branch];
}

export function branch(run: Run, test: Value, at: Span): [Branch, Branch] {
  return split(run, test, (option) => truthOf(run, option, at.fn.module.dialect));
}

/** The result of a test. An outcome that is undefined, or that leaves some value no option, cannot happen. */
export function verdict(
  whenTrue: Narrowed | undefined,
  whenFalse: Narrowed | undefined,
  reasons: readonly Reason[] = NONE,
): Value {
  const options = [whenTrue, whenFalse].flatMap((narrowed, index): Option[] => {
    if (!narrowed || narrowed.some(({ options }) => options.length === 0)) return [];
    const facts = narrowed.length > 0 ? new Map(narrowed.map((value) => [value.id, value])) : undefined;
    return [{ kind: "constant", value: index === 0, facts }];
  });
  return options.length > 0 ? oneOf(options, reasons) : verdict([], []);
}

export function negate(run: Run, value: Value, at: Span): Value {
  const sides = [false, true].map((side) => {
    const options = value.options.filter((option) => (truthOf(run, option, at.fn.module.dialect) ?? side) === side);
    if (options.length === 0) return undefined;
    const facts = options
      .map((option): Facts | undefined => ("facts" in option ? option.facts : undefined))
      .reduce(joinFacts);
    return [...(facts?.values() ?? []), ...(options.length < value.options.length ? [{ ...value, options }] : [])];
  });
  return verdict(sides[0], sides[1], value.reasons);
}

export function envelope(at: Span, why: string, more: Partial<Reason> = {}): Reason {
  return { type: "envelope", at, why, ...more };
}

/** The value with each outside string in it changed, and likewise the value that it is the text of. */
export function narrow(
  run: Run,
  value: Value,
  reason: Reason,
  change: (hole: Unknown) => Option | readonly Option[],
): Narrowed {
  const options = value.options.flatMap((option) => {
    if (option.kind !== "text" && option.kind !== "unknown") return [option];
    const hole = option.kind === "text" ? { ...blur(option.parts, reason.at), library: option.library } : option;
    return isFixed(hole) || hole.type === "number"
      ? [option]
      : change({ ...hole, checks: uniteReasons(hole.checks, [reason]), identity: undefined });
  });
  const { derivation } = value;
  const from = derivation?.how === "text" ? narrow(run, run.state.current(derivation.from), reason, change) : [];
  return [{ ...value, options: simplify(options) }, ...from];
}

export function marked(run: Run, value: Value, reason: Reason, mark: Mark): Narrowed {
  return narrow(run, value, reason, (hole) => ({ ...hole, marks: withMarks(hole.marks, mark) }));
}

/** The value after a check that keeps the tracer quiet but proves nothing. */
export function looselyChecked(run: Run, value: Value, at: Span, ...weaknesses: WeaknessClass[]): Narrowed {
  const marks = weaknesses.map((weakness): Mark => `loose:${weakness}`);
  return narrow(run, value, envelope(at, "This test has known gaps.", { weaknesses: NONE }), (hole) => ({
    ...hole,
    marks: withMarks(hole.marks, ...marks),
  }));
}

/** The value, known to be made of these characters alone. */
export function confined(run: Run, value: Value, characters: Characters, at: Span, why: string): Narrowed {
  const reason = envelope(at, why, { removes: allBut(characters) });
  return narrow(run, value, reason, (hole) => ({ ...hole, characters: hole.characters & characters }));
}

/** The string, known not to hold `text`. A list that lacks an item says nothing about the text of its items. */
export function lacking(run: Run, value: Value, text: string, at: Span): Narrowed {
  const isText = value.options.every((option) => option.kind !== "unknown" || option.type !== "any");
  const why = `This test rules out ${JSON.stringify(text)}.`;
  if (text === "../" || (!isText && text === "..")) return looselyChecked(run, value, at, "path");
  if (!isText)
    return text === "'" && !at.fn.module.dialect.prototypes ? looselyChecked(run, value, at, "sql", "xpath") : [];
  if (text === "..") return marked(run, value, envelope(at, why, { weaknesses: ["path"] }), "no-parent");
  return text.length === 1 && text < "\x80" ? confined(run, value, allBut(charactersOf(text)), at, why) : [];
}

/** The value, known to equal one of `allowed`, whose objects must be frozen. */
export function among(run: Run, value: Value, allowed: Value, at: Span, ignoresCase = false): Narrowed {
  const isPlain = allowed.options.every(
    (option) =>
      option.kind === "constant" || ((option.kind === "text" || option.kind === "unknown") && !option.library),
  );
  const all = blurValue(allowed, at);
  const isOpen = value.options.some((option) => option.kind === "unknown" || option.kind === "text");
  if (!isPlain || !isFixed(all) || !isOpen || allowed.options.length === 0) return [];
  const why = "This test lets only listed values pass.";
  const { derivation } = value;
  const from = derivation && run.state.current(derivation.from);
  const inCase = (subject: Value): Narrowed => confined(run, subject, inAnyCase(all.characters), at, why);
  if (ignoresCase) return inCase(value);
  const reasons = uniteReasons(
    [envelope(at, why), { type: "closed_set", at, why }],
    allowed.reasons.map((reason) => ({ ...reason, isIncidental: false })),
  );
  const others = value.options.filter((option) => option.kind !== "unknown" && option.kind !== "text");
  const narrowed = { ...value, reasons, options: simplify([...others, ...allowed.options], reasons) };
  if (!from || !derivation) return [narrowed];
  if (derivation.how.endsWith("host")) return [narrowed, ...onListedHost(run, from, derivation.how, allowed, at)];
  if (derivation.how === "case") return [narrowed, ...inCase(from)];
  return derivation.how === "text" ? [narrowed, ...confined(run, from, all.characters, at, why)] : [narrowed];
}

function onListedHost(run: Run, url: Value, how: Derivation["how"], hosts: Value, at: Span): Narrowed {
  const hasHost = hosts.options.every((option) => option.kind !== "constant" || Boolean(option.value));
  if (how === "loose-host" || !hasHost) return looselyChecked(run, url, at, "ssrf", "redirect");
  const reason = envelope(at, "This test lets only listed hosts pass.", { weaknesses: ["ssrf", "redirect"] });
  const marks: Mark[] = how === "host" ? ["allowed-host"] : ["allowed-target", "loose:redirect"];
  return narrow(run, url, reason, (hole) => ({ ...hole, marks: withMarks(hole.marks, ...marks) }));
}

/** The value, known to be a string or a number. */
export function typed(value: Value, type: "string" | "number" | "boolean", at: Span): Value {
  const reason = envelope(at, `This test lets only a ${type} pass.`, {
    weaknesses: type === "string" ? ["nosql"] : undefined,
  });
  const options = value.options.map((option) => {
    if (option.kind !== "unknown" || option.type !== "any") return option;
    const checks = uniteReasons(option.checks, [reason]);
    return type === "string" ? textOption([{ ...option, checks }]) : { ...option, type, checks, taints: NONE };
  });
  return { ...value, options };
}
