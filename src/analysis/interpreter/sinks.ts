// Recording what reaches a sink.

import { judge } from "../contexts/judge.js";
import type { Span } from "../ir/ir.js";
import { type Condition, INERT_TYPE, NOT_HTML, type SinkRule, spelled } from "../library/table.js";
import { isRetyped } from "../program/settings.js";
import { anyOf, simplify } from "../values/join.js";
import { concatenate, holesOf, product, reasonsOf, taintsOf, textsOf, textValue, withHop } from "../values/text.js";
import {
  cellOf,
  constant,
  constantsOf,
  isNullish,
  isString,
  knownString,
  mapContents,
  type Option,
  oneOf,
  type Parts,
  type Reason,
  unknown,
  type Value,
} from "../values/value.js";
import { withEntry } from "./heap.js";
import type { Invocation } from "./models/model.js";
import type { Run } from "./run.js";
import { argumentsOf } from "./site.js";
import { coerce } from "./types.js";
import { setSlot } from "./variables.js";

/** The slot that holds where in the page the output so far has left off. */
const PAGE_POSITION = -1;
/** The slot that holds the media type of the response. It may have been set on some paths only, so it proves nothing. */
const CONTENT_TYPE = -2;

/** The value with what guards have shown, since its texts were built, about the values in them. */
function refreshed(run: Run, value: Value, at: Span, depth = 0): Value {
  if (run.state.facts.size === 0) return value;
  const narrowings: Value[] = [];
  const options = run.state.current(value).options.flatMap((option): readonly Option[] => {
    if (option.kind === "frozen" && depth < 2)
      return [{ kind: "frozen", cell: mapContents(option.cell, (inner) => refreshed(run, inner, at, depth + 1)) }];
    if (option.kind !== "text") return [option];
    const texts = option.parts.reduce<Parts[]>(
      (heads, part) => {
        const narrowed =
          typeof part !== "string" && part.kind === "unknown" ? run.state.facts.get(part.identity ?? 0) : undefined;
        if (narrowed) narrowings.push(narrowed);
        return product(heads, narrowed ? textsOf(narrowed, at) : [[part]], at);
      },
      [[]],
    );
    return narrowings.length > 0 ? textValue(texts, undefined, option.library).options : [option];
  });
  return { ...value, options: simplify(options), reasons: reasonsOf([run.state.current(value), ...narrowings]) };
}

/** Whether the response was given a media type that a browser may run. Then not even JSON is harmless. */
function mayBeMarkup(run: Run): boolean {
  const type = run.state.variables.get(CONTENT_TYPE);
  return type !== undefined && !constantsOf(type)?.every(({ value }) => NOT_HTML.test(String(value)));
}

export function reach(
  run: Run,
  name: string,
  rule: SinkRule,
  values: readonly Value[],
  at: Span,
  { isImplied = false, bound = [] }: { isImplied?: boolean; bound?: readonly Value[] } = {},
): void {
  const asSent = (value: Value): Value =>
    rule.context === "body" && mayBeMarkup(run) ? concatenate([value], at) : value;
  const operands = values.map((value) => asSent(refreshed(run, run.heap.snapshot(value, at), at)));
  const from = rule.streams
    ? constantsOf(run.state.variables.get(PAGE_POSITION))?.map(({ value }) => String(value))
    : undefined;
  const { weakness, context, prepares } = rule;
  const use = {
    weakness,
    context,
    operands,
    bound: bound.map((value) => run.heap.snapshot(value, at)),
    at,
    from: rule.streams && run.state.variables.has(PAGE_POSITION) ? (from ?? ["lost"]) : undefined,
  };
  const isWatched = run.isWatched(at);
  const types = weakness === "xss" ? constantsOf(run.state.variables.get(CONTENT_TYPE)) : undefined;
  const isInert = types?.every(({ value }) => NOT_HTML.test(String(value))) ?? false;
  if (isWatched || (run.isTracing && !isInert)) run.hits.push({ ...use, name, isWatched, prepares, isImplied });
  if (isWatched && context === "html" && !rule.streams)
    run.assumptions.add("The markup goes into an ordinary element, and not into a script or an attribute.");
  if (isWatched && rule.streams)
    run.assumptions.add("What other functions write to the page leaves off in plain text.");
  if (!rule.streams || run.summarizes || operands.length === 0) return;
  setSlot(run, PAGE_POSITION, anyOf(judge(use).ends.map((position) => constant(position))));
}

/** The named members of a record, or whatever may stand for them. */
function membersOf(run: Run, holder: Value, names: readonly string[]): Value {
  const members = holder.options.flatMap((option): Value[] => {
    const cell = run.heap.cell(option);
    if (!cell) return [option.kind === "unknown" && option.type === "any" ? oneOf([option]) : constant(undefined)];
    const slots = [...cell.slots.values()].filter(({ key }) => names.includes(String(key.value).toLowerCase()));
    const missing = slots.some(({ isCertain }) => isCertain) ? [] : [constant(undefined)];
    return [run.heap.readFrom(cell, [...slots.map(({ value }) => value), cell.rest, ...missing])];
  });
  return anyOf(members);
}

