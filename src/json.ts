import { createRequire } from "node:module";
import { FindgateError } from "./errors.js";
import { positionAt } from "./text.js";

export { isRecord } from "./record.js";

/** `JSON.parse`, with an error that names the file, line and column. */
export function parseJson(text: string, fileName: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const { offset, problem } = findSyntaxError(text);
    const { line, column } = positionAt(text, offset);
    const message = `${fileName}:${line}:${column}: not valid JSON (${problem}). Correct it there, or save the file again.`;
    throw new FindgateError("input", "invalid-json", message, { cause });
  }
}

/** V8's own message often has no position, and quotes the text, which may hold a secret. */
export function findSyntaxError(text: string): { offset: number; problem: string } {
  // Loaded here, so that valid input never pays for it.
  const jsonc: typeof import("jsonc-parser") = createRequire(import.meta.url)("jsonc-parser");
  let found = { offset: 0, problem: "nested too deeply" };
  try {
    const onError = (code: number, offset: number): never => {
      const words = jsonc.printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
      found = { offset, problem: offset >= text.length ? "it ends too early" : words.toLowerCase() };
      throw found;
    };
    jsonc.visit(text, { onError }, { disallowComments: true });
  } catch {
    // Throwing is the only way to stop the visitor at the first error.
  }
  return found;
}

/** Whether JSON text opens more than `limit` brackets at once. Ask before parsing, which would build every level. */
export function nestsDeeperThan(limit: number, text: string): boolean {
  let depth = 0;
  for (let index = 0; index < text.length; index += 1) {
    const character = text[index];
    if (character === '"') index = endOfString(text, index);
    else if (character === "}" || character === "]") depth -= 1;
    else if ((character === "{" || character === "[") && ++depth > limit) return true;
  }
  return false;
}

/** The offset of the quote that closes the string which opens at `start`; the text's length if none does. */
export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === "\\") backslashes += 1;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}
