// Regular expressions, as guards and as sanitizers.
import type { Span } from "../../ir/ir.js";
import { ANY_CHARACTER, allBut, charactersOf } from "../../values/characters.js";
import { analyseRegex, type Reach, type Regex } from "../../values/regex.js";
import { append, blurValue, textOption } from "../../values/text.js";
import {
  isNullish,
  knownInteger,
  knownString,
  NONE,
  NOTHING,
  type Option,
  oneOf,
  type Parts,
  type Unknown,
  unknownOption,
  type Value,
} from "../../values/value.js";
import { confined, envelope, lacking, type Narrowed, narrow, verdict } from "../guards.js";
import type { Run } from "../run.js";
import { type Invocation, type Model, operandsOf } from "./model.js";
import { replaced, replaceText } from "./strings.js";

/** The bits that Python and Java agree on. ASCII-only matching just narrows what is assumed. */
const FLAG_BITS = { 2: "i", 8: "m", 16: "s", 256: "a" };

function flagsOf(value: Value | undefined): string | undefined {
  if (!value) return "";
  const bits = knownInteger(value);
  if (bits === undefined) return knownString(value);
  const known = Object.entries(FLAG_BITS).filter(([bit]) => bits & Number(bit));
  return known.reduce((sum, [bit]) => sum + Number(bit), 0) === bits
    ? known.map(([, flag]) => flag).join("")
    : undefined;
}

function patternOf(value: Value | undefined, flags?: Value): { source: string; flags: string } | undefined {
  const options = value?.options.filter((option) => !isNullish(option)) ?? [];
  const [only] = options;
  if (only?.kind === "pattern" && options.length === 1) return flags ? undefined : only;
  const [source, letters] = [knownString(value), flagsOf(flags)];
  return source === undefined || letters === undefined ? undefined : { source, flags: letters };
}

function matched(run: Run, subject: Value, regex: Regex, reach: Reach, at: Span): Narrowed {
  const shapes = regex.shapes(reach);
  const allowed = shapes
    .flat()
    .reduce((set, stretch) => set | (typeof stretch === "string" ? charactersOf(stretch) : stretch.characters), 0n);
  if (shapes.every((shape) => typeof shape[0] === "object" && shape[0].characters === ANY_CHARACTER)) return [];
  const reason = envelope(at, "This pattern admits only text that is harmless where it lands.");
  const narrowed = narrow(run, subject, reason, (hole): Option | Option[] => {
    // An array passes a JavaScript test if its text does, and an object may stand for a path or a URL.
    if (
      hole.library ||
      (hole.type === "any" && at.fn.module.dialect.prototypes && allowed !== ANY_CHARACTER && shapes.length > 8)
    )
      return { ...hole, characters: hole.characters & allowed };
    const texts = shapes.map((shape) =>
      shape.reduce<Parts>((parts, stretch) => {
        if (typeof stretch === "string") return append(parts, [stretch], at);
        const marks = [
          ...(stretch.isNonEmpty ? (["non-empty"] as const) : []),
          ...(parts.length > 0 ? (["after-prefix"] as const) : []),
        ];
        const part: Unknown = { ...hole, type: "string", characters: hole.characters & stretch.characters, marks };
        return append(parts, [part], at);
      }, []),
    );
    const mayBeArray = hole.type === "any" && at.fn.module.dialect.prototypes;
    return texts.map((parts) => (mayBeArray ? { kind: "text", parts, library: "Matched" } : textOption(parts)));
  });
  return narrowed.map((value) => ({
    ...value,
    reasons: [
      ...value.reasons,
      ...(shapes.flat().every((stretch) => typeof stretch === "string" || stretch.characters === charactersOf("\n\r"))
        ? [reason]
        : NONE),
    ],
  }));
}

function unmatched(run: Run, subject: Value, regex: Regex, at: Span): Narrowed {
  const [rest = subject, ...others] =
    regex.alwaysMatched === 0n
      ? []
      : confined(run, subject, allBut(regex.alwaysMatched), at, "This pattern finds every dangerous character.");
  return regex.literals.includes("..")
    ? [...others, ...lacking(run, rest, "..", at)]
    : [...(rest === subject ? [] : [rest]), ...others];
}

function test(
  { run, name, at }: Invocation,
  pattern: ReturnType<typeof patternOf>,
  subject: Value | undefined,
  reach: Reach,
): Value | undefined {
  if (!subject) return undefined;
  const { dialect } = at.fn.module;
  const regex = pattern && analyseRegex(pattern.source, pattern.flags, dialect);
  // A global pattern, like a used matcher, goes on from where it last stopped, so a miss shows nothing.
  const searchesAll = reach === "anywhere" && !pattern?.flags.includes("g") && !name.startsWith("Match.");
  const outcome = verdict(
    regex ? matched(run, subject, regex, reach, at) : [],
    regex && searchesAll ? unmatched(run, subject, regex, at) : [],
  );
  if (dialect.enforcesTypes || name.endsWith(".test")) return outcome;
  const { taints } = blurValue(run.heap.snapshot(subject, at), at);
  const characters = regex?.characters ?? ANY_CHARACTER;
  const checks = [
    envelope(at, "This pattern admits only text that is harmless where it lands.", { removes: allBut(characters) }),
  ];
  const match = unknownOption("part of a match", at, {
    library: "Match",
    marks: ["truthy"],
    characters: dialect.prototypes ? characters | charactersOf(",") : characters,
    taints,
    checks,
  });
  return oneOf(
    outcome.options.map((option) =>
      option.kind === "constant" && option.value ? { ...match, facts: option.facts } : { ...option, value: null },
    ),
  );
}