function mayBePath({ options }: Value): boolean {
  return options.some(
    (option) => option.kind === "text" || (option.kind === "unknown" && !/Stream$|^Page$/.test(option.library ?? "")),
  );
}

/** The command that a process builder holds. */
function heldCommands(run: Run, builder: Value): Value[] {
  return builder.options.flatMap((option) => {
    const cell = run.heap.cell(option);
    return [
      cell?.slots.get("string:command")?.value ?? oneOf([option]),
      ...(cell?.escaped ? [oneOf([cell.escaped])] : []),
    ];
  });
}

function selectOperand({ run, name, receiver, args, named, at }: Invocation, operand: string): readonly Value[] {
  switch (operand) {
    case "receiver":
      return [receiver];
    case "unseen":
      return [unknown(`what ${name} takes from elsewhere than its arguments`, at)];
    case "prepared":
      return args.length === 0 ? [receiver] : [];
    case "strings":
      return args.slice(1).filter(({ options }) => options.some(isString));
    case "paths":
      return args.slice(0, 2).filter(mayBePath);
    case "held":
      return heldCommands(run, receiver);
    case "view":
      return args.slice(0, 1).flatMap((view) => redirectsOf(run, view, at));
  }
  const [place = "", members] = operand.split(".");
  if (place.endsWith("+")) return args.slice(Number.parseInt(place, 10));
  const given = /^\d+$/.test(place) ? args[Number(place)] : named.get(place);
  const value = given && members ? membersOf(run, given, members.toLowerCase().split("|")) : given;
  return value && !(members && value.options.every(isNullish)) ? [value] : [];
}

/** The arguments, or the parts of them, that a row of the tables names. */
export function selectOperands(invocation: Invocation, operands: readonly string[]): Value[] {
  return operands.flatMap((operand) => selectOperand(invocation, operand));
}

function operandsOf(invocation: Invocation, rule: SinkRule, result: Value | undefined): Value[] {
  const { run, args, named, hasSpread, at } = invocation;
  const isResult = rule.operands.includes("result");
  if (isResult && result) return [result];
  if (!hasSpread && !isResult && !rule.operands.includes("all")) return selectOperands(invocation, rule.operands);
  if (rule.context !== "command-line") {
    const besides = rule.operands.filter((operand) => operand === "receiver" || operand === "unseen");
    return [...selectOperands(invocation, besides), ...args, ...named.values()];
  }
  const settings = [...named]
    .filter(([name]) => name !== "args")
    .reduce(
      (cell, [name, value]) => withEntry(cell, name === "**" ? value : constant(name), value, at),
      cellOf("record"),
    );
  return [...args, ...selectOperand(invocation, "args"), ...(named.size > 0 ? [run.heap.allocate(settings)] : [])];
}

/** Each way in which the value can be spelled, as `Condition` describes it. */
function spellingsOf(run: Run, value: Value, depth = 0): string[] {
  return value.options.map((option) => {
    if (option.kind === "constant") return String(option.value);
    if (option.kind === "text") return option.parts.map((part) => (typeof part === "string" ? part : "…")).join("");
    if (option.kind === "unknown")
      return isString(option) ? "…" : option.library && !option.isGuess ? `<${option.library}>` : "?";
    const cell = run.heap.cell(option);
    if (cell?.shape !== "record" || depth > 1) return "?";
    const members = [...cell.slots.values()].map(
      ({ key, value }) => `${key.value}:${spellingsOf(run, value, depth + 1)},`,
    );
    return `{${members.join("")}}`;
  });
}

function outcomesOf(invocation: Invocation, { operands, matches }: Condition): boolean[] {
  const spellings = selectOperands(invocation, operands).flatMap((value) => spellingsOf(invocation.run, value));
  return spellings.map((spelling) => matches.test(spelling));
}

/** Notes the media type that a call gives the response, if it gives one. */
export function declareContentType(invocation: Invocation): void {
  const { run, name, args } = invocation;
  const isNamed = /^content-type$/i.test(knownString(args[0]) ?? "");
  const places = /type$/i.test(name) ? ["0"] : isNamed ? ["1"] : ["0.content-type", "1.content-type"];
  const [type] = selectOperands(invocation, places);
  if (type) setSlot(run, CONTENT_TYPE, type);
}

/** Whether a call that only has the name of a sink is more likely something else. */
function isFarFetched(
  { run, behaviour, isAmbiguous, at }: Invocation,
  rule: SinkRule,
  operands: readonly Value[],
): boolean {
  if (behaviour.isDeclared) return false;
  // A string that is searched is not a collection that is queried.
  if (rule.context === "query" && operands.every(({ options }) => options.every(isString))) return true;
  // A name such as `find` or `execute` says little, unless the operand looks like a query.
  const looksBuilt = operands.some(({ options }) => options.some(({ kind }) => kind === "text" || kind === "object"));
  const isFromRequest = operands.flatMap(taintsOf).some(({ origin }) => origin.kind === "source");
  return !looksBuilt && !run.isWatched(at) && (isAmbiguous === true || (rule.context === "query" && !isFromRequest));
}

