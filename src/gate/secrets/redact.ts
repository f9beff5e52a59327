// Redaction is deterministic and idempotent, and keeps a value's shape and a text's number of lines.
import { Detector } from "./detector.js";
import { KnownSecrets } from "./known.js";
import { Redaction } from "./redaction.js";
import { blankSecretResults, isFreeText, learnFromCode } from "./scan.js";
import { blankSpans } from "./spans.js";

export { registerSecret } from "./detector.js";
export { isSecretFinding } from "./secret-rules.js";
export { REDACTED } from "./spans.js";

/** A caller must not be able to blank an id, a path or a verdict by calling it a password elsewhere in the request. */
const PROSE_KEY =
  /^(?:title|description|reason|recommendation|attempt|statement|quote|snippet|message|text|std(?:out|err))$/;

/**
 * Redacts every string in JSON values. Each value is redacted on its own, but one call for many is much faster.
 * A secret recognised in one string also leaves that value's prose. Unchanged values are returned as they are.
 */
export async function redactValues<T>(values: readonly T[]): Promise<T[]> {
  const redaction = new Redaction(await Detector.load(), values);
  if (!redaction.isNeeded) return [...values];
  return values.map((value) => redaction.apply(value, new KnownSecrets(), (key) => PROSE_KEY.test(key)) as T);
}

export async function redactText(text: string): Promise<string> {
  const [redacted = ""] = await redactValues([text]);
  return redacted;
}

/**
 * Redacts a parsed SARIF log, which is left as it is. Whatever a secret-detection rule matched goes, recognised or
 * not, and a secret recognised in one place goes from all others. Results keep their places in their runs.
 */
export async function redactScan(log: unknown): Promise<unknown> {
  const known = new KnownSecrets();
  const blanked = blankSecretResults(log, known);
  const redaction = new Redaction(await Detector.load(), [blanked]);
  return redaction.isNeeded || !known.isEmpty ? redaction.apply(blanked, known, isFreeText) : blanked;
}

/** For code that someone says holds a secret: a function that takes that code's literals out of a text about it. */
export function withoutLiteralsOf(code: readonly string[]): (text: string) => string {
  const known = new KnownSecrets();
  for (const piece of code) learnFromCode(piece, known);
  return (text) => blankSpans(text, known.find(text));
}
