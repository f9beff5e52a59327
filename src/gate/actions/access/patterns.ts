// The only wildcard is `*`. A caller's regular expression or glob could take for ever, and stall every other caller.
import * as z from "zod";

export const pathPattern = z
  .string()
  .min(1)
  .max(1_000)
  .describe("A file, a folder, or a pattern in which * stands for any characters, such as src/*.js.");

/** Whether the parts stand in the text in this order. */
export function holdsInOrder(text: string, parts: readonly string[]): boolean {
  let offset = 0;
  for (const part of parts) {
    const found = text.indexOf(part, offset);
    if (found === -1) return false;
    offset = found + part.length;
  }
  return true;
}

export function pathMatcher(pattern = "."): (path: string) => boolean {
  const plain = pattern
    .normalize()
    .replaceAll("\\", "/")
    .replace(/^\.?\/|\/$/g, "")
    .replaceAll("**/", "*");
  if (plain === "." || plain === "") return () => true;
  // The marks at both ends anchor the pattern; no path holds one.
  const asFile = `\0${plain}\0`.split("*");
  const asFolder = `\0${plain}/`.split("*");
  return (path) => {
    const marked = `\0${path.normalize()}\0`;
    return holdsInOrder(marked, asFile) || holdsInOrder(marked, asFolder);
  };
}
