// Requests from a stream of bytes, each as soon as it is whole.
import { isUtf8 } from "node:buffer";
import { FindgateError } from "../errors.js";
import { fileError, MIB } from "../files.js";
import { readRequest } from "../gate/steps/parse.js";
import { endOfString } from "../json.js";
import { decodeText, sniffEncoding } from "../text.js";

/** For one line, or one JSON document over several. */
const MAX_REQUEST_LENGTH = 64 * MIB;

const NEWLINE = 0x0a;

/**
 * Reads JSON Lines, or JSON over many lines; an array is a list of requests. Text that is not JSON comes out as an
 * `Unreadable`, so that it gets its answer and its entry like any other request.
 */
export async function* readRequests(source: AsyncIterable<Buffer>, name: string): AsyncGenerator<unknown> {
  const documents = new Documents(name);
  try {
    for await (const lines of linesOf(source, () => documents.tooLong())) {
      for (const line of lines) yield* documents.add(line);
    }
  } catch (error) {
    throw error instanceof FindgateError ? error : fileError("read", name, error);
  }
  yield* documents.flush();
}

/** The lines that each chunk completes. Wide encodings come from files, not live pipes, so they are read whole. */
async function* linesOf(source: AsyncIterable<Buffer>, tooLong: () => Error): AsyncGenerator<string[]> {
  let held: Buffer[] = [];
  let heldLength = 0;
  let isWide: boolean | undefined;

  for await (const chunk of source) {
    held.push(chunk);
    heldLength += chunk.length;
    if (heldLength > MAX_REQUEST_LENGTH) throw tooLong();
    if (!chunk.includes(NEWLINE)) continue;
    isWide ??= (sniffEncoding(Buffer.concat(held))?.encoding ?? "utf-8") !== "utf-8";
    if (isWide) continue;

    const bytes = Buffer.concat(held);
    const end = bytes.lastIndexOf(NEWLINE) + 1;
    held = [bytes.subarray(end)];
    heldLength = bytes.length - end;
    yield decodeLines(bytes.subarray(0, end)).slice(0, -1);
  }
  yield decodeText(Buffer.concat(held)).text.split(/\r\n?|\n/);
}

/** Files get joined, so one line's encoding says nothing about the next one's. */
function decodeLines(bytes: Buffer): string[] {
  if (isUtf8(bytes)) return bytes.toString().split(/\r\n?|\n/);
  return bytes
    .toString("latin1")
    .split(/\r\n?|\n/)
    .map((line) => decodeText(Buffer.from(line, "latin1")).text);
}

/** Gathers lines until they make a whole JSON value. */
class Documents {
  readonly #name: string;
  #lineNumber = 0;
  #lines: string[] = [];
  #length = 0;
  #depth = 0;

  constructor(name: string) {
    this.#name = name;
  }

  *add(saved: string): Generator<unknown> {
    const line = saved.replace(/^\ufeff/, "");
    // A line that was cut short must not swallow the requests after it.
    if (line.startsWith("{") && !this.#expectsValue) yield* this.flush();
    this.#lineNumber += 1;
    if (this.#lines.length === 0 && line.trim() === "") return;

    this.#lines.push(line);
    this.#length += line.length;
    if (this.#length > MAX_REQUEST_LENGTH) throw this.tooLong();
    const change = depthChange(line);
    this.#depth += change ?? 0;
    if (this.#depth <= 0 || (change === undefined && this.#lines.length === 1)) yield* this.flush();
  }

  tooLong(): FindgateError {
    const place = `line ${this.#lineNumber - this.#lines.length + 1} of ${this.#name}`;
    const message = `The request at ${place} is larger than the limit of ${MAX_REQUEST_LENGTH / MIB} MiB, so nothing from there on was submitted. Shorten it, or write a list as one request a line.`;
    return new FindgateError("input", "too-large", message);
  }

  /** Whether the lines so far are laid out as one document, and stop where a value would follow. */
  get #expectsValue(): boolean {
    const [first = ""] = this.#lines;
    const last = this.#lines.findLast((line) => line.trim() !== "") ?? "";
    return /^\s*(\[|\{\s*$)/.test(first) && /[[,:]$/.test(last.trimEnd());
  }

  *flush(): Generator<unknown> {
    if (this.#lines.length === 0) return;
    const text = this.#lines.join("\n").trimEnd();
    const firstLine = this.#lineNumber - this.#lines.length + 1;
    this.#lines = [];
    this.#length = 0;
    this.#depth = 0;

    const value = readRequest(text, this.#name, firstLine);
    yield* Array.isArray(value) && value.length > 0 ? value : [value];
  }
}

/** How many more brackets a line opens than it closes; undefined if it ends inside a string, which JSON never does. */
function depthChange(line: string): number | undefined {
  let change = 0;
  for (let index = 0; index < line.length; index += 1) {
    const character = line[index];
    if (character === '"') index = endOfString(line, index);
    else if (character === "{" || character === "[") change += 1;
    else if (character === "}" || character === "]") change -= 1;
    if (index === line.length) return undefined;
  }
  return change;
}
