import {
  isSecretLiteral,
  isSecretWord,
  isSensitiveName,
  NAME_ENDING,
  type Sensitivity,
  sensitivityOf,
} from "./literals.js";
import type { Span } from "./spans.js";

/** Every repetition here is bounded, or consumed once it has matched, so the work is linear in the text. */
const ENDING = new RegExp(`${NAME_ENDING}(?![\\w$])`, "gi");

const LOOK_BACK = 96;
const GAP = "[ \\t]{0,40}";
const NAME_CLOSE = `(?:\\\\{0,3}["'\`]\\]?|\\[\\d{0,4}\\])?`;
const TYPE = `(?::${GAP}[&A-Za-z][\\w.<>[\\]|?' ]{0,30}?(?= ?=)| string)?`;
const OPERATOR = `(?:[!=]==?|=>|:=|\\|\\|=?|\\?\\?=?|[=:])`;

/** What may stand between a name and a quoted value. */
const BEFORE_LITERAL = [
  `${NAME_CLOSE}${TYPE}${GAP}${OPERATOR}${GAP}`,
  `${NAME_CLOSE}${GAP}[=:]${GAP}\\(?\\r?\\n${GAP}`,
  `\\.(?:equals|equalsIgnoreCase)\\(`,
  `["']${GAP}value=`,
  `["']?,?\\s{1,40}["']?value["']?:${GAP}`,
];
const LITERAL_OPENING = `(?:[bruL@]|_T\\()?(\\\\{0,3}(?:"""|'''|["'\`]))`;
const ASSIGNED_LITERAL = new RegExp(`(?:${BEFORE_LITERAL.join("|")})${LITERAL_OPENING}`, "y");
const ARGUMENT_LITERAL = new RegExp(`(?:\\(|["']?,${GAP}| )${LITERAL_OPENING}`, "y");
/** `setPassword("…")`, `getenv("DB_PASSWORD", "…")`, `#define PASSWORD "…"`, `--password "…"`, `strcmp(password, "…")` */
const TAKES_ARGUMENT =
  /(?:\b(?:set|with)[A-Z_]\w*|\(["'][A-Z\d_]+|(?:#define|ENV) \w+|\s--[\w-]+|WITH PASSWORD|(?:cmp|cpy|[Ee]quals?|compare_digest)\([\w$.>-]*)$/;

const ASSIGNED_WORD = new RegExp(`(${GAP}[=:]${GAP}|\\r?\\n${GAP}value: | |>)([^\\s"'\`\\0<\\\\]{1,160})`, "y");
const REST_OF_WORD = /[^\s"'`\0<\\]*/y;
const SETTING_START = /(?:^|[\n\0])[ \t]*(?:\d+[ \t]+)?(?:- (?:name: )?|export |ENV |ARG )?[\w.-]+$/;
const LINE_END = /[ \t]{0,40}(?:$|[\r\n#]|\\n)/y;

/** `the password is hunter2`, `uses the API key "…"` */
const MENTION = /( (?:is |was |of )?)(?:(["'`])([^\s"'`\0]{1,256})\2|([\w!@#$%^&*+=-]{6,256})(?![\w/(]|[.:]\w))/y;

/** Values given to names like `password`, in code, JSON, YAML, XML, env files, command lines, queries and prose. */
export function findAssignedSecrets(text: string): Span[] {
  const spans: Span[] = [];
  ENDING.lastIndex = 0;
  for (let ending = ENDING.exec(text); ending; ending = ENDING.exec(text)) {
    const nameEnd = ENDING.lastIndex;
    const sensitivity = sensitivityOf(text.slice(Math.max(0, ending.index - 1), nameEnd));
    if (!sensitivity) continue;
    const name = { end: nameEnd, sensitivity, before: text.slice(Math.max(0, nameEnd - LOOK_BACK), nameEnd) };
    const span = literalAfter(text, name) ?? wordAfter(text, name) ?? mentionAfter(text, name);
    if (!span) continue;
    spans.push(span);
    ENDING.lastIndex = span.end;
  }
  return spans;
}

interface Name {
  readonly end: number;
  readonly sensitivity: Sensitivity;
  /** The text that leads up to the name's end. */
  readonly before: string;
}

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function literalAfter(text: string, name: Name): Span | undefined {
  const assigned = matchAt(ASSIGNED_LITERAL, text, name.end);
  const opening = assigned ?? matchAt(ARGUMENT_LITERAL, text, name.end);
  if (!opening?.[1] || (!assigned && !TAKES_ARGUMENT.test(name.before))) return undefined;
  const isTernaryBranch = /\? ["'][\w-]+$/.test(name.before);
  if (isTernaryBranch) return undefined;

  const start = name.end + opening[0].length;
  const { end, closed } = endOfLiteral(text, start, opening[1]);
  const value = text.slice(start, end);
  // A snippet may be cut off inside the literal, but more often the quote closed a string.
  if (!closed && !/^[\w+/=!@#$%^&*.-]+$/.test(value.replace(/^\W/, " "))) return undefined;
  return isSecretLiteral(value, name.sensitivity) ? { start, end } : undefined;
}

function endOfLiteral(text: string, start: number, quote: string): { end: number; closed: boolean } {
  const stops = quote.endsWith('"""') || quote.endsWith("'''") ? "\0" : "\0\r\n";
  for (let end = start; end < text.length; end += 1) {
    if (text.startsWith(quote, end)) return { end, closed: true };
    const character = text.charAt(end);
    if (stops.includes(character)) return { end, closed: false };
    if (character === "\\" && !stops.includes(text.charAt(end + 1))) end += 1;
  }
  return { end: text.length, closed: false };
}

function wordAfter(text: string, { end: nameEnd, before, sensitivity }: Name): Span | undefined {
  const [, joint, run] = matchAt(ASSIGNED_WORD, text, nameEnd) ?? [];
  if (joint === undefined || run === undefined) return undefined;
  const start = nameEnd + joint.length;
  const isOption = /(?:^|\s)--[\w-]+$/.test(before);
  const isElement = joint === ">" && text.startsWith("</", start + run.length);
  if (joint === ">" ? !isElement : joint === " " && !isOption && !/ENV \w+$/.test(before)) return undefined;

  const isVariable = joint === "=" && /(?:^|[\s"'`])[A-Z][A-Z\d_]+$/.test(before);
  const isParameter = joint === "=" && /[?&;][\w-]+$/.test(before);
  const fillsLine =
    joint !== " = " &&
    !/(?:[,;)]|\):)$/.test(run) &&
    SETTING_START.test(before) &&
    matchAt(LINE_END, text, start + run.length) !== null;
  const value = fillsLine || isElement ? run : run.replace(/(?:[&;,][\w-]+=.*|[,;:.)\]}]{1,8})$/, "");
  const setting = fillsLine || isElement || isVariable || isParameter || (isOption && joint === "=");
  if (!isSecretWord(value, sensitivity, setting)) return undefined;
  // A long word is judged by its start, and taken whole.
  const rest = value === run ? (matchAt(REST_OF_WORD, text, start + run.length)?.[0] ?? "") : "";
  return { start, end: start + value.length + rest.length };
}

function mentionAfter(text: string, name: Name): Span | undefined {
  const [, joint = "", quote = "", literal, word] = matchAt(MENTION, text, name.end) ?? [];
  const value = literal ?? word;
  if (value === undefined || isReference(value)) return undefined;
  // Backticks set off the names of things far more often than their values.
  const isSecret =
    literal === undefined || quote === "`"
      ? isSecretWord(value, name.sensitivity, false)
      : isSecretLiteral(value, name.sensitivity);
  const start = name.end + joint.length + quote.length;
  return isSecret ? { start, end: start + value.length } : undefined;
}

/** A variable's name, a hash, or an id such as CWE-798. */
function isReference(word: string): boolean {
  return isSensitiveName(word) || /^(?:[A-Z][A-Z_]+|[A-Za-z]{1,8}-[\d-]+|[\da-f]{64})$/.test(word);
}
