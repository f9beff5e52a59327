// Looks in the source again for what an allowed entry says that the gate saw there.
import type { TaintChain, WitnessType } from "../../analysis/results.js";
import { PROVER_VERSION } from "../../analysis/version.js";
import { isReason } from "../../analysis/witness.js";
import { type CodeSpan, type Finding, formatLocation, type Location, lastLineOf } from "../../engagement/finding.js";
import type { Placement, ScannerResult } from "../../engagement/scanner-result.js";
import type { State } from "../../engagement/state.js";
import type { GateEntry } from "../../gate/action.js";
import type { AdvocateObservation } from "../../gate/actions/advocate-finding.js";
import type { RepinObservation } from "../../gate/actions/source/pin-threat-model.js";
import type { Observed } from "../../gate/actions/store-finding.js";
import { type Citation, observeCitations } from "../../gate/observing/citations.js";
import type { Pinned } from "../../gate/observing/pinned.js";
import { fileAt, locateQuote, type Quote } from "../../gate/observing/quotes.js";
import { attemptProof, type CitedWitness } from "../../gate/observing/witnesses.js";
import type { ReadResult } from "../../gate/scans/read-results.js";
import { isInScope } from "../../gate/scans/scope.js";
import { REDACTED } from "../../gate/secrets/spans.js";
import { findingNamed } from "../../gate/steps/finding-facts.js";
import { AuditError, forged } from "../errors.js";
import { describeDifference, firstDifference } from "./difference.js";
import type { EvidenceCheck } from "./evidence.js";
import { ScanReader } from "./scans.js";

type Reason = Location & { readonly type: WitnessType };
type Citing = GateEntry<{ citations: readonly Citation[] }, Pick<Observed, "citations">>;
type Storing = Citing & GateEntry<Omit<ReadResult["claim"], "location"> & { location?: Location | null }, Observed>;
type Advocating = GateEntry<{ finding: string; witnesses: readonly CitedWitness[] }, AdvocateObservation>;
type Tracing = GateEntry<unknown, { chain: TaintChain | null; prover?: number }>;

/** An entry that says the analysis showed something, and the version that did. */
interface Claim {
  readonly entry: GateEntry;
  readonly prover: number | undefined;
}

/**
 * Only what was found is looked for again. That a quote was not found proves nothing later, since its file may have
 * been changed on disk at the time.
 */
export class SecondLook {
  readonly counts = { quotes: 0, scanner_results: 0, proofs: 0, taint_chains: 0 };
  /** Entries whose proof or chain another version of the analysis made, and this one does not. */
  readonly #outdated: { seq: number; prover: number }[] = [];
  readonly #scans: ScanReader;

  constructor(evidence: EvidenceCheck) {
    this.#scans = new ScanReader(evidence);
  }

  /** Whether this kind of observation can be made again. If so, throws unless it comes out the same. */
  async confirm(entry: GateEntry, state: State, pinned: Pinned): Promise<boolean> {
    switch (entry.action) {
      case "store_finding":
        this.#location(entry as Storing, pinned);
        this.#citations(entry as Citing, pinned);
        return this.#scannerResults(entry as Storing, state, pinned);
      case "track_hypothesis":
        this.#citations(entry as Citing, pinned);
        return true;
      case "advocate_finding":
        await this.#witnesses(entry as Advocating, state, pinned);
        return true;
      case "record_taint_chain":
        await this.#taintChain(entry as Tracing, pinned);
        return true;
      default:
        return false;
    }
  }

  /** The rebuttals that a repin carried over. `state` and `pinned` are those that it brought in. */
  async confirmCarried(entry: GateEntry, state: State, pinned: Pinned): Promise<void> {
    for (const reproof of (entry.observed as Partial<RepinObservation>).repinning?.reproofs ?? []) {
      if (!("proof" in reproof)) continue;
      const finding = state.findings.get(reproof.finding);
      if (finding?.advocacy?.proved_again !== entry.seq) continue;
      const proven = reproof.witnesses.filter(({ grade }) => grade === "proven");
      await this.#proof({ entry, prover: reproof.prover }, finding, proven, pinned);
    }
  }

