import { charactersOf, DIGITS, WIDE_DIGIT, WORD } from "../values/characters.js";
import type { Unknown } from "../values/value.js";
import { type Admission, type Grammar, holds, isScalar, LOST, onlyOf, type Refusal, unlikely } from "./grammar.js";

/** Programs whose arguments are themselves commands or code. */
const INTERPRETER =
  /^((ba|da|z|k|c|tc|fi|a)?sh|cmd|powershell|pwsh|eval|exec|source|\.|env|sudo|su|doas|ssh|xargs|nohup|nice|time|timeout|watch|chroot|busybox|command|start|python[\d.]*|node|npx|npm|deno|perl|ruby|php|lua|java|[gmn]?awk|sed|osascript|docker|kubectl|psql|mysql|sqlite3|make|setsid|stdbuf|strace|ltrace|gdb|flock|ionice|taskset|nsenter|unshare|runuser|parallel|screen|tmux|script|expect|wsl|bun|tsx|yarn|pnpm|pypy\d*|rscript|tclsh|groovy|[cw]script|mshta|rundll32|builtin|alias|trap|let|if|then|do|else|while|until)$/;

/** Programs with options that run commands or write files. */
const HAS_DANGEROUS_OPTIONS =
  /^(git|hg|svn|tar|zip|rsync|scp|curl|wget|find|nmap|tcpdump|man|less|vim?|gcc|pip\d?|openssl|sendmail|convert|ffmpeg|sort)$/;

export type ProgramKind = "interpreter" | "options" | "plain";

export function kindOfProgram(path: string): ProgramKind {
  const name = path.toLowerCase().replace(/^.*[/\\]|\.exe$/g, "");
  if (INTERPRETER.test(name) || /\.(bat|cmd)$|=/.test(name)) return "interpreter";
  return HAS_DANGEROUS_OPTIONS.test(name) ? "options" : "plain";
}

export const PLAIN_ARGUMENT = WORD | charactersOf(".,:/@+=-");
const OPTION_ASSUMPTION = "The program has no option that makes an argument with a leading dash dangerous.";

/** Whether a value that stays one word is harmless as an argument of such a program. */
export function admitArgument(
  kind: ProgramKind | "ended",
  startsWord: boolean,
  hole: Unknown,
  next: string,
): Admission | Refusal {
  if (kind === "interpreter")
    return onlyOf(hole, DIGITS | WIDE_DIGIT, "in the arguments of a program that runs them", next);
  if (kind === "ended" || !startsWord || !holds(hole, charactersOf("-"))) return { next };
  return kind === "plain"
    ? { next, assumption: OPTION_ASSUMPTION }
    : { refusal: "may start with a dash, and so be read as an option", isUnlikely: true };
}

/** A position is the kind of program (empty while its name is read), the open quote, and the word so far. */
function parse(position: string): { kind: ProgramKind | "ended" | ""; quote: string; word: string } {
  const [kind = "", quote = "", word = ""] = position.split("\0");
  return { kind: kind as ProgramKind | "", quote, word };
}

const at = (kind: string, quote: string, word: string): string => `${kind}\0${quote}\0${word}`;

export const SHELL: Grammar = {
  start: at("", "", ""),
  lost: () => LOST,
  step(position, character) {
    if (position === LOST) return LOST;
    const { kind, quote, word } = parse(position);
    if (quote !== "'" && "`$\\\0".includes(character)) return LOST;
    if (character === quote) return at(kind, "", word);
    const longer = kind === "" ? (word + character).slice(-40) : (word + character).slice(0, 3);
    if (quote !== "") return at(kind, quote, longer);
    if ("'\"".includes(character)) return at(kind, character, word);
    const named = kind === "" && word !== "" ? kindOfProgram(word) : kind;
    if ("(){}#".includes(character) || (character === "<" && word.endsWith("<"))) return LOST;
    if (";&|\n".includes(character)) return SHELL.start;
    if (character === ">" || character === "<") return at("interpreter", "", character);
    if (character !== " " && character !== "\t") return at(kind, "", longer);
    // Options such as `find -exec` run what follows.
    if (kind === "options" && /^(-ex|-ok|-[ceI]$|--[eu])/.test(word)) return at("interpreter", "", "");
    return at(word === "--" && named !== "interpreter" ? "ended" : named, "", "");
  },
  admit(position, hole) {
    if (position === LOST)
      return isScalar(hole)
        ? { next: LOST }
        : onlyOf(hole, DIGITS | WIDE_DIGIT, "where the command before it is not understood", LOST);
    const { kind, quote, word } = parse(position);
    if (kind === "") return { refusal: "names the program to run", isUnlikely: isScalar(hole) };
    const next = at(kind, quote, word === "" && !hole.marks.includes("non-empty") ? "" : "xxx");
    if (isScalar(hole)) return { next };
    const isOneWord = quote === "" ? hole.marks.includes("shell-word") : hole.marks.includes("quoted:command");
    const allowed = quote === "" ? PLAIN_ARGUMENT : PLAIN_ARGUMENT | charactersOf(" ");
    const stays = isOneWord ? { next } : onlyOf(hole, allowed, "in a shell command", next);
    if ("refusal" in stays) return unlikely(stays, !holds(hole, charactersOf(";|&`$ ")));
    const verdict = admitArgument(kind, word === "" || word === "-" || word === "--", hole, next);
    return "refusal" in verdict ? verdict : { ...stays, ...verdict };
  },
};

/** Text that ends up on the standard input of an interpreter is code, however well it was quoted. */
export const PIPES_INTO_INTERPRETER =
  /\|\s*(\S*\/)?((ba|da|z|k)?sh|python[\d.]*|node|perl|ruby|php|xargs|sudo|at|crontab|psql|mysql|sqlite3)\b/;
