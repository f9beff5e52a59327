// Kinds of sanitizer that every language has under some name.
import { ALPHANUMERIC, allBut, charactersOf, DIGITS } from "../values/characters.js";
import type { Mark } from "../values/value.js";
import type { WeaknessClass } from "../weakness.js";
import { type Behaviour, type Sanitizer, sink } from "./table.js";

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

export function encodesUrl(leaves: string, more: Partial<Sanitizer> = {}): { sanitizer: Sanitizer } {
  return {
    sanitizer: {
      weaknesses: ["ssrf", "redirect", "xss", "path"],
      leaves: ALPHANUMERIC | charactersOf(`%-_.${leaves}`),
      maxArguments: 1,
      ...more,
    },
  };
}

/** Whatever it is given, its result is digits and these characters. */
function writing(characters: string): { sanitizer: Sanitizer } {
  return {
    sanitizer: {
      weaknesses: ["sql", "nosql", "command", "path", "xss", "ldap", "xpath", "ssrf", "redirect"],
      leaves: DIGITS | charactersOf(characters),
    },
  };
}

/** A UUID or a digest. */
export const IDENTIFIES = writing("abcdefABCDEF-");
export const WRITES_DATE = writing("+-:.TZ");
export const WRITES_IPV4 = writing(".");

export const WRITES_JSON = sink("xss", "body", "0", { safeBecause: "The response is JSON, which no browser runs." });
