// Recording what reaches a sink.

import { judge } from "../contexts/judge.js";
import type { Span } from "../ir/ir.js";
import type { SinkRule } from "../library/table.js";
import { anyOf, simplify } from "../values/join.js";
import { product, reasonsOf, taintsOf, textsOf, textValue, withHop } from "../values/text.js";
import {
  cellOf,
  constant,
  constantsOf,
  isString,
  mapContents,
  type Option,
  oneOf,
  type Parts,
  type Reason,
  type Value,
} from "../values/value.js";
import { withEntry } from "./heap.js";
import type { Invocation } from "./models/model.js";
import type { Run } from "./run.js";
import { coerce } from "./types.js";
import { setSlot } from "./variables.js";

/** The slot that holds where in the page the output so far has left off. */
const PAGE_POSITION = -1;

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

export function reach(
  run: Run,
  name: string,
  rule: SinkRule,
  values: readonly Value[],
  at: Span,
  isImplied = false,
): void {
  const operands = values.map((value) => refreshed(run, run.heap.snapshot(value, at), at));
  const from = rule.streams
    ? constantsOf(run.state.variables.get(PAGE_POSITION))?.map(({ value }) => String(value))
    : undefined;
  const { weakness, context, prepares } = rule;
  const use = {
    weakness,
    context,
    operands,
    at,
    from: rule.streams && run.state.variables.has(PAGE_POSITION) ? (from ?? ["lost"]) : undefined,
  };
  const isWatched = run.isWatched(at);
  if (isWatched || !(run.options.watches || run.summarizes))
    run.hits.push({ ...use, name, isWatched, prepares, isImplied });
  if (isWatched && rule.streams)
    run.assumptions.add("What other functions write to the page leaves off in plain text.");
  if (!rule.streams || run.summarizes || operands.length === 0) return;
  setSlot(run, PAGE_POSITION, anyOf(judge(use).ends.map((position) => constant(position))));
}

function operandsOf(
  { run, receiver, args, named, hasSpread, at }: Invocation,
  rule: SinkRule,
  result: Value | undefined,
): Value[] {
  if (hasSpread || rule.operands.includes("all") || (rule.operands.includes("result") && !result)) {
    const settings = [...named]
      .filter(([name]) => name !== "args")
      .reduce(
        (cell, [name, value]) => withEntry(cell, name === "**" ? value : constant(name), value, at),
        cellOf("record"),
      );
    const given = [...args, ...(named.get("args") ? [named.get("args") as Value] : [])];
    if (rule.context !== "command-line") return [...args, ...named.values()];
    return named.size > 0 ? [...given, run.heap.allocate(settings)] : given;
  }
  const isPath = ({ options }: Value): boolean =>
    options.some((option) => option.kind === "text" || option.kind === "unknown");
  return rule.operands
    .flatMap((operand): readonly (Value | undefined)[] => {
      if (operand === "receiver") return [receiver];
      if (operand === "result") return [result];
      if (operand === "prepared") return args.length === 0 ? [receiver] : [];
      if (operand === "strings") return args.slice(1).filter(({ options }) => options.some(isString));
      if (operand === "paths") return args.slice(0, 2).filter(isPath);
      if (operand === "held")
        return receiver.options
          .map((option) => run.heap.cell(option)?.slots.get("string:command")?.value ?? oneOf([option]))
          .concat(
            receiver.options.flatMap((option) => {
              const escaped = run.heap.cell(option)?.escaped;
              return escaped ? [oneOf([escaped])] : [];
            }),
          );
      return [/^\d+$/.test(operand) ? args[Number(operand)] : named.get(operand)];
    })
    .filter((value) => value !== undefined);
}

/** Records each sink that a library call is. `result` is what its model made of the arguments. */
export function reachSinks(invocation: Invocation, result: Value | undefined): void {
  const { run, name, behaviour, args, named, at } = invocation;
  const mentioned = [...args, ...named.values()].flatMap(({ options }) =>
    options.flatMap((option) =>
      option.kind === "unknown"
        ? [option.library ?? ""]
        : [...(run.heap.cell(option)?.slots.values() ?? [])].map(({ key }) => String(key.value)),
    ),
  );
  for (const rule of behaviour.sinks ?? []) {
    const isExempt = mentioned.some((word) => rule.unless?.test(word));
    if (isExempt && run.isWatched(at))
      run.doubt("unknown-call", `${name} is used with options whose effect is not modelled`, at);
    const operands = operandsOf(invocation, rule, result).filter(({ options }) =>
      options.some(({ kind }) => kind !== "function"),
    );
    // A string that is searched is not a collection that is queried.
    const isOther =
      rule.context === "query" && !behaviour.isDeclared && operands.every(({ options }) => options.every(isString));
    // A name such as `find` or `execute` says little, unless the operand looks like a query.
    const looksBuilt = operands.some(({ options }) => options.some(({ kind }) => kind === "text" || kind === "object"));
    const isFromRequest = operands.flatMap(taintsOf).some(({ origin }) => origin.kind === "source");
    const isFarFetched =
      !looksBuilt &&
      !run.isWatched(at) &&
      !behaviour.isDeclared &&
      (invocation.isAmbiguous || (rule.context === "query" && !isFromRequest));
    if (!isExempt && !isOther && !isFarFetched && operands.length > 0) reach(run, name, rule, operands, at);
  }
}

const REDIRECT = "redirect:";

/** The value that a function returns. A route's result is a page or a redirect. */
export function returned(run: Run, given: Value, at: Span): Value {
  const { fn } = run.frame;
  if (run.state.isDead) return given;
  const value = withHop(coerce(run, given, fn.returnType, at), at, `returned from ${fn.name || "a function"}`);
  const returns = run.world.entries.all.get(fn)?.returns;
  if (returns === "body" && (fn.returnType === undefined || fn.returnType === "String")) {
    reach(run, "the response", { weakness: "xss", context: "body", operands: [] }, [value], at, true);
  } else if (returns === "view") {
    const targets = textsOf(run.heap.snapshot(value, at), at).flatMap(([first, ...rest]) =>
      typeof first === "string" && first.startsWith(REDIRECT) ? [[first.slice(REDIRECT.length), ...rest]] : [],
    );
    const others = value.options.filter((option) => option.kind === "unknown");
    if (targets.length > 0)
      reach(
        run,
        "a redirecting view",
        { weakness: "redirect", context: "redirect", operands: [] },
        [anyOf([textValue(targets, value.reasons), oneOf(others)])],
        at,
      );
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
