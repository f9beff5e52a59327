const SINGLE: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", v: "\v" };

const ESCAPE = /\\(?:u\{([\da-fA-F]+)\}|u+([\da-fA-F]{4})|x([\da-fA-F]{2})|([0-3]?[0-7]{1,2})|(\r\n|[\s\S]))/g;

/** The text of a string literal. `other` decides about the escapes on which languages disagree. */
export function unescapeLiteral(body: string, other: (character: string) => string): string {
  return body.replace(ESCAPE, (all, braced, short, byte, octal, character) => {
    if (character === "\n" || character === "\r\n") return "";
    if (character !== undefined)
      return SINGLE[character] ?? (`\\'"`.includes(character) ? character : other(character));
    const code = octal ? Number.parseInt(octal, 8) : Number.parseInt(braced ?? short ?? byte, 16);
    return code <= 0x10ffff ? String.fromCodePoint(code) : all;
  });
}
