// Operands that are lists or objects rather than text: command lines and document queries.
import { isFixed } from "../values/blur.js";
import { anyOf } from "../values/join.js";
import { concatenate, holesOf, textsOf } from "../values/text.js";
import {
  type Cell,
  constant,
  constantsOf,
  contentsOf,
  isNullish,
  isString,
  type Option,
  oneOf,
  unknownOption,
  type Value,
} from "../values/value.js";
import { isScalar, onlyOf } from "./grammar.js";
import type { Judgement } from "./judgement.js";
import { CODE } from "./queries.js";
import {
  admitArgument,
  kindOfProgram,
  PIPES_INTO_INTERPRETER,
  PLAIN_ARGUMENT,
  type ProgramKind,
  SHELL,
} from "./shell.js";

function cellsIn(value: Value, ...shapes: Cell["shape"][]): Cell[] {
  return value.options.flatMap((option) =>
    option.kind === "frozen" && shapes.includes(option.cell.shape) ? [option.cell] : [],
  );
}

function select(value: Value, keeps: (option: Option) => boolean): Value {
  return value.options.every(keeps) ? value : oneOf(value.options.filter(keeps));
}

export function judgeShell(judgement: Judgement, command: Value): void {
  const parts = new Set(textsOf(command, judgement.at).flat());
  for (const part of parts)
    if (typeof part === "object" && part.kind === "choice") for (const inner of part.options.flat()) parts.add(inner);
  const literals = [...parts].filter((part) => typeof part === "string");
  if (literals.some((literal) => PIPES_INTO_INTERPRETER.test(literal)))
    judgement.demandFixed(command, "is piped into a program that runs it");
  else judgement.read(SHELL, command);
}

const READS_INPUT = /(^|\/)((ba|da|z)?sh|cmd(\.exe)?|powershell|pwsh|python[\d.]*|node|perl|ruby|php)$/;

const HARMLESS_SETTING =
  /^(timeout|encoding|errors|maxBuffer|stdio|std(out|err)|check|text|capture_output|universal_newlines|signal|killSignal|windowsHide|detached|bufsize|close_fds)$/;

/** The options of a new process. Whoever sets its environment, folder or shell may choose what runs. */
export function judgeSettings(judgement: Judgement, settings: Value): void {
  const refusal = "sets up the process that runs the command";
  judgement.demandFixed(
    select(settings, (option) => option.kind === "unknown"),
    refusal,
    true,
  );
  for (const { slots, rest, escaped } of cellsIn(settings, "record")) {
    judgement.demandFixed(escaped ? anyOf([rest, oneOf([escaped])]) : rest, refusal, true);
    for (const { key, value } of slots.values()) {
      if (!HARMLESS_SETTING.test(String(key.value)))
        judgement.demandFixed(value, refusal, !/^(env|executable|shell)$/.test(String(key.value)));
    }
  }
}

function mayUseShell(settings: Value): boolean {
  return cellsIn(settings, "record").some(({ slots }) =>
    [...slots.values()].some(
      ({ key, value }) =>
        (key.value === "shell" || key.value === "executable") &&
        (constantsOf(value)?.some((option) => option.value) ?? true),
    ),
  );
}

/** A program and its arguments, given in any mix of strings and lists, with or without options. */
export function judgeCommandLine(judgement: Judgement, operands: readonly Value[]): void {
  const isSetting = (option: Option): boolean =>
    option.kind === "function" || isNullish(option) || (option.kind === "frozen" && option.cell.shape === "record");
  const settings = select(anyOf(operands), (option) => option.kind === "frozen" && isSetting(option));
  judgeSettings(judgement, settings);
  const given = operands
    .map((operand) => select(operand, (option) => !isSetting(option)))
    .filter(({ options }) => options.length > 0);
  const words: Value[] = [];
  const unplaced: Value[] = [];
  for (const operand of given) {
    const lists = cellsIn(operand, "list", "tuple");
    const single = select(operand, (option) => option.kind !== "frozen" || !lists.includes(option.cell));
    if (given.length === 1 && single.options.length > 0) judgeShell(judgement, single);
    const rows = [
      ...lists.map(({ items }) => items),
      ...(given.length > 1 && single.options.length > 0 ? [[single]] : []),
    ];
    const length = unplaced.some(({ options }) => options.length > 0)
      ? 0
      : Math.min(...rows.map((row) => row.length), 1000);
    for (let index = 0; index < length && rows.length > 0; index++)
      words.push(anyOf(rows.flatMap((row) => row.slice(index, index + 1))));
    unplaced.push(
      ...rows.flatMap((row) => row.slice(length)),
      ...lists.map(({ rest, escaped }) => (escaped ? anyOf([rest, oneOf([escaped])]) : rest)),
    );
  }
  if (mayUseShell(settings)) {
    judgeShell(
      judgement,
      concatenate(
        words.flatMap((word) => [word, constant(" ")]),
        judgement.at,
      ),
    );
    judgement.demandFixed(anyOf(unplaced), "is part of a shell command");
  } else judgeWords(judgement, words, anyOf(unplaced));
}

