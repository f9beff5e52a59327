// What a regular expression says about the strings that it matches, or fails to match.
import { type AST, RegExpParser } from "@eslint-community/regexpp";
import type { Dialect } from "../ir/ir.js";
import {
  ANY_CHARACTER,
  ASCII,
  allBut,
  type Characters,
  characterRange,
  charactersOf,
  DIGITS,
  inAnyCase,
  LETTERS,
  WHITE_SPACE,
  WIDE_DIGIT,
  WIDE_OTHER,
  WIDE_WORD,
} from "./characters.js";

/** A stretch of a match: literal text, or some of these characters. */
export type Stretch = string | { readonly characters: Characters; readonly isNonEmpty: boolean };

/** How much of the subject the operation itself makes the pattern match. */
export type Reach = "whole" | "start" | "anywhere";

export interface Regex {
  /** The shapes that a subject with a match can have. */
  shapes(reach: Reach): Stretch[][];
  /** What can stand in a match, and so in any of its groups. */
  readonly characters: Characters;
  /** Characters that are matched wherever they stand, if the search starts at the beginning. */
  readonly alwaysMatched: Characters;
  /** Texts that are matched wherever they stand. */
  readonly literals: readonly string[];
}

const MAX_SHAPES = 32;
const MAX_SOURCE = 2000;
const VERY_START = "(?<![^])";
const VERY_END = "(?![^])";
const ANYTHING: Stretch = { characters: ANY_CHARACTER, isNonEmpty: false };
const FINAL_BREAK: Stretch = { characters: charactersOf("\n\r"), isNonEmpty: false };

const POSIX_CLASSES: Readonly<Record<string, string>> = {
  Alnum: "a-zA-Z0-9",
  Alpha: "a-zA-Z",
  Digit: "0-9",
  Lower: "a-z",
  Upper: "A-Z",
  XDigit: "0-9a-fA-F",
};

