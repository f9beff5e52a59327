import { errnoOf } from "../errors.js";
import { printable, printableLines, truncate } from "../text.js";

const PROGRESS_INTERVAL_MS = 100;
const ERASE_LINE = "\r\u001b[K";

/** All that a command prints. Results go to standard output, the rest to standard error, and text stays text. */
export class Output {
  /** Results are written as JSON. */
  json = false;
  /** Whoever read standard output has left, as `head` does. That is no error, and work may go on. */
  closed = false;
  #progressShownAt = 0;

  constructor() {
    process.stdout.on("error", (error) => {
      if (errnoOf(error) !== "EPIPE") {
        this.error(`Cannot write to standard output: ${error.message}`);
        process.exit(1);
      }
      this.closed = true;
    });
    process.stderr.on("error", () => {});
  }

  /** One result: `value` as a line of JSON, or the lines that `describe` gives for people. */
  result(value: unknown, describe: () => Iterable<string>): void {
    if (this.json) this.value(value);
    else this.lines(describe());
  }

  /** A line of JSON. Characters that a terminal would obey are escaped, which leaves the value the same. */
  value(value: unknown): void {
    this.#write(`${printable(JSON.stringify(value))}\n`);
  }

  /** Each string is one line, whatever it holds. */
  lines(lines: Iterable<string>): void {
    this.#write(Array.from(lines, (line) => `${printable(line.replaceAll("\t", "    "))}\n`).join(""));
  }

  /** Resolves once a slow reader has caught up. */
  async drained(): Promise<void> {
    if (this.closed || !process.stdout.writableNeedDrain) return;
    await new Promise((resolve) => process.stdout.write("", resolve));
  }

  note(message: string): void {
    this.#clearProgress();
    process.stderr.write(`${printableLines(message)}\n`);
  }

  warn(message: string): void {
    this.note(`warning: ${message}`);
  }

  error(message: string): void {
    this.note(`error: ${message}`);
  }

  /** A line that the next output replaces. It is shown on a terminal only. */
  progress(message: string): void {
    if (!process.stderr.isTTY || Date.now() - this.#progressShownAt < PROGRESS_INTERVAL_MS) return;
    this.#progressShownAt = Date.now();
    process.stderr.write(`${ERASE_LINE}${truncate(printable(message), (process.stderr.columns || 80) - 1)}`);
  }

  #clearProgress(): void {
    if (this.#progressShownAt !== 0) process.stderr.write(ERASE_LINE);
    this.#progressShownAt = 0;
  }

  #write(text: string): void {
    this.#clearProgress();
    if (!this.closed) process.stdout.write(text);
  }
}
