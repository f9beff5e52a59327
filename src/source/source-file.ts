import { isUtf8 } from "node:buffer";
import { decodeText, type Encoding } from "../text.js";

/** Offsets into a file's bytes; `end` is exclusive. */
export interface ByteRange {
  start: number;
  end: number;
}

/** Text without its white space: the form in which code is compared. */
export function squeeze(text: string): string {
  return text.replace(/\s+/g, "");
}

/** A pinned file. A line ends at LF, CRLF or a lone CR, as it does for compilers and editors. */
export class SourceFile {
  readonly path: string;
  readonly sha256: string;
  readonly bytes: Uint8Array;
  /** Decoded, without a byte order mark; line ends are as saved. */
  readonly text: string;
  /** "git" if the file on disk has changed, and the pinned bytes came from the repository. */
  readonly origin: "disk" | "git";
  readonly #encoding: Encoding;
  readonly #bomLength: number;
  #starts: number[] | undefined;
  #byteStarts: number[] | undefined;
  #disputedFrom: number | undefined;

  constructor(path: string, sha256: string, bytes: Uint8Array, origin: "disk" | "git" = "disk") {
    let decoded = decodeText(bytes);
    if (decoded.encoding === "utf-8" && decoded.bomLength > 0 && !isUtf8(bytes)) {
      // A mark that lies would give replacement characters, from which no byte offset can be worked out.
      const rest = decodeText(bytes.subarray(decoded.bomLength));
      decoded = { ...rest, bomLength: decoded.bomLength + rest.bomLength };
    }
    this.path = path;
    this.sha256 = sha256;
    this.bytes = bytes;
    this.text = decoded.text;
    this.origin = origin;
    this.#encoding = decoded.encoding;
    this.#bomLength = decoded.bomLength;
  }

  /** A final line end starts no further line, so an empty file has none. */
  get lineCount(): number {
    return this.#lineStarts.length - 1;
  }

  /** The first line from which tools count differently: some end lines at U+2028 and U+2029, and some at LF alone. */
  get disputedFrom(): number {
    if (this.#disputedFrom === undefined) {
      const offset = this.text.search(this.text.includes("\n") ? /[\u2028\u2029]|\r(?!\n)/ : /[\u2028\u2029]/);
      this.#disputedFrom = offset === -1 ? Number.POSITIVE_INFINITY : this.lineAt(offset);
    }
    return this.#disputedFrom;
  }

  /** Lines `start` to `end`, as far as the file has them, joined by LF. */
  lines(start: number, end = start): string {
    const saved = this.text.slice(this.#offsetOf(start), this.#offsetOf(end + 1));
    return saved.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  }

  /** The line that holds an offset into `text`. */
  lineAt(offset: number): number {
    let low = 1;
    let high = this.lineCount;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.#offsetOf(middle) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  /** Where `quote` first stands in those lines, white space aside. Lines that the file lacks, or a blank quote, fail. */
  locate(quote: string, start: number, end = start): ByteRange | undefined {
    const wanted = squeeze(quote);
    if (wanted === "" || !wanted.isWellFormed() || start < 1 || end < start || end > this.lineCount) return undefined;
    const from = this.#offsetOf(start);
    const index = squeeze(this.text.slice(from, this.#offsetOf(end + 1))).indexOf(wanted);
    if (index === -1) return undefined;
    const first = this.#skipVisible(from, index + 1) - 1;
    return { start: this.#byteOffsetOf(first), end: this.#byteOffsetOf(this.#skipVisible(first, wanted.length)) };
  }

  /** The offset just after `count` more units that are not white space. */
  #skipVisible(from: number, count: number): number {
    const words = /\S+/g;
    words.lastIndex = from;
    let left = count;
    for (let word = words.exec(this.text); word; word = words.exec(this.text)) {
      if (word[0].length >= left) return word.index + left;
      left -= word[0].length;
    }
    return this.text.length;
  }

  /** The offset of each line, then the length of the text. */
  get #lineStarts(): number[] {
    if (this.#starts) return this.#starts;
    const starts = [0];
    const lineEnd = /\r\n?|\n/g;
    while (lineEnd.test(this.text)) starts.push(lineEnd.lastIndex);
    if (starts.at(-1) !== this.text.length) starts.push(this.text.length);
    this.#starts = starts;
    return starts;
  }

  #offsetOf(line: number): number {
    return this.#lineStarts[Math.max(line, 1) - 1] ?? this.text.length;
  }

  #byteOffsetOf(offset: number): number {
    if (this.text.length === this.bytes.length - this.#bomLength) return this.#bomLength + offset;
    if (!this.#byteStarts) {
      let total = this.#bomLength;
      this.#byteStarts = this.#lineStarts.map((start, index) => {
        total += this.#byteLength(this.#offsetOf(index), start);
        return total;
      });
    }
    const line = this.lineAt(offset);
    return (this.#byteStarts[line - 1] ?? 0) + this.#byteLength(this.#offsetOf(line), offset);
  }

  #byteLength(from: number, to: number): number {
    if (this.#encoding === "utf-8") return Buffer.byteLength(this.text.slice(from, to));
    if (this.#encoding.startsWith("utf-32")) return 4 * [...this.text.slice(from, to)].length;
    return (this.#encoding === "windows-1252" ? 1 : 2) * (to - from);
  }
}
