// Which weaknesses a finding claims, and which sinks answer for them.
import { WEAKNESSES, type WeaknessClass, weaknessOfCwe } from "../weakness.js";
import { Stopped } from "./obstacle.js";

/** Broad CWEs that scanners put beside a precise one, and that add nothing to it. */
const COMPANIONS: Readonly<Record<string, readonly WeaknessClass[]>> = {
  "CWE-20": ["deserialization"],
  "CWE-99": ["path"],
  "CWE-116": ["xss", "code"],
};

/** Scanners file `eval` under command injection and a document query under SQL injection. */
const NEIGHBOURS: Partial<Record<WeaknessClass, readonly WeaknessClass[]>> = {
  command: ["code"],
  sql: ["nosql"],
  nosql: ["sql"],
};

export function claimedBy(cwes: readonly string[]): WeaknessClass[] {
  const claimed = [...new Set(cwes.flatMap((cwe) => weaknessOfCwe(cwe) ?? []))];
  const other = cwes.find(
    (cwe) =>
      !weaknessOfCwe(cwe) &&
      !(Object.hasOwn(COMPANIONS, cwe) && COMPANIONS[cwe]?.some((weakness) => claimed.includes(weakness))),
  );
  if (other)
    throw new Stopped(
      "unknown-weakness",
      `${other} is not a weakness of data flow that the prover knows, so no witness can rebut it`,
    );
  if (claimed.length === 0)
    throw new Stopped("unknown-weakness", "the finding names no CWE, so it is not known what would have to be proved");
  return claimed;
}

/** The title of a claimed weakness that none of the sinks stands for. */
export function unanswered(claimed: readonly WeaknessClass[], found: readonly WeaknessClass[]): string | undefined {
  const missing = claimed.find(
    (weakness) => ![weakness, ...(NEIGHBOURS[weakness] ?? [])].some((answer) => found.includes(answer)),
  );
  return missing && WEAKNESSES[missing].title;
}
