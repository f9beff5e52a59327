import { SarifError } from "../../sarif/errors.js";
import { items } from "../../sarif/loose.js";
import { checkSarif, parseSarif, type SarifLog } from "../../sarif/parse.js";

/** A log as a caller has it: the bytes of the file, its text, or the parsed value. */
export type Sarif = Uint8Array | string | object;

const MAX_RUNS = 10_000;
const MAX_RESULTS = 1_000_000;

/** Refuses whatever cannot be imported. `name` is for messages. */
export function parseLog(sarif: Sarif, name: string): SarifLog {
  const bytes = typeof sarif === "string" ? Buffer.from(sarif) : sarif;
  const log = bytes instanceof Uint8Array ? parseSarif(bytes, name) : checkSarif(bytes, name);
  const runs = log.runs ?? [];
  const results = runs.reduce((sum, run) => sum + items(run.results).length, 0);
  if (runs.length <= MAX_RUNS && results <= MAX_RESULTS) return log;
  const excess = runs.length > MAX_RUNS ? `${MAX_RUNS} runs` : `${MAX_RESULTS} results`;
  throw new SarifError("too-large", `${name} has more than the limit of ${excess}. Scan the tree in parts.`);
}
