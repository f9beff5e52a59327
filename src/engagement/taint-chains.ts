import { type Finding, type Location, overlaps } from "./finding.js";

export interface Hop extends Location {
  readonly note: string;
}

/** A path from a source to a sink that the gate's own tracer found. */
export interface RecordedChain {
  readonly id: string;
  readonly seq: number;
  readonly weakness: string;
  /** Every CWE that means this weakness. */
  readonly cwes: readonly string[];
  readonly source: Hop;
  readonly sink: Hop;
  /** From the source to the sink, both included. */
  readonly hops: readonly Hop[];
  /** Its source is the machine or the database, not a request. */
  readonly local?: true;
  readonly specifier_hash: string;
}

export class TaintChains {
  readonly #byId = new Map<string, RecordedChain>();
  readonly #bySinkPath = new Map<string, RecordedChain[]>();

  get nextId(): string {
    return `T-${this.#byId.size + 1}`;
  }

  add(chain: RecordedChain): void {
    this.#byId.set(chain.id, chain);
    const inFile = this.#bySinkPath.get(chain.sink.path) ?? [];
    inFile.push(chain);
    this.#bySinkPath.set(chain.sink.path, inFile);
  }

  get(id: string): RecordedChain | undefined {
    return this.#byId.get(id);
  }

  /** The recorded chain with the same weakness and ends, if there is one. */
  sameAs(chain: Pick<RecordedChain, "weakness" | "source" | "sink">, specifierHash: string): RecordedChain | undefined {
    return this.#bySinkPath
      .get(chain.sink.path)
      ?.find(
        ({ specifier_hash, weakness, source, sink }) =>
          specifier_hash === specifierHash &&
          weakness === chain.weakness &&
          sink.start_line === chain.sink.start_line &&
          source.start_line === chain.source.start_line &&
          source.path === chain.source.path,
      );
  }

  /** The chains traced under one threat model. */
  under(specifierHash: string): RecordedChain[] {
    return [...this.#byId.values()].filter((chain) => chain.specifier_hash === specifierHash);
  }

  /** The chains whose sink lies in the finding's lines, for a weakness that it claims; for any, if it claims none. */
  endingAt({ location, cwes }: Pick<Finding, "location" | "cwes">, specifierHash: string): RecordedChain[] {
    if (!location) return [];
    return (this.#bySinkPath.get(location.path) ?? []).filter(
      (chain) =>
        chain.specifier_hash === specifierHash &&
        overlaps(chain.sink, location) &&
        (cwes.length === 0 || cwes.some((cwe) => chain.cwes.includes(cwe))),
    );
  }
}
