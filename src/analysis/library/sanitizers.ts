// Kinds of sanitizer that every language has under some name.
import { ALPHANUMERIC, allBut, charactersOf, DIGITS } from "../values/characters.js";
import type { Mark } from "../values/value.js";
import type { WeaknessClass } from "../weakness.js";
import type { Behaviour, Sanitizer } from "./table.js";

export function marking(weakness: WeaknessClass, mark: Mark, more: Partial<Sanitizer> = {}): Behaviour {
  return { sanitizer: { weaknesses: [weakness], marks: [mark], maxArguments: 1, ...more } };
}

export function removing(
  weaknesses: WeaknessClass[],
  characters: string,
  more: Partial<Sanitizer> = {},
): { sanitizer: Sanitizer } {
  return { sanitizer: { weaknesses, leaves: allBut(charactersOf(characters)), maxArguments: 1, ...more } };
}

export const ESCAPES_HTML = removing(["xss"], "<>\"'");
export const ESCAPES_HTML_BUT_APOSTROPHES = removing(["xss"], '<>"');
export const ESCAPES_HTML_TEXT = removing(["xss"], "<>");
export const CLEANS_MARKUP = marking("xss", "clean-markup");
export const TAKES_FILE_NAME = removing(["path"], "/\\");

export function encodesUrl(leaves: string, maxArguments = 1): Behaviour {
  return {
    sanitizer: {
      weaknesses: ["ssrf", "redirect", "xss", "path"],
      leaves: ALPHANUMERIC | charactersOf(`%-_.${leaves}`),
      maxArguments,
    },
  };
}

export const HEXADECIMAL = DIGITS | charactersOf("abcdefABCDEF-");
