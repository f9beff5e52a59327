// Imported logs, kept ready while their results are being stored.
import type { ResultRef } from "../../engagement/scanner-result.js";
import type { ScanOptions } from "../../engagement/scans.js";
import type { State } from "../../engagement/state.js";
import { getOrCreate } from "../../maps.js";
import { InvalidRequest } from "../errors.js";
import type { Pinned } from "../observing/pinned.js";
import type { Unresolved } from "../observing/quotes.js";
import type { World } from "../observing/world.js";
import type { LoadedScan } from "./loaded-scan.js";
import type { ReadResult } from "./read-results.js";

const MAX_SHELVED = 8;

const shelves = new WeakMap<Pinned, Map<string, Promise<LoadedScan>>>();

/** Names the way in which a log's results are read: by its latest import. */
export function readingOf(state: State, evidence: string): string {
  return keyOf(evidence, state.withdrawn.has(evidence) ? undefined : state.scans.get(evidence)?.options);
}

export function keyOf(evidence: string, options: ScanOptions | undefined): string {
  return `${evidence} ${JSON.stringify(options)}`;
}

export function shelve(pinned: Pinned, reading: string, scan: Promise<LoadedScan>): Promise<LoadedScan> {
  const shelf = getOrCreate(shelves, pinned, () => new Map());
  shelf.delete(reading);
  shelf.set(reading, scan);
  for (const oldest of [...shelf.keys()].slice(0, -MAX_SHELVED)) shelf.delete(oldest);
  scan.catch(() => shelf.delete(reading));
  return scan;
}

function whyUnreadable(state: State, evidence: string): string {
  if (state.withdrawn.has(evidence)) return `the scan ${evidence} was withdrawn`;
  return `no scan with the hash ${JSON.stringify(evidence)} was imported`;
}

export async function scanOf(evidence: string, world: World): Promise<LoadedScan> {
  const { state } = world;
  const options = state.scans.get(evidence)?.options;
  if (!options || state.withdrawn.has(evidence))
    throw new InvalidRequest(`Cannot read it: ${whyUnreadable(state, evidence)}.`);
  const reading = readingOf(state, evidence);
  const pinned = await world.pinned();
  const load = async (): Promise<LoadedScan> => {
    const { LoadedScan } = await import("./loaded-scan.js");
    return (await LoadedScan.load({ stored: await world.gate.evidence(evidence) }, pinned.tree, options)).scan;
  };
  return shelves.get(pinned)?.get(reading) ?? shelve(pinned, reading, load());
}

export async function resultOf({ evidence, run, result }: ResultRef, world: World): Promise<ReadResult | Unresolved> {
  const { state } = world;
  if (!state.scans.get(evidence) || state.withdrawn.has(evidence)) return { problem: whyUnreadable(state, evidence) };
  const found = (await scanOf(evidence, world)).find(run, result);
  return found ?? { problem: `run ${run} of that scan has no result ${result} that reports a problem` };
}
