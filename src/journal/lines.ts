import { concat, NEWLINE } from "./bytes.js";
import { MAX_LINE_BYTES } from "./entry.js";

/** Cuts chunks into lines, without their newlines. Lines are views, good for as long as their chunk is. */
export class LineSplitter {
  #parts: Uint8Array[] = [];
  #pending = 0;

  /** Whether the line under way is too long to be an entry. The caller should stop feeding it. */
  get overflowed(): boolean {
    return this.#pending > MAX_LINE_BYTES;
  }

  /** The lines that end in `chunk`. */
  split(chunk: Uint8Array): Uint8Array[] {
    const lines: Uint8Array[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      // Half the cost of a Buffer's own subarray.
      const line = new Uint8Array(chunk.buffer, chunk.byteOffset + start, end - start);
      lines.push(this.#pending === 0 ? line : this.rest(line));
      start = end + 1;
    }
    if (start < chunk.length) {
      this.#parts.push(new Uint8Array(chunk.subarray(start)));
      this.#pending += chunk.length - start;
    }
    return lines;
  }

  /** Takes the bytes after the last newline. */
  rest(ending: Uint8Array = new Uint8Array()): Uint8Array {
    const line = concat([...this.#parts, ending]);
    this.#parts = [];
    this.#pending = 0;
    return line;
  }
}
