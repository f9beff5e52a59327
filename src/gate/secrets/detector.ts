import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { findAssignedSecrets } from "./assignments.js";
import { findBlockSecrets } from "./blocks.js";
import { KnownSecrets } from "./known.js";
import { loadPreset } from "./preset.js";
import { findCredentials, findShapedSecrets } from "./shapes.js";
import { blank, blankSpans, type Span } from "./spans.js";

/** No rule matches across this, so texts joined by it give the same spans as each text alone. */
const SEPARATOR = "\n\0\n";
const BATCH_LENGTH = 1 << 20;
const CACHED_LENGTH = 512;
const CACHED_COUNT = 50_000;
/** Blanking one secret can lay bare another that was glued to it. Text that is still changing by then goes whole. */
const MAX_PASSES = 4;

const registered = new KnownSecrets();
const clean = new Set<string>();

// Scans are redacted on other threads, which start with a copy of this list.
const INHERITED = "findgate.secrets";
const inheritable = new Set(getEnvironmentData(INHERITED) as Set<string> | undefined);
setEnvironmentData(INHERITED, inheritable);
for (const secret of inheritable) registerSecret(secret);

/** From now on this process redacts `value` wherever it stands. Values under 8 characters are too common to count. */
export function registerSecret(value: string): void {
  const secret = value.trim();
  if (secret.length < 8) return;
  inheritable.add(secret);
  for (const spelling of [secret, encodeURIComponent(secret.toWellFormed())]) registered.add(spelling);
  clean.clear();
}

/** Runs every rule over many texts at once, because starting the rules costs far more than a short text does. */
export class Detector {
  static #loading: Promise<Detector> | undefined;
  readonly #findByPreset: (text: string) => Span[];

  private constructor(findByPreset: (text: string) => Span[]) {
    this.#findByPreset = findByPreset;
  }

  static load(): Promise<Detector> {
    Detector.#loading ??= loadPreset().then((findByPreset) => new Detector(findByPreset));
    return Detector.#loading;
  }

  /** Whether every rule has already passed this very text. */
  isKnownClean(text: string): boolean {
    return text.length <= CACHED_LENGTH && clean.has(text);
  }

  /** The texts that hold secrets, each with where they stand. */
  detect(texts: Iterable<string>): Map<string, Span[]> {
    const found = new Map<string, Span[]>();
    let batch: string[] = [];
    let length = 0;
    for (const text of texts) {
      batch.push(text);
      length += text.length;
      if (length < BATCH_LENGTH) continue;
      this.#detectBatch(batch, found);
      batch = [];
      length = 0;
    }
    if (batch.length > 0) this.#detectBatch(batch, found);
    return found;
  }

  /** Blanks the spans, and then whatever that lays bare, so that redacting the result changes nothing. */
  settle(text: string, spans: readonly Span[]): string {
    let current = text;
    let next = blankSpans(text, spans);
    for (let pass = 0; next !== current; pass += 1) {
      if (pass === MAX_PASSES) return blank(text);
      current = next;
      next = blankSpans(current, this.#find(current));
    }
    return current;
  }

  #detectBatch(texts: readonly string[], found: Map<string, Span[]>): void {
    const spans = this.#find(texts.join(SEPARATOR)).sort((a, b) => b.start - a.start);
    let offset = 0;
    for (const text of texts) {
      const own: Span[] = [];
      const end = offset + text.length;
      for (let span = spans.at(-1); span && span.start < end; span = spans.at(-1)) {
        own.push({ start: Math.max(0, span.start - offset), end: Math.min(span.end, end) - offset });
        spans.pop();
      }
      if (own.length > 0) found.set(text, own);
      else if (text.length <= CACHED_LENGTH) remember(text);
      offset = end + SEPARATOR.length;
    }
  }

  #find(text: string): Span[] {
    // The preset reports a URL or a key block whole. Our rules take just the secret from it, and keep the rest.
    const byPreset = this.#findByPreset(text).filter(({ start, end }) => !isCoveredByOwnRule(text.slice(start, end)));
    const byOwnRules = [
      findShapedSecrets(text),
      findCredentials(text),
      findAssignedSecrets(text),
      findBlockSecrets(text),
    ];
    return byPreset.concat(...byOwnRules, registered.find(text));
  }
}

function isCoveredByOwnRule(match: string): boolean {
  return /^[\w:+]{1,16}:\/\/[^/]*@/.test(match) || (match.startsWith("-----") && findShapedSecrets(match).length > 0);
}

function remember(text: string): void {
  if (clean.size >= CACHED_COUNT) clean.clear();
  clean.add(text);
}
