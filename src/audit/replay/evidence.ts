import type { State } from "../../engagement/state.js";
import type { Entry } from "../../journal/entry.js";
import { JournalError } from "../../journal/errors.js";
import type { Store } from "../../journal/store.js";
import { AuditError } from "../errors.js";

export interface Withdrawal {
  readonly evidence: string;
  /** The entry that withdrew it. */
  readonly seq: number;
}

/** Checks each evidence file against its hash. One that is gone may turn out to have been withdrawn later. */
export class EvidenceCheck {
  readonly #store: Pick<Store, "getEvidence">;
  readonly #intact = new Set<string>();
  /** With the entry that first named each. */
  readonly #gone = new Map<string, number>();

  constructor(store: Pick<Store, "getEvidence">) {
    this.#store = store;
  }

  get checked(): number {
    return this.#intact.size;
  }

  /** Checks what an entry lists. */
  async check({ seq, evidence = [] }: Entry): Promise<void> {
    for (const hash of evidence) if (!this.#intact.has(hash) && !this.#gone.has(hash)) await this.find(hash, seq);
  }

  /** For evidence that replay can do without. */
  async find(hash: string, seq: number): Promise<Uint8Array | undefined> {
    try {
      const bytes = await this.#store.getEvidence(hash);
      if (bytes) this.#intact.add(hash);
      else if (!this.#gone.has(hash)) this.#gone.set(hash, seq);
      return bytes;
    } catch (cause) {
      if (!(cause instanceof JournalError) || cause.code !== "evidence-altered") throw cause;
      throw new AuditError(cause.code, `Entry ${seq}: ${cause.message}`, { seq, cause });
    }
  }

  async require(hash: string, seq: number): Promise<Uint8Array> {
    const bytes = await this.find(hash, seq);
    if (!bytes) throw missing(hash, seq);
    return bytes;
  }

  /** Once every entry is in `state`: throws for a file that is gone without having been withdrawn. */
  settle(state: State): Withdrawal[] {
    for (const [hash, seq] of this.#gone) if (!state.withdrawn.has(hash)) throw missing(hash, seq);
    return Array.from(state.withdrawn, ([evidence, seq]) => ({ evidence, seq }));
  }
}

function missing(hash: string, seq: number): AuditError {
  const message = `Entry ${seq} rests on the evidence ${hash}, which is gone and was not withdrawn. Restore it from a copy.`;
  return new AuditError("evidence-missing", message, { seq });
}