  /** Doubt is no pass, but neither is it tampering: so this comes last, and has a code of its own. */
  settle(): void {
    const [first] = this.#outdated;
    if (!first) return;
    const entries = this.#outdated.map(({ seq }) => seq).slice(0, 20);
    throw new AuditError(
      "proof-outdated",
      `Everything else replays, but version ${PROVER_VERSION} of the analysis does not accept what version ${first.prover} proved in entry ${entries.join(", ")} (${this.#outdated.length} in all). That is no sign of tampering. Have a person review those findings, or replay with the findgate that wrote them.`,
      { seq: first.seq },
    );
  }

  #location(entry: Storing, pinned: Pinned): void {
    const { input, observed } = entry;
    if (observed.location_problem !== undefined) return;
    const claimed = input.location ?? null;
    const file = claimed && fileAt(pinned.tree, claimed);
    // Only a scanner's result may lie where the tree has no lines.
    const citesScan = input.citations.some(({ type }) => type === "analyzer");
    if (file && "problem" in file && !citesScan) throw differs(entry, `its location ${file.problem}`);
    const location = file && "path" in file ? { ...claimed, path: file.path } : claimed;
    expectSame(entry, "observed.location", observed.location, location);
    // Being in scope never works against a finding.
    if (!observed.in_scope) expectSame(entry, "observed.in_scope", false, isInScope(pinned, observed.location));
  }

  /** False if some result had to be believed. */
  async #scannerResults(entry: Storing, state: State, pinned: Pinned): Promise<boolean> {
    const { input, observed } = entry;
    let complete = true;
    for (const [index, cited] of input.citations.entries()) {
      const recorded = observed.citations[index];
      if (cited.type !== "analyzer" || !recorded || !("placement" in recorded)) continue;
      const scan = await this.#scans.read(cited.evidence, state, pinned);
      const result = scan?.find(cited.run, cited.result);
      if (scan && !result) throw differs(entry, `run ${cited.run} of the scan has no result ${cited.result}`);
      if (!result || dependsOnMachine(recorded.placement, result.scanner.placement)) {
        complete = false;
        continue;
      }
      const [seen] = observeCitations([cited], pinned, { location: input.location ?? null, results: [result] });
      expectSame(entry, `observed.citations[${index}]`, recorded, seen);
      if (observed.scanner) expectVerbatim(entry, observed.scanner, result);
      this.counts.scanner_results += 1;
    }
    return complete;
  }

  #citations(entry: Citing, pinned: Pinned): void {
    for (const [index, cited] of entry.input.citations.entries()) {
      const sighting = entry.observed.citations[index];
      if (cited.type === "code" && sighting && "bytes" in sighting) this.#quote(entry, cited, sighting, pinned);
    }
  }

  #quote(entry: GateEntry, cited: Quote, recorded: CodeSpan, { tree }: Pinned): void {
    const file = fileAt(tree, cited);
    if ("problem" in file) throw differs(entry, file.problem);
    // With its secret gone a quote cannot be looked up, so its byte range need only lie in the cited lines.
    const isRedacted = cited.quote.includes(REDACTED);
    const quote = isRedacted ? file.lines(cited.start_line, lastLineOf(cited)) : cited.quote;
    const seen = locateQuote(tree, { ...cited, quote });
    if ("problem" in seen) throw differs(entry, seen.problem);
    const { path, start_line, end_line, sha256, bytes } = recorded;
    const isInside = isRedacted && seen.bytes[0] <= bytes[0] && bytes[0] < bytes[1] && bytes[1] <= seen.bytes[1];
    expectSame(entry, "a quote", { path, start_line, end_line, sha256, bytes }, isInside ? { ...seen, bytes } : seen);
    this.counts.quotes += 1;
  }

  async #witnesses(entry: Advocating, state: State, pinned: Pinned): Promise<void> {
    const { input, observed } = entry;
    const proven = observed.witnesses.flatMap((graded, index) => {
      const cited = input.witnesses[index];
      if (!cited) throw differs(entry, "it grades a witness that nobody gave");
      if (graded.grade !== "unresolved") this.#quote(entry, cited, graded, pinned);
      return graded.grade === "proven" ? [{ ...graded, type: cited.type }] : [];
    });
    if (proven.length === 0) return;
    await this.#proof({ entry, prover: observed.prover }, findingNamed(state, input.finding), proven, pinned);
  }

  async #proof(claim: Claim, finding: Finding, witnesses: readonly Reason[], pinned: Pinned): Promise<void> {
    const { seq } = claim.entry;
    const outcome = await attemptProof(finding, pinned);
    if (!outcome.proven) {
      const { code, message } = outcome.obstacle;
      if (code !== "analysis-failed") return this.#refused(claim, `${finding.id} cannot be proved false: ${message}`);
      throw new AuditError(code, `Entry ${seq} could not be proved again. ${message}`, { seq });
    }
    const idle = witnesses.find((witness) => !isReason(outcome.proof, witness));
    if (idle) return this.#refused(claim, `${formatLocation(idle)} is not why ${finding.id} is false`);
    this.counts.proofs += 1;
  }

  async #taintChain(entry: Tracing, { analyst }: Pinned): Promise<void> {
    const { chain } = entry.observed;
    if (!chain) return;
    const routeOf = ({ weakness, source, sink, hops }: TaintChain): string =>
      [weakness, ...[source, ...hops, sink].map(formatLocation)].join("\n");
    const route = routeOf(chain);
    const traced = await analyst.trace();
    if (!traced.some((other) => other.sink.start_line === chain.sink.start_line && routeOf(other) === route)) {
      return this.#refused(
        { entry, prover: entry.observed.prover },
        `the tracer finds no such chain to ${formatLocation(chain.sink)}`,
      );
    }
    this.counts.taint_chains += 1;
  }

  #refused({ entry, prover = PROVER_VERSION }: Claim, why: string): void {
    if (prover === PROVER_VERSION) throw differs(entry, why);
    this.#outdated.push({ seq: entry.seq, prover });
  }
}

