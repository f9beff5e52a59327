// A command given as a shell line, or as a program with a list of arguments.
import { anyOf } from "../values/join.js";
import { concatenate, textsOf } from "../values/text.js";
import {
  type Cell,
  constant,
  constantsOf,
  isNullish,
  NOTHING,
  type Option,
  oneOf,
  type Parts,
  type Value,
} from "../values/value.js";
import { isScalar, onlyOf } from "./grammar.js";
import type { Judgement } from "./judgement.js";
import {
  admitArgument,
  kindAfter,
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

/** What a cell may hold besides its known items and slots. */
function restOf({ rest, escaped }: Cell): Value {
  return escaped ? anyOf([rest, oneOf([escaped])]) : rest;
}

function select(value: Value, keeps: (option: Option) => boolean): Value {
  return value.options.every(keeps) ? value : oneOf(value.options.filter(keeps));
}

export function judgeShell(judgement: Judgement, command: Value): void {
  if (judgement.mentions(command, READS_VARIABLE)) judgement.doubt("has the shell read a variable");
  for (const option of command.options) {
    const words = option.kind === "constant" ? String(option.value).match(/\S+/g) : undefined;
    if (words) demandScript(judgement, { words: words.map((word) => constant(word)), unplaced: NOTHING });
  }
  if (judgement.mentions(command, PIPES_INTO_INTERPRETER))
    judgement.demandFixed(command, "is piped into a program that runs it");
  else judgement.read(SHELL, command);
}

const READS_VARIABLE = /\$\{?[A-Za-z_]/;
const READS_INPUT = /(^|\/)((ba|da|z)?sh|cmd(\.exe)?|powershell|pwsh|python[\d.]*|node|perl|ruby|php)$/;
/** These take a host or a database first, and without more they read commands too. */
const CONNECTS_AND_READS_INPUT = /(^|\/)(ssh|sqlite3|psql|mysql|mongo(sh)?|redis-cli)$/;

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
  for (const cell of cellsIn(settings, "record")) {
    judgement.demandFixed(restOf(cell), refusal, true);
    for (const { key, value } of cell.slots.values()) {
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

const MAX_WORDS = 1000;

interface CommandLine {
  readonly words: readonly Value[];
  /** What may follow, in places that are not known. */
  readonly unplaced: Value;
}

/** The operands as one row of words. An operand that stands alone and is a string is a whole line for a shell. */
function lineUp(judgement: Judgement, operands: readonly Value[]): CommandLine {
  const words: Value[] = [];
  const unplaced: Value[] = [];
  for (const operand of operands) {
    const lists = cellsIn(operand, "list", "tuple");
    const single = select(operand, (option) => option.kind !== "frozen" || !lists.includes(option.cell));
    const rows = lists.map(({ items }) => items);
    if (single.options.length > 0) {
      if (operands.length === 1) judgeShell(judgement, single);
      else rows.push([single]);
    }
    const isPlaced = rows.length > 0 && unplaced.every(({ options }) => options.length === 0);
    const length = isPlaced ? Math.min(...rows.map((row) => row.length), MAX_WORDS) : 0;
    for (let index = 0; index < length; index++) words.push(anyOf(rows.flatMap((row) => row.slice(index, index + 1))));
    unplaced.push(...rows.flatMap((row) => row.slice(length)), ...lists.map(restOf));
  }
  return { words, unplaced: anyOf(unplaced) };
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
  const line = lineUp(judgement, given);
  if (!mayUseShell(settings)) {
    judgeWords(judgement, line);
    return;
  }
  const spaced = line.words.flatMap((word) => [word, constant(" ")]);
  judgeShell(judgement, concatenate(spaced, judgement.at));
  judgement.demandFixed(line.unplaced, "is part of a shell command");
}

function isAlways(word: Value | undefined, pattern: RegExp): boolean {
  return constantsOf(word)?.every(({ value }) => pattern.test(String(value))) ?? false;
}

const MOST_DANGEROUS_FIRST: readonly ProgramKind[] = ["interpreter", "options", "other", "ended", "plain"];

function worstOf(kinds: readonly ProgramKind[]): ProgramKind {
  return MOST_DANGEROUS_FIRST.find((kind) => kinds.includes(kind)) ?? "interpreter";
}

function spellingsOf(word: Value | undefined): string[] | undefined {
  return constantsOf(word)?.map(({ value }) => String(value));
}

/** An interpreter that is given no script runs whatever is written to it later. */
function demandScript(judgement: Judgement, { words: [program, ...args], unplaced }: CommandLine): void {
  const isMode = (word: Value): boolean => isAlways(word, /^-[-a-z]*$/i) && !isAlways(word, /^(-v|--version)$/i);
  const named = args.filter((word) => !isMode(word)).length;
  const readsInput = isAlways(program, READS_INPUT)
    ? named === 0
    : isAlways(program, CONNECTS_AND_READS_INPUT) && named < 2;
  if (readsInput && unplaced.options.length === 0) judgement.doubt("starts a program that runs its standard input");
}

function judgeWords(judgement: Judgement, line: CommandLine): void {
  const [program, ...args] = line.words;
  if (program) judgement.demandFixed(program, "names the program to run");
  const [flag, script] = args;
  const runsScript = script && isAlways(program, /^(\/(usr\/)?bin\/)?(ba|da|z)?sh$/) && isAlways(flag, /^-c$/);
  if (runsScript) judgeShell(judgement, script);
  demandScript(judgement, line);
  let kind = worstOf(spellingsOf(program)?.map(kindOfProgram) ?? []);
  for (const word of [...args.slice(runsScript ? 2 : 0), line.unplaced]) {
    for (const parts of textsOf(word, judgement.at)) {
      const [start] = parts;
      judgeArgument(judgement, typeof start === "string" && start.endsWith("=") ? kindAfter(kind, start) : kind, parts);
    }
    kind = worstOf(spellingsOf(word)?.map((spelling) => kindAfter(kind, spelling)) ?? [kind]);
  }
}

function judgeArgument(judgement: Judgement, kind: ProgramKind, parts: Parts): void {
  for (const [index, part] of parts.entries()) {
    if (typeof part === "string") continue;
    const hole = part.kind === "choice" ? part.blurred : part;
    const startsWord = parts.slice(0, index).every((before) => typeof before !== "string" || /^-*$/.test(before));
    const verdict = isScalar(hole) ? { next: "" } : admitArgument(kind, startsWord, hole, "");
    if ("refusal" in verdict || isScalar(hole) || kind === "ended" || kind === "interpreter") {
      judgement.record(hole, verdict);
      continue;
    }
    // No shell reads it, but what the program makes of a free-form argument is not known.
    const shape = onlyOf(hole, PLAIN_ARGUMENT, "in an argument of a program", "", verdict.assumption);
    judgement.record(hole, { ...verdict, ...shape, isUnlikely: true });
  }
}