function judgeWords(judgement: Judgement, words: readonly Value[], unplaced: Value): void {
  const [program, ...args] = words;
  if (program) judgement.demandFixed(program, "names the program to run");
  const kinds = (program && constantsOf(program)?.map(({ value }) => kindOfProgram(String(value)))) ?? ["interpreter"];
  let kind: ProgramKind | "ended" = kinds.includes("interpreter")
    ? "interpreter"
    : kinds.includes("options")
      ? "options"
      : "plain";
  const isAlways = (word: Value | undefined, pattern: RegExp): boolean =>
    constantsOf(word)?.every(({ value }) => pattern.test(String(value))) ?? false;
  const [flag, script] = args;
  const runsScript = script && isAlways(program, /^(\/(usr\/)?bin\/)?(ba|da|z)?sh$/) && isAlways(flag, /^-c$/);
  if (runsScript) judgeShell(judgement, script);
  if (
    isAlways(program, READS_INPUT) &&
    unplaced.options.length === 0 &&
    args.every((word) => isAlways(word, /^-[-a-z]*$/) && !isAlways(word, /^(-v|--version)$/))
  )
    judgement.record(unknownOption("whatever is written to the process", judgement.at), {
      refusal: "is run by a program that has no script",
      isUnlikely: true,
    });
  for (const word of [...args.slice(runsScript ? 2 : 0), unplaced]) {
    for (const parts of textsOf(word, judgement.at)) {
      for (const [index, part] of parts.entries()) {
        if (typeof part === "string") continue;
        const hole = part.kind === "choice" ? part.blurred : part;
        const startsWord = parts.slice(0, index).every((before) => typeof before !== "string" || /^-*$/.test(before));
        const verdict = isScalar(hole) ? { next: "" } : admitArgument(kind, startsWord, hole, "");
        // No shell reads it, but what the program makes of a free-form argument is not known.
        const needsShape = "next" in verdict && !isScalar(hole) && kind !== "ended" && kind !== "interpreter";
        judgement.record(
          hole,
          needsShape
            ? {
                ...verdict,
                ...onlyOf(hole, PLAIN_ARGUMENT, "in an argument of a program", "", verdict.assumption),
                isUnlikely: true,
              }
            : verdict,
        );
      }
    }
    if (kind !== "interpreter" && isAlways(word, /^--$/)) kind = "ended";
    if (kind === "options" && isAlways(word, /^-(exec(dir)?|ok|[ceI]|-(exec|upload-pack))$/)) kind = "interpreter";
  }
}

const RUNS_CODE = /^(\$where|\$function|\$accumulator|body)$/;
const TAKES_EXPRESSION = /^\$(regex|expr|text|project|group|lookup|addFields|unionWith|out|merge|sort)$/;

/** A filter for a document database, where an object in place of a string is an operator. */
export function judgeQuery(judgement: Judgement, query: Value, seen = new Set<Option>()): void {
  for (const option of query.options) {
    if (seen.has(option)) continue;
    seen.add(option);
    if (option.kind === "unknown") {
      const isPlain = option.type !== "any" || isFixed(option);
      judgement.record(option, isPlain ? { next: "" } : { refusal: "may be an object that holds query operators" });
    } else if (option.kind === "text" && isString(option)) {
      for (const hole of holesOf(oneOf([option]))) judgement.record(hole, { next: "" });
    } else if (option.kind === "frozen") {
      const { cell } = option;
      if (cell.escaped) judgement.record(cell.escaped, { refusal: "may have been changed elsewhere" });
      judgement.demandFixed(cell.restKeys, "may be the name of a query operator");
      for (const { key, value } of cell.slots.values()) {
        const name = String(key.value);
        if (RUNS_CODE.test(name) && (name !== "body" || cell.slots.has("string:lang"))) judgement.read(CODE, value);
        else if (TAKES_EXPRESSION.test(name))
          judgement.demandFixed(value, `is read as an expression by ${name}`, name !== "$regex");
        else if (name !== "$eq") judgeQuery(judgement, value, seen);
      }
      for (const item of contentsOf({ ...cell, slots: new Map() })) judgeQuery(judgement, item, seen);
    } else judgement.demandFixed(oneOf([option]), "is an object whose text is not known");
  }
}
