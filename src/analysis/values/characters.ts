/** A set of characters: one bit for each of ASCII, and one each for all other letters, all other digits and the rest. */
export type Characters = bigint;

const WIDE_LETTER: Characters = 1n << 128n;
export const WIDE_DIGIT: Characters = 1n << 130n;
export const WIDE_WORD: Characters = WIDE_LETTER | WIDE_DIGIT;
export const WIDE_OTHER: Characters = 1n << 129n;
export const ANY_CHARACTER: Characters = (1n << 131n) - 1n;

const BITS = Array.from({ length: 128 }, (_, code) => 1n << BigInt(code));

export function charactersOf(text: string): Characters {
  let set = 0n;
  for (const character of new Set(text)) {
    set |= BITS[character.charCodeAt(0)] ?? (/[\p{L}\p{N}]/u.test(character) ? WIDE_WORD : WIDE_OTHER);
  }
  return set;
}

/** The characters from one code point to another. */
export function characterRange(first: number, last: number): Characters {
  const ascii = BITS.slice(first, last + 1).reduce((set, bit) => set | bit, 0n);
  return last < 128 ? ascii : ascii | WIDE_WORD | WIDE_OTHER;
}

export const ASCII = characterRange(0, 127);
export const DIGITS = characterRange(48, 57);
export const LETTERS = characterRange(65, 90) | characterRange(97, 122);
export const ALPHANUMERIC = DIGITS | LETTERS | WIDE_WORD;
export const WORD = ALPHANUMERIC | charactersOf("_");
export const WHITE_SPACE = charactersOf(" \t\n\r\f\v");

export function allBut(characters: Characters): Characters {
  return ANY_CHARACTER & ~characters;
}

/** What the set can become when case changes. Some letters beyond ASCII turn into ASCII ones, with or without marks. */
export function inAnyCase(characters: Characters): Characters {
  return characters & (LETTERS | WIDE_WORD) ? characters | LETTERS | WIDE_WORD : characters;
}

/** A few members of the set, for a message. */
export function describeCharacters(characters: Characters): string {
  const telling = [..."'\"<;|&/\\$`(*.=-:@ \n{%>)"].filter((character) => characters & charactersOf(character));
  return telling.length === 0
    ? "other characters"
    : telling
        .slice(0, 3)
        .map((character) => JSON.stringify(character))
        .join(" or ");
}
