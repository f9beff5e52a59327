// Stars are the only wildcards. A caller's regular expression or glob could take for ever, and stall every other caller.
import * as z from "zod";

export const pathPattern = z
  .string()
  .min(1)
  .max(500)
  .describe("A file, a folder, or a glob with * and **, such as src/**/*.js.");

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

/** The threat model's globs, with `*` and `**` as their only special signs. */
export function pathMatcher(pattern = "."): (path: string) => boolean {
  const plain = pattern
    .normalize()
    .replaceAll("\\", "/")
    .replace(/^\.?\/|\/$/g, "");
  if (plain === "." || plain === "") return () => true;
  const atAnyDepth = plain.startsWith("*") && !plain.includes("/") ? `**/${plain}` : plain;
  // The marks at both ends anchor a step to a whole name; no name holds one.
  const steps = atAnyDepth.split("/").map((step) => (step === "**" ? undefined : `\0${step}\0`.split(/\*+/)));

  return (path) => {
    const names = path.normalize().split("/");
    // How many names the steps so far can have used up. What is left over lies in a folder that matched.
    let depths = [0];
    for (const parts of steps) {
      const [least] = depths;
      if (least === undefined) return false;
      depths = parts
        ? depths
            .filter((depth) => depth < names.length && holdsInOrder(`\0${names[depth]}\0`, parts))
            .map((depth) => depth + 1)
        : Array.from({ length: names.length + 1 - least }, (_, skipped) => least + skipped);
    }
    return depths.length > 0;
  };
}
