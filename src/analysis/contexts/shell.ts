import { charactersOf, DIGITS, WIDE_DIGIT, WORD } from "../values/characters.js";
import type { Unknown } from "../values/value.js";
import { type Admission, type Grammar, holds, isScalar, LOST, onlyOf, type Refusal, unlikely } from "./grammar.js";

/** Programs whose arguments are themselves commands or code. */
const INTERPRETER =
  /^((ba|da|z|k|c|tc|fi|a)?sh|cmd|powershell|pwsh|eval|exec|source|\.|env|sudo|su|doas|ssh|xargs|nohup|nice|time|timeout|watch|chroot|busybox|command|start|python[\d.]*|node|npx|npm|deno|perl|ruby|php|lua|java|[gmn]?awk|sed|osascript|docker|kubectl|psql|mysql|sqlite3|make|setsid|stdbuf|strace|ltrace|gdb|flock|ionice|taskset|nsenter|unshare|runuser|parallel|screen|tmux|script|expect|wsl|bun|tsx|yarn|pnpm|pypy\d*|rscript|tclsh|groovy|[cw]script|mshta|rundll32|sshpass|adb|podman|(docker|podman)-compose|uvx?|poetry|pipenv|pipx|conda|bundle|cargo|go|pkexec|gosu|systemd-run|mongo(sh)?|redis-cli|ansible|vagrant|builtin|alias|trap|let|if|then|do|else|while|until)$/;

/** Programs with options that run commands or write files. */
const HAS_DANGEROUS_OPTIONS =
  /^(git|hg|svn|tar|zip|rsync|scp|curl|wget|find|nmap|tcpdump|man|less|vim?|gcc|pip\d?|openssl|sendmail|convert|ffmpeg|sort)$/;

/** Programs that are known to run nothing that they are given. */
const RUNS_NOTHING =
  /^(ls|dir|cat|echo|printf|[ef]?grep|head|tail|wc|cut|tr|du|df|stat|file|cp|mv|rm|mkdir|touch|ping6?|traceroute|nslookup|dig|host|whois|date|id|sleep)$/;

/** After such a word, any other program may run what follows. */
const RUNS_THE_REST = /^(run|exec|eval|shell|foreach|-x|--?(exec|eval|command|script)\w*(=.*)?)$/;

/** `ended` is any but an interpreter, after `--`. */
export type ProgramKind = "interpreter" | "options" | "other" | "plain" | "ended";

export function kindOfProgram(path: string): ProgramKind {
  const name = path.toLowerCase().replace(/^.*[/\\]|\.exe$/g, "");
  if (INTERPRETER.test(name) || /\.(bat|cmd)$|=/.test(name)) return "interpreter";
  if (HAS_DANGEROUS_OPTIONS.test(name)) return "options";
  return RUNS_NOTHING.test(name) ? "plain" : "other";
}

/** What a program has become once it was given this word. */
export function kindAfter(kind: ProgramKind, word: string): ProgramKind {
  if (kind === "interpreter") return kind;
  if (word === "--") return "ended";
  const namesInterpreter = /^[\w/]{2}/.test(word) && INTERPRETER.test(word.replace(/^.*\//, ""));
  // Such as `find -exec` and `git -c`.
  const isRunningOption = kind === "options" && /^(-ex|-ok|-[ceI]$|--(exec|upload-pack|use-compress))/.test(word);
  return kind !== "plain" && (namesInterpreter || isRunningOption || RUNS_THE_REST.test(word)) ? "interpreter" : kind;
}

export const PLAIN_ARGUMENT = WORD | charactersOf(".,:/@+=-");
const OPTION_ASSUMPTION = "The program has no option that makes an argument with a leading dash dangerous.";
const RUNNING_ASSUMPTION = "The program does not run its arguments as commands or code.";

/** Whether a value that stays one word is harmless as an argument of such a program. */
export function admitArgument(
  kind: ProgramKind,
  startsWord: boolean,
  hole: Unknown,
  next: string,
): Admission | Refusal {
  if (kind === "interpreter")
    return onlyOf(hole, DIGITS | WIDE_DIGIT, "in the arguments of a program that runs them", next);
  const mayBeOption = kind !== "ended" && startsWord && holds(hole, charactersOf("-"));
  if (mayBeOption && kind === "options")
    return { refusal: "may start with a dash, and so be read as an option", isUnlikely: true };
  const assumptions = [...(kind === "plain" ? [] : [RUNNING_ASSUMPTION]), ...(mayBeOption ? [OPTION_ASSUMPTION] : [])];
  return { next, assumption: assumptions.join(" ") };
}

/** A position is the kind of program (empty while its name is read), the open quote, and the word so far. */
function parse(position: string): { kind: ProgramKind | ""; quote: string; word: string } {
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
    const longer = kind === "" ? (word + character).slice(-40) : (word + character).slice(0, 16);
    if (quote !== "") return at(kind, quote, longer);
    if ("'\"".includes(character)) return at(kind, character, word);
    if ("(){}#".includes(character) || (character === "<" && word.endsWith("<"))) return LOST;
    if (";&|\n".includes(character)) return SHELL.start;
    if (character === ">" || character === "<") return at("interpreter", "", character);
    if (character !== " " && character !== "\t") return at(kind, "", longer);
    if (word === "") return position;
    return at(kind === "" ? kindOfProgram(word) : kindAfter(kind, word), "", "");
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
    const verdict = admitArgument(
      word.endsWith("=") ? kindAfter(kind, word) : kind,
      word === "" || word === "-" || word === "--",
      hole,
      next,
    );
    return "refusal" in verdict ? verdict : { ...stays, ...verdict };
  },
};

/** Text that ends up on the standard input of an interpreter is code, however well it was quoted. */
export const PIPES_INTO_INTERPRETER =
  /\|\s*(\S*\/)?((ba|da|z|k)?sh|python[\d.]*|node|perl|ruby|php|xargs|sudo|at|crontab|psql|mysql|sqlite3|ssh|sshpass|env|su|docker|podman|kubectl|adb|mongo(sh)?|redis-cli|parallel|batch)\b/;
