import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileError, writeOutputFile } from "../../files.js";
import type { Gate } from "../../gate/gate.js";
import { type AssessEvent, type AssessOptions, type AssessSummary, assess } from "./assess.js";

export const RESULTS_FILE = "verify-results.json";
const EVENTS_FILE = "verify-events.jsonl";

/** `assess`, adding its events to a file as they happen and then writing its results, also when it was cancelled. */
export async function assessInto(folder: string, gate: Gate, options: AssessOptions = {}): Promise<AssessSummary> {
  const events = join(folder, EVENTS_FILE);
  const append = (text: string): void => {
    try {
      mkdirSync(folder, { recursive: true });
      appendFileSync(events, text);
    } catch (error) {
      throw fileError("write", events, error);
    }
  };
  const onEvent = (event: AssessEvent): void => {
    append(`${JSON.stringify({ ...event, time: gate.casebook.now().toISOString() })}\n`);
    options.onEvent?.(event);
  };
  // A folder that cannot be written is refused before any work is done.
  append("");
  const summary = await assess(gate, { ...options, onEvent });
  const { name: engagement, specifierHash: specifier_hash } = gate.casebook.state;
  const document = { engagement, specifier_hash, cancelled: summary.cancelled, results: summary.results };
  await writeOutputFile(join(folder, RESULTS_FILE), `${JSON.stringify(document, null, 2)}\n`);
  return summary;
}