/** Python's and Java's syntax in JavaScript's, or undefined where they might be read differently. */
function translate(source: string, dialect: Dialect): string | undefined {
  let inClass = false;
  let isPortable = true;
  const translated = source.replace(
    /\\p\{(\w+)\}|\\x\{|\\[\s\S]|\(\?P<|\[\^?\]?|\]|&&|\{,/g,
    (token, posix?: string) => {
      const range = Object.hasOwn(POSIX_CLASSES, posix ?? "") ? POSIX_CLASSES[posix ?? ""] : undefined;
      if (range && dialect.family === "java") return inClass ? range : `[${range}]`;
      if (!inClass && token === "\\A") return VERY_START;
      if (!inClass && token === "\\z") return VERY_END;
      if (!inClass && token === "\\Z") return dialect.family === "java" ? "$" : VERY_END;
      if (token === "(?P<" && !inClass) return "(?<";
      if (token === "]") inClass = false;
      else if (token.startsWith("[") && !inClass && !token.endsWith("]")) inClass = true;
      else if (token === "&&" ? inClass : !/^\\([dDwWsSbBnrtfux]|[^a-zA-Z0-9])$/.test(token)) isPortable = false;
      return token;
    },
  );
  return isPortable ? translated : undefined;
}

const cache = new Map<string, Regex | undefined>();

/** Undefined for a pattern or a flag that is not understood. */
export function analyseRegex(source: string, flags: string, dialect: Dialect): Regex | undefined {
  const key = `${dialect.family}/${flags}/${source}`;
  if (cache.size > 10_000) cache.clear();
  if (!cache.has(key)) cache.set(key, source.length > MAX_SOURCE ? undefined : analyse(source, flags, dialect));
  return cache.get(key);
}

function analyse(written: string, givenFlags: string, dialect: Dialect): Regex | undefined {
  const inline = dialect.perlPatterns ? /^\(\?([aims]+)\)/.exec(written) : null;
  const flags = givenFlags + (inline?.[1] ?? "");
  const source = dialect.perlPatterns ? translate(written.slice(inline?.[0].length ?? 0), dialect) : written;
  if (source === undefined || /[^adgimsuy]/.test(flags) || (source.match(/\(/g)?.length ?? 0) > 100) return undefined;
  try {
    const pattern = new RegExpParser({ ecmaVersion: 2024 }).parsePattern(source, 0, source.length, {
      unicode: flags.includes("u"),
    });
    return new PatternReader(pattern, flags, dialect);
  } catch {
    return undefined;
  }
}

type Token = Stretch | { anchor: "start" | "end" | "loose-end" };

class PatternReader implements Regex {
  readonly characters: Characters;
  readonly alwaysMatched: Characters = 0n;
  readonly literals: string[] = [];
  readonly #sequences: Token[][];
  readonly #flags: string;
  readonly #dialect: Dialect;

  constructor(pattern: AST.Pattern, flags: string, dialect: Dialect) {
    this.#flags = flags;
    this.#dialect = dialect;
    this.characters = this.#possible(pattern);
    this.#sequences = this.#expand(pattern.alternatives);
    if (flags.includes("y")) return;
    for (const { elements } of this.#topAlternatives(pattern.alternatives)) {
      const [first] = elements;
      const single = first?.type === "Quantifier" && first.min === 1 ? first.element : first;
      if (single && elements.length === 1) this.alwaysMatched |= this.#certain(single);
      if (elements.every(({ type }) => type === "Character"))
        this.literals.push(
          elements.map((element) => (element.type === "Character" ? String.fromCodePoint(element.value) : "")).join(""),
        );
    }
  }

  shapes(reach: Reach): Stretch[][] {
    return this.#sequences.map((tokens) => {
      const anchorOf = (token: Token | undefined): string | undefined =>
        typeof token === "object" && "anchor" in token ? token.anchor : undefined;
      const end = anchorOf(tokens.at(-1));
      const before = reach !== "anywhere" || anchorOf(tokens[0]) === "start" ? [] : [ANYTHING];
      const after = reach === "whole" || end === "end" ? [] : [end === "loose-end" ? FINAL_BREAK : ANYTHING];
      return [...before, ...tokens.filter((token): token is Stretch => anchorOf(token) === undefined), ...after];
    });
  }

  #topAlternatives(alternatives: readonly AST.Alternative[]): AST.Alternative[] {
    return alternatives.flatMap((alternative) => {
      const [only] = alternative.elements;
      const isGroup = alternative.elements.length === 1 && (only?.type === "Group" || only?.type === "CapturingGroup");
      return isGroup ? this.#topAlternatives(only.alternatives) : [alternative];
    });
  }

  #expand(alternatives: readonly AST.Alternative[]): Token[][] {
    return alternatives.flatMap(({ elements }) =>
      elements.reduce<Token[][]>(
        (heads, element) => {
          const expanded = this.#tokens(element);
          const tails = heads.length * expanded.length > MAX_SHAPES ? [[this.#stretch(element, false)]] : expanded;
          return heads.flatMap((head) => tails.map((tail) => [...head, ...tail]));
        },
        [[]],
      ),
    );
  }

  #tokens(element: AST.Element): Token[][] {
    switch (element.type) {
      case "Assertion": {
        if (element.raw === VERY_START || element.raw === VERY_END)
          return [[{ anchor: element.raw === VERY_START ? "start" : "end" }]];
        // Leaving out an assertion only lets more strings match.
        if (this.#flags.includes("m") || (element.kind !== "start" && element.kind !== "end")) return [[]];
        return [[{ anchor: element.kind === "end" && this.#dialect.perlPatterns ? "loose-end" : element.kind }]];
      }
      case "Group":
      case "CapturingGroup":
        return this.#expand(element.alternatives);
      case "Character": {
        const character = String.fromCodePoint(element.value);
        const hasCase = this.#flags.includes("i") && character.toLowerCase() !== character.toUpperCase();
        return [[hasCase ? this.#stretch(element, true) : character]];
      }
      case "Quantifier": {
        if (element.min === 0 && element.max === 1) return [[], ...this.#tokens(element.element)];
        return [[this.#stretch(element, element.min > 0 && element.element.type.startsWith("Character"))]];
      }
      default:
        return [[this.#stretch(element, element.type !== "Backreference")]];
    }
  }

  #stretch(element: AST.Node, isNonEmpty: boolean): Stretch {
    return { characters: this.#possible(element), isNonEmpty };
  }

  /** At least every character that the node can match or capture. */
  #possible(node: AST.Node): Characters {
    const union = (nodes: readonly AST.Node[]): Characters =>
      nodes.reduce((set, inner) => set | this.#possible(inner), 0n);
    const cased = (characters: Characters): Characters =>
      this.#flags.includes("i") ? inAnyCase(characters) : characters;
    switch (node.type) {
      case "Pattern":
      case "Group":
      case "CapturingGroup":
        return union(node.alternatives);
      case "Assertion":
        return (node.kind === "lookahead" || node.kind === "lookbehind") && !node.negate
          ? union(node.alternatives)
          : 0n;
      case "Alternative":
        return union(node.elements);
      case "Quantifier":
        return this.#possible(node.element);
      case "Character":
        return cased(charactersOf(String.fromCodePoint(node.value)));
      case "CharacterClassRange":
        return cased(characterRange(node.min.value, node.max.value));
      case "CharacterClass":
        return node.negate
          ? allBut(node.elements.reduce((set, inner) => set | this.#certain(inner), 0n))
          : union(node.elements);
      case "CharacterSet":
        if (node.kind === "any" || node.kind === "property") return ANY_CHARACTER;
        return node.negate ? allBut(ESCAPES[node.kind].certain) : ESCAPES[node.kind].possible;
      default:
        return ANY_CHARACTER;
    }
  }

  /** At most the single characters that the node matches. */
  #certain(node: AST.Node): Characters {
    switch (node.type) {
      case "Character":
        return charactersOf(String.fromCodePoint(node.value)) & ASCII;
      case "CharacterClassRange":
        return characterRange(node.min.value, node.max.value) & ASCII;
      case "CharacterClass": {
        const elements: readonly AST.Node[] = node.elements;
        if (node.negate) return allBut(elements.reduce((set, inner) => set | this.#possible(inner), 0n));
        return elements.reduce((set, inner) => set | this.#certain(inner), 0n);
      }
      case "CharacterSet":
        if (node.kind === "any" || node.kind === "property") return 0n;
        return node.negate ? allBut(ESCAPES[node.kind].possible) : ESCAPES[node.kind].certain;
      default:
        return 0n;
    }
  }
}

const ASCII_WORD = DIGITS | LETTERS | charactersOf("_");

/** What `\d`, `\w` and `\s` match in every language, and in some. */
const ESCAPES = {
  digit: { certain: DIGITS, possible: DIGITS | WIDE_DIGIT },
  word: { certain: ASCII_WORD, possible: ASCII_WORD | WIDE_WORD },
  space: { certain: WHITE_SPACE, possible: WHITE_SPACE | characterRange(0x1c, 0x1f) | WIDE_OTHER },
};