/**
 * Whether an honest gate could have placed a scanner's result otherwise: an absolute path maps by the checkout's
 * folder, and a result with no snippet is doubted by what was checked out or edited on disk at the time.
 */
function dependsOnMachine(recorded: Placement, seen: Placement): boolean {
  if (recorded === seen) return false;
  return seen === "outside" || (recorded !== "confirmed" && recorded !== "none");
}

/** A finding that passes for a scanner's must say what the scanner said: its weakness decides what can rebut it. */
function expectVerbatim(entry: Storing, recorded: ScannerResult, { claim, scanner }: ReadResult): void {
  const { input } = entry;
  for (const key of ["severity", "cwes"] as const) expectSame(entry, `input.${key}`, input[key], claim[key]);
  for (const key of ["tool", "rule"] as const)
    expectSame(entry, `observed.scanner.${key}`, recorded[key], scanner[key]);
  for (const key of ["title", "description"] as const) {
    if (!input[key]?.includes(REDACTED)) expectSame(entry, `input.${key}`, input[key], claim[key]);
  }
}

function expectSame(entry: GateEntry, name: string, recorded: unknown, seen: unknown): void {
  const difference = firstDifference(recorded, seen);
  if (difference) throw differs(entry, describeDifference(name, difference, "the source"));
}

function differs(entry: GateEntry, why: string): AuditError {
  return forged("observation-differs", entry, `records what is not in the source: ${why.replace(/\.$/, "")}`);
}
