import type { State } from "../../engagement/state.js";
import type { Pinned } from "../../gate/observing/pinned.js";
import { LoadedScan } from "../../gate/scans/loaded-scan.js";
import { readingOf } from "../../gate/scans/shelf.js";
import type { EvidenceCheck } from "./evidence.js";

const MAX_KEPT = 8;

/** Reads imported scans from evidence again, as the gate read them. */
export class ScanReader {
  readonly #evidence: EvidenceCheck;
  readonly #kept = new Map<string, LoadedScan | undefined>();

  constructor(evidence: EvidenceCheck) {
    this.#evidence = evidence;
  }

  /** Nothing if the scan's file is gone. */
  async read(hash: string, state: State, { tree }: Pinned): Promise<LoadedScan | undefined> {
    const reading = `${state.specifierHash} ${readingOf(state, hash)}`;
    if (this.#kept.has(reading)) return this.#kept.get(reading);
    const imported = state.scans.get(hash);
    const stored = imported && (await this.#evidence.find(hash, imported.seq));
    const scan = stored && (await LoadedScan.load({ stored }, tree, imported.options)).scan;
    if (this.#kept.size === MAX_KEPT) this.#kept.clear();
    this.#kept.set(reading, scan);
    return scan;
  }
}
