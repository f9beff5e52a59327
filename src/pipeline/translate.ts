// From an entry of a diverged copy to the request that means the same in this one.
import type { CodeSpan, Finding } from "../engagement/finding.js";
import type { ResultRef } from "../engagement/scanner-result.js";
import type { State } from "../engagement/state.js";
import type { GateEntry } from "../gate/action.js";
import type { Gate } from "../gate/gate.js";
import { World } from "../gate/observing/world.js";
import { resultOf } from "../gate/scans/shelf.js";
import { REDACTED } from "../gate/secrets/redact.js";
import type { Store } from "../journal/store.js";
import { isRecord } from "../json.js";
import { cluesOf } from "../source/anchor.js";
import { decodeText } from "../text.js";

type Request = Record<string, unknown>;

interface OtherCopy {
  /** As it was just before the entry that is being translated. */
  readonly state: State;
  readonly store: Store;
  readonly common: number;
}

/** The rest administer the engagement, or rest on runs that the other copy's gate made. */
const REPEATABLE = new Set([
  "import_scan",
  "finish_import",
  "store_finding",
  "track_hypothesis",
  "record_taint_chain",
  "record_attack_chain",
  "write_knowledge_triple",
  "advocate_finding",
  "mark_poc_status",
  "emit_verdict",
  "review_finding",
]);

/** The request cannot be asked again; the message says why. */
class Untranslatable extends Error {}

export class Translator {
  readonly #gate: Gate;
  readonly #other: OtherCopy;
  /** Both copies went on numbering from the same point, so what the other made since has another id here. */
  readonly #ids = new Map<string, string>();
  readonly #ownReviews: ReadonlyMap<string, number>;

  constructor(gate: Gate, other: OtherCopy) {
    this.#gate = gate;
    this.#other = other;
    const findings = [...gate.casebook.state.findings.values()];
    this.#ownReviews = new Map(findings.map(({ id, reviews }) => [id, reviews.at(-1)?.seq ?? -1]));
  }

  learn(theirs: string, ours: string): void {
    if (!this.#isCommon(theirs) && !this.#ids.has(theirs)) this.#ids.set(theirs, ours);
  }

  isScannerResult({ action, observed }: GateEntry): boolean {
    return action === "store_finding" && isRecord(observed) && observed.scanner !== undefined;
  }

  /** The request, or a sentence that says why there is none. */
  async requestOf(entry: GateEntry): Promise<Request | string> {
    try {
      return await this.#translate(entry as GateEntry<Request, Request | null>);
    } catch (error) {
      if (error instanceof Untranslatable) return error.message;
      throw error;
    }
  }

  async #translate(entry: GateEntry<Request, Request | null>): Promise<Request> {
    const { action, input, observed } = entry;
    if (!REPEATABLE.has(action) || input.run !== undefined)
      throw new Untranslatable("Do it again here, if it is still wanted.");
    if (action === "import_scan" || action === "finish_import" || this.isScannerResult(entry)) {
      if (this.#other.state.tree !== this.#gate.casebook.state.tree) {
        throw new Untranslatable(
          "The scan was of another tree than the one pinned here. Scan this one and import that.",
        );
      }
    }
    if (action === "import_scan") return { ...input, sarif: await this.#scan(String(observed?.evidence)) };
    if (this.isScannerResult(entry)) return this.#scannerResult(entry);

    const request = { ...input };
    if (typeof input.finding === "string") request.finding = this.#ours(input.finding);
    if (Array.isArray(input.findings)) request.findings = input.findings.map((id) => this.#ours(id));
    for (const key of ["citations", "witnesses"]) {
      const [cited, seen] = [input[key], observed?.[key]];
      if (Array.isArray(cited)) {
        request[key] = await Promise.all(
          cited.map((each, index) => this.#cited(each, Array.isArray(seen) ? seen[index] : null)),
        );
      }
    }
    if (action === "review_finding") this.#checkReview(String(input.finding));
    return request;
  }

  async #scan(evidence: string): Promise<Uint8Array> {
    const bytes = await this.#other.store.getEvidence(evidence);
    if (!bytes) throw new Untranslatable(`The other copy no longer has the scan ${evidence}.`);
    return bytes;
  }

  /** Taken from the scan again, since the entry may be redacted further than the scan is. */
  async #scannerResult({ input, principal, via }: GateEntry<Request>): Promise<Request> {
    const citations = input.citations as [ResultRef];
    const found = await resultOf(citations[0], new World(this.#gate.casebook, { principal, via }, undefined));
    if ("problem" in found) throw new Untranslatable(`Here, ${found.problem}.`);
    return { ...found.claim, citations };
  }

  /** A redacted quote is read from the file again, by the hash and byte range that the entry has. */
  async #cited(cited: Request, seen: Partial<CodeSpan> | null): Promise<Request> {
    if (typeof cited.id === "string") return { ...cited, id: this.#ours(cited.id) };
    if (!String(cited.quote).includes(REDACTED) || !seen?.path || !seen.bytes) return cited;
    const file = (await this.#gate.casebook.pinned()).tree.read(seen.path);
    if ("problem" in file || file.sha256 !== seen.sha256) return cited;
    return { ...cited, quote: decodeText(file.bytes.subarray(...seen.bytes)).text };
  }

  /** The gate cannot check a person's judgement, so it is passed on only if it is of the same code and overrules none. */
  #checkReview(id: string): void {
    const theirs = this.#other.state.findings.get(id);
    const ours = this.#gate.casebook.state.findings.get(this.#ours(id));
    if (!theirs || !ours) return;
    if ((this.#ownReviews.get(ours.id) ?? -1) >= this.#other.common) {
      throw new Untranslatable(
        `${ours.id} was reviewed in both copies. This copy's review stands; decide which should.`,
      );
    }
    const sameTree = this.#other.state.tree === this.#gate.casebook.state.tree;
    if (!sameTree && (codeOf(ours) === undefined || codeOf(ours) !== codeOf(theirs))) {
      throw new Untranslatable(`The code at ${ours.id} may differ from what was reviewed there. Review it again.`);
    }
  }

  #ours(id: string): string {
    const ours = this.#isCommon(id) ? id : this.#ids.get(id);
    if (ours === undefined)
      throw new Untranslatable(`It names the other copy's ${id}, which could not be brought over.`);
    return ours;
  }

  #isCommon(id: string): boolean {
    const { findings, hypotheses, taintChains } = this.#other.state;
    const seq = findings.get(id)?.stored.seq ?? hypotheses.get(id)?.seq ?? taintChains.get(id)?.seq;
    return seq !== undefined && seq < this.#other.common;
  }
}

function codeOf({ anchor }: Finding): string | undefined {
  const clues = anchor === null ? undefined : cluesOf(anchor);
  return clues && `${clues.text} ${clues.scope}`;
}