function testing(reach: Reach): Model {
  return (invocation) => {
    const { name, receiver, named } = invocation;
    if (name.startsWith("Match."))
      return invocation.args.length === 0
        ? test(
            invocation,
            patternOf(receiver.derivation?.other),
            receiver.derivation && invocation.run.state.current(receiver.derivation.from),
            reach,
          )
        : undefined;
    const [pattern, subject, flags] = operandsOf(invocation);
    return [...named.keys()].some((key) => key !== "flags")
      ? undefined
      : test(invocation, patternOf(pattern, flags ?? named.get("flags")), subject, reach);
  };
}

function replacePattern(
  invocation: Invocation,
  pattern: ReturnType<typeof patternOf>,
  subject: Value | undefined,
  replacement: Value | undefined,
  isEvery: boolean,
): Value | undefined {
  const { run, at } = invocation;
  const { dialect } = at.fn.module;
  if (!subject || !replacement) return undefined;
  const regex = pattern && analyseRegex(pattern.source, pattern.flags, dialect);
  const [callback] = replacement.options;
  if (
    callback?.kind === "function" &&
    replacement.options.length === 1 &&
    !run.stack.includes(callback.fn) &&
    !callback.fn.deferred
  ) {
    const { taints } = blurValue(run.heap.snapshot(subject, at), at);
    const found = oneOf([unknownOption("part of a match", at, { taints })]);
    const inserted = run.eachOf([
      () => run.inline(callback, { args: [found], named: new Map(), hasSpread: true }, at),
      () => NOTHING,
    ]);
    return replaced(invocation, subject, regex && isEvery ? regex.alwaysMatched : 0n, inserted);
  }
  if (
    replacement.options.some(
      (option) => option.kind === "function" || (option.kind === "unknown" && option.type === "any"),
    )
  )
    return undefined;
  // "$1" and "\1" put back what was found, and Python's "\47" spells any character.
  const special = charactersOf(dialect.prototypes ? "$" : dialect.enforcesTypes ? "$" : "\\");
  const mayRestore = (blurValue(run.heap.snapshot(replacement, at), at).characters & special) !== 0n;
  if (mayRestore && dialect.sequenceOperators) return undefined;
  return replaced(invocation, subject, regex && isEvery && !mayRestore ? regex.alwaysMatched : 0n, replacement);
}

function replacing(isEvery: boolean): Model {
  return (invocation) => {
    const { receiver, args } = invocation;
    const pattern = args[0]?.options.some(({ kind }) => kind === "pattern") ? patternOf(args[0]) : undefined;
    return pattern
      ? replacePattern(invocation, pattern, receiver, args[1], pattern.flags.includes("g"))
      : replaceText(invocation, isEvery);
  };
}

export const PATTERN_MODELS = {
  "compile-pattern": ({ args, named }) => {
    const pattern = patternOf(args[0], args[1] ?? named.get("flags"));
    return pattern && oneOf([{ kind: "pattern", ...pattern }]);
  },
  "pattern-search": testing("anywhere"),
  "pattern-match": testing("start"),
  "pattern-full-match": testing("whole"),
  "subject-search": (invocation) => test(invocation, patternOf(invocation.args[0]), invocation.receiver, "anywhere"),
  "subject-full-match": (invocation) => test(invocation, patternOf(invocation.args[0]), invocation.receiver, "whole"),
  matcher: ({ run, call, receiver, args: [subject = NOTHING], at }) => {
    const regex = patternOf(receiver);
    const characters =
      (regex && analyseRegex(regex.source, regex.flags, at.fn.module.dialect)?.characters) ?? ANY_CHARACTER;
    const checks = [
      envelope(at, "This pattern admits only text that is harmless where it lands.", { removes: allBut(characters) }),
    ];
    const match = unknownOption("part of a match", at, {
      library: "Match",
      characters,
      checks,
      taints: run.heap.taintsIn(subject, at),
    });
    // `reset` and `region` turn a matcher to another text, so it must be used for nothing but matching.
    const { parent } = call;
    const uses =
      parent?.kind === "assign" && parent.target.kind === "variable" && parent.target.variable.publicNames.length === 0
        ? parent.target.variable.reads
        : [call];
    const isPlain = uses.every(
      (use) => use.parent?.kind === "member" && /^(matches|find|group|replaceAll)$/.test(use.parent.name),
    );
    return isPlain ? oneOf([match], NONE, { how: "matcher", from: subject, other: receiver }) : undefined;
  },
  "replace-first": replacing(false),
  "replace-all": replacing(true),
  "subject-replace": (invocation) =>
    replacePattern(invocation, patternOf(invocation.args[0]), invocation.receiver, invocation.args[1], true),
  "pattern-replace": (invocation) => {
    const { name, receiver, args, named } = invocation;
    if (name.startsWith("Match."))
      return replacePattern(
        invocation,
        patternOf(receiver.derivation?.other),
        receiver.derivation?.from,
        args[0],
        true,
      );
    const [pattern, replacement, subject, count] = operandsOf(invocation);
    return replacePattern(
      invocation,
      patternOf(pattern, named.get("flags")),
      subject,
      replacement,
      !count && !named.has("count"),
    );
  },
} satisfies Record<string, Model>;