function madeHarmless({ weakness }: SinkRule, why: string, at: Span): Value {
  const checks = [{ type: "sanitizer", at, why, weaknesses: [weakness] } as const];
  return unknown("harmless here", at, { marks: [`safe:${weakness}`], checks });
}

/** Records the call as this sink, if it is one. False if the rule does not tell what the call does. */
function reachSink(invocation: Invocation, rule: SinkRule, result: Value | undefined): boolean {
  const { run, name, hasSpread, at } = invocation;
  const { when, unless, safeBecause } = rule;
  const isWatched = run.isWatched(at);
  if (when && !(hasSpread ? isWatched : outcomesOf(invocation, when).includes(true))) return false;
  const exemptions = unless && !hasSpread ? outcomesOf(invocation, unless) : [];
  const isExempt = unless ? exemptions.length > 0 && !exemptions.includes(false) : safeBecause !== undefined;
  const isRetypedHere = isExempt && rule.weakness === "xss" && hasOtherType(invocation);
  if (isExempt && !isRetypedHere) {
    if (isWatched && safeBecause) reach(run, name, rule, [madeHarmless(rule, safeBecause, at)], at);
    if (isWatched && rule.weakness === "xss")
      run.assumptions.add("No other function changes the response's media type.");
    return safeBecause !== undefined;
  }
  const operands = operandsOf(invocation, rule, result).filter(isData);
  const judged: SinkRule = isRetypedHere ? { ...rule, context: "setting" } : rule;
  if (operands.length > 0 && (isWatched || !rule.isQuiet) && !isFarFetched(invocation, rule, operands))
    reach(run, name, judged, operands, at, { bound: rule.context === "sql" ? boundValues(invocation, operands) : [] });
  return true;
}

function isData({ options }: Value): boolean {
  return options.some(({ kind }) => kind !== "function");
}

/** Whatever a call is given after its statement, also inside an object of options. */
function boundValues(invocation: Invocation, statements: readonly Value[]): Value[] {
  const inOptions = selectOperands(invocation, ["0.values"]).filter(({ options }) =>
    options.some(({ kind }) => kind === "object"),
  );
  const before = invocation.args.findIndex((value) => statements.includes(value));
  const after = argumentsOf(invocation).slice(before + 1);
  return [...after.filter((value) => isData(value) && !statements.includes(value)), ...inOptions];
}

/** Whether a response that would be inert may be sent as something else. */
function hasOtherType(invocation: Invocation): boolean {
  const { run, call } = invocation;
  const given = outcomesOf(invocation, spelled("mimetype content_type media_type", INERT_TYPE));
  return (
    mayBeMarkup(run) ||
    given.includes(false) ||
    selectOperands(invocation, ["headers.content-type"]).length > 0 ||
    isRetyped(run.world.program, call)
  );
}

/** Records each sink that a library call is, and says whether it is any. `result` is what its model made. */
export function reachSinks(invocation: Invocation, result: Value | undefined): boolean {
  const rules = (invocation.behaviour.sinks ?? []).filter((rule) => reachSink(invocation, rule, result));
  return rules.some(({ isQuiet }) => !isQuiet);
}

const REDIRECT = "redirect:";

/** Where the name of a view redirects to, if it can. */
function redirectsOf(run: Run, view: Value, at: Span): Value[] {
  const texts = textsOf(run.heap.snapshot(view, at), at);
  const targets = texts.flatMap(([first, ...rest]) =>
    typeof first === "string" && first.startsWith(REDIRECT) ? [[first.slice(REDIRECT.length), ...rest]] : [],
  );
  // A name that does not begin with enough known text may be a redirect too.
  const others = texts.filter(
    ([first]) => typeof first !== "string" || (first !== REDIRECT && REDIRECT.startsWith(first)),
  );
  const holes = holesOf(textValue(others));
  return targets.length > 0 ? [anyOf([textValue(targets, view.reasons), oneOf(holes)])] : [];
}

/** The value that a function returns. A route's result is a page or a redirect. */
export function returned(run: Run, given: Value, at: Span): Value {
  const { fn } = run.frame;
  if (run.state.isDead) return given;
  const value = withHop(coerce(run, given, fn.returnType, at), at, `returned from ${fn.name || "a function"}`);
  const returns = run.world.entries.all.get(fn)?.returns;
  if (returns === "body" && (fn.returnType === undefined || fn.returnType === "String")) {
    reach(run, "the response", { weakness: "xss", context: "body", operands: [] }, [value], at, { isImplied: true });
  } else if (returns === "view") {
    const targets = redirectsOf(run, value, at);
    if (targets.length > 0)
      reach(run, "a redirecting view", { weakness: "redirect", context: "redirect", operands: [] }, targets, at);
  }
  const reason: Reason = {
    type: "closed_set",
    at,
    why: `The function ${fn.name || "here"} returns only literals.`,
    isIncidental: true,
  };
  return value.options.every(({ kind }) => kind === "constant")
    ? { ...value, reasons: reasonsOf([value, oneOf([], [reason])]) }
    : value;
}
