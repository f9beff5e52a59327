// The injection cases of the OWASP Benchmark for Java, each with its sink as a text search finds it.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const FOLDER = "src/main/java/org/owasp/benchmark/testcode";

// In each category, the first pattern that a case has finds its sink. Nothing here asks findgate.
const SINKS = {
  sqli: [/\w+\s*\.(prepareStatement|prepareCall|addBatch|execute\w*|query\w*|batchUpdate)\(\s*sql\b/],
  cmdi: [/\br\.exec\(/, /new ProcessBuilder\(\w|pb\.command\(/],
  pathtraver: [/new java\.io\.File\w*\(|java\.nio\.file\.Files\.newInputStream\(/],
  xss: [/(response\.getWriter\(\)|out)\s*\.(print\w*|write|format)\([^;]*\b(bar|param|obj)\b[,.)]/],
  ldapi: [/\b(ctx|idc)\.search\(/],
  xpathi: [/\bxp\.(evaluate|compile)\(/],
};

export const CATEGORIES = Object.keys(SINKS);

export function readCases(root) {
  const rows = readFileSync(join(root, "expectedresults-1.2.csv"), "utf8").split(/\r?\n/);
  return rows.flatMap((row) => {
    const [name, category, isReal, cwe] = row.split(",");
    if (!CATEGORIES.includes(category)) return [];
    const path = `${FOLDER}/${name}.java`;
    const text = readFileSync(join(root, path), "utf8");
    const code = text.replace(/^\s*\/\/.*/gm, (comment) => comment.replace(/\S/g, " "));
    const found = SINKS[category].map((pattern) => pattern.exec(code)).find(Boolean);
    if (!found) throw new Error(`No sink was found in ${path}.`);
    const line = text.slice(0, found.index).split("\n").length;
    return [{ name, category, isReal: isReal === "true", cwe: `CWE-${cwe}`, path, line, lines: text.split(/\r?\n/) }];
  });
}
