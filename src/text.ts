export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "utf-32le" | "utf-32be" | "windows-1252";

export interface DecodedText {
  /** Without the byte order mark; line ends are left as they are. */
  readonly text: string;
  readonly encoding: Encoding;
  /** The length of the byte order mark, 0 if there is none. */
  readonly bomLength: number;
}

// UTF-32LE comes before UTF-16LE, whose mark is a prefix of its own.
const BYTE_ORDER_MARKS: readonly (readonly [Encoding, readonly number[]])[] = [
  ["utf-8", [0xef, 0xbb, 0xbf]],
  ["utf-32le", [0xff, 0xfe, 0x00, 0x00]],
  ["utf-32be", [0x00, 0x00, 0xfe, 0xff]],
  ["utf-16le", [0xff, 0xfe]],
  ["utf-16be", [0xfe, 0xff]],
];

/** The encoding that a file's first four bytes give away: a byte order mark, or the zero bytes of ASCII in UTF-16. */
export function sniffEncoding(bytes: Uint8Array): Omit<DecodedText, "text"> | undefined {
  for (const [encoding, mark] of BYTE_ORDER_MARKS) {
    if (mark.every((byte, index) => bytes[index] === byte)) return { encoding, bomLength: mark.length };
  }
  const [a, b, c, d] = bytes;
  if (a && b === 0 && c && d === 0) return { encoding: "utf-16le", bomLength: 0 };
  if (a === 0 && b && c === 0 && d) return { encoding: "utf-16be", bomLength: 0 };
  return undefined;
}

/** Reads text however it was saved. Unmarked bytes that are not UTF-8 are taken as Windows-1252. */
export function decodeText(bytes: Uint8Array): DecodedText {
  const marked = sniffEncoding(bytes);
  if (marked) return { text: decodeAs(marked.encoding, bytes.subarray(marked.bomLength)), ...marked };
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes), encoding: "utf-8", bomLength: 0 };
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return { text: decodeAs("windows-1252", bytes), encoding: "windows-1252", bomLength: 0 };
  }
}

function decodeAs(encoding: Encoding, bytes: Uint8Array): string {
  if (encoding === "utf-32le" || encoding === "utf-32be") return decodeUtf32(bytes, encoding === "utf-32le");
  const decoder = new TextDecoder(encoding, { ignoreBOM: true });
  // Node's one-shot path reads Windows-1252 as Latin-1, which loses curly quotes and the euro sign.
  return decoder.decode(bytes, { stream: encoding === "windows-1252" });
}

function decodeUtf32(bytes: Uint8Array, littleEndian: boolean): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  const characters: string[] = [];
  for (let offset = 0; offset + 4 <= bytes.length; offset += 4) {
    const codePoint = view.getUint32(offset, littleEndian);
    characters.push(String.fromCodePoint(codePoint <= 0x10ffff ? codePoint : 0xfffd));
  }
  return characters.join("");
}

/** The line and column, both from 1, of an offset into `text`. */
export function positionAt(text: string, offset: number): { line: number; column: number } {
  let line = 1;
  let lineStart = 0;
  for (let end = text.indexOf("\n"); end !== -1 && end < offset; end = text.indexOf("\n", lineStart)) {
    line += 1;
    lineStart = end + 1;
  }
  return { line, column: offset - lineStart + 1 };
}

// Control characters, line separators and the marks that reorder text.
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** One line that a terminal shows and does not obey: control characters become visible escapes. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Like `printable`, but keeps line breaks and tabs. */
export function printableLines(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(/[^\n\t]+/g, printable);
}

/** At most `length` UTF-16 units, ending in an ellipsis if anything was cut. */
export function truncate(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

/** "1 finding", "2 findings". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** What stands where a secret stood. */
export const REDACTED = "[REDACTED]";
