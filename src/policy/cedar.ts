import { createRequire } from "node:module";
import type * as CedarWasm from "@cedar-policy/cedar-wasm/nodejs";
import type { PolicyFile } from "./bundle.js";
import { type Problem, problemAt } from "./errors.js";

/** One instance of Cedar's WebAssembly module. */
export interface Engine {
  readonly cedar: typeof CedarWasm;
  /** The names of the policy sets that this instance holds in parsed form. */
  readonly preparsed: Set<string>;
}

let engine: Engine | undefined;

/** Every call into Cedar goes through here. A throw leaves an instance's memory corrupt, so the next call gets a new one. */
export function withCedar<T>(use: (engine: Engine) => T): T {
  engine ??= startEngine();
  try {
    return use(engine);
  } catch (error) {
    engine = undefined;
    throw error;
  }
}

function startEngine(): Engine {
  const require = createRequire(import.meta.url);
  const path = require.resolve("@cedar-policy/cedar-wasm/nodejs");
  // The instance is private: the host program may use Cedar too, and must not share its fate or its parsed policies.
  const shared = require.cache[path];
  delete require.cache[path];
  try {
    return { cedar: require(path), preparsed: new Set() };
  } finally {
    if (shared) require.cache[path] = shared;
    else delete require.cache[path];
  }
}

/** Places one of Cedar's errors, whose offsets count UTF-8 bytes from `start` in the file. */
export function cedarProblem(file: PolicyFile, error: CedarWasm.DetailedError, start = 0): Problem {
  const place = error.sourceLocations?.[0];
  const bytes = place?.start ?? 0;
  const before = Buffer.from(file.text.slice(start, start + bytes)).toString("utf8", 0, bytes);
  const message = [error.message, place?.label, error.help].filter(Boolean).join("; ");
  return problemAt(file, start + before.length, message);
}
