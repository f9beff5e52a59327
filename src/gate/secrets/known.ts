import { isSensitiveName } from "./literals.js";
import { REDACTED, type Span } from "./spans.js";

const HEAD = 4;
const SIEVE_SIZE = 65_521;
const PIECE = 64;
const QUOTES = "\"'`";

/** Exact values to find, however many there are, in one pass over a text. */
export class KnownSecrets {
  /** Each value, or each piece of a long one, and whether it counts only between quotes. */
  readonly #onlyQuoted = new Map<string, boolean>();
  /** The lengths of the values that start alike. */
  readonly #lengths = new Map<number, Set<number>>();

  /** Set for each head in `#lengths`, and a few others. It spares most positions of a text the look-up. */
  #sieve: Uint8Array | undefined;

  get isEmpty(): boolean {
    return this.#onlyQuoted.size === 0;
  }

  /** Adds a value that is a secret wherever it stands. */
  add(value: string): void {
    for (let start = 0; start < value.length; start += PIECE) {
      this.#index(value.slice(Math.max(0, Math.min(start, value.length - PIECE)), start + PIECE), false);
    }
  }

  /** Adds a value that was a secret in one place. One that could be an ordinary word counts only as a whole literal. */
  learn(value: string): void {
    // A snippet may show just one line of it.
    if (/[\r\n]/.test(value)) for (const line of value.split(/[\r\n]+/)) this.learn(line.trim());
    const isWord = value.length < 6 || /^(?:[A-Za-z][a-z]{0,10}|[A-Z]{1,11}|\d{1,7})$/.test(value);
    if (isSensitiveName(value) || value.includes(REDACTED)) return;
    if (!isWord) this.add(value);
    else if (!this.#onlyQuoted.has(value)) this.#index(value, true);
  }

  find(text: string): Span[] {
    const spans: Span[] = [];
    const sieve = this.#sieve;
    if (!sieve) return spans;
    let head = headOf(text.slice(0, HEAD - 1));
    for (let start = 0; start + HEAD <= text.length; start += 1) {
      head = shiftIn(head, text.charCodeAt(start + HEAD - 1));
      const lengths = sieve[head % SIEVE_SIZE] ? this.#lengths.get(head) : undefined;
      if (!lengths) continue;
      for (const length of lengths) {
        const end = start + length;
        const onlyQuoted = end <= text.length ? this.#onlyQuoted.get(text.slice(start, end)) : undefined;
        if (onlyQuoted === false || (onlyQuoted && isQuoted(text, start, end))) spans.push({ start, end });
      }
    }
    return spans;
  }

  #index(piece: string, onlyQuoted: boolean): void {
    // Finding part of the marker in the marker would never end.
    if (piece.length < HEAD || REDACTED.includes(piece)) return;
    this.#onlyQuoted.set(piece, onlyQuoted);
    const head = headOf(piece.slice(0, HEAD));
    this.#sieve ??= new Uint8Array(SIEVE_SIZE);
    this.#sieve[head % SIEVE_SIZE] = 1;
    this.#lengths.set(head, (this.#lengths.get(head) ?? new Set<number>()).add(piece.length));
  }
}

/** A head is seven bits of each of the last four characters: a small integer, which a Map finds without allocating. */
function shiftIn(head: number, unit: number): number {
  return ((head & 0x1fffff) << 7) | (unit & 0x7f);
}

function headOf(text: string): number {
  return text.split("").reduce((head, unit) => shiftIn(head, unit.charCodeAt(0)), 0);
}

function isQuoted(text: string, start: number, end: number): boolean {
  return start > 0 && QUOTES.includes(text.charAt(start - 1)) && text.charAt(end) === text.charAt(start - 1);
}
