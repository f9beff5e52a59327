// Everything that is on record about one finding.
import type { Proof } from "../../analysis/results.js";
import { type Waiting, waitingOf } from "../../engagement/attention.js";
import type { Evidence, Finding, Note } from "../../engagement/finding.js";
import type { Advocacy, Fix, Review, Stamp, Verification } from "../../engagement/judgements.js";
import { type Mark, marksOf } from "../../engagement/marks.js";
import type { ScannerResult } from "../../engagement/scanner-result.js";
import { standingOf } from "../../engagement/standing.js";
import type { State } from "../../engagement/state.js";
import type { RecordedChain } from "../../engagement/taint-chains.js";
import type { GateEntry } from "../action.js";
import { explain } from "../answer.js";
import { GateError } from "../errors.js";
import type { Surroundings } from "../observing/world.js";
import { noSuchFinding } from "../steps/finding-facts.js";
import { type FindingSummary, type Moment, summarize, withheldBy } from "./listing.js";
import { type Excerpt, ShownSource } from "./shown-source.js";

/** One decision about a finding. */
export interface HistoryEvent extends Stamp {
  readonly action: string;
  readonly decision: "allow" | "deny";
  readonly reasons: readonly string[];
  readonly message: string;
}

export interface FindingDetail extends FindingSummary {
  readonly description: string | null;
  readonly origin: Finding["origin"];
  /** What the scanner last said of it. Null for an agent's finding. */
  readonly scanner: Omit<ScannerResult, "identity"> | null;
  readonly marks: readonly Mark[];
  /** Why a person should look at it, if one should. */
  readonly waiting: Waiting | null;
  readonly in_scope: boolean;
  readonly withheld_by: readonly string[];
  /** The pinned lines with a few around them, redacted. Null if they cannot be read, or are a secret. */
  readonly code: Excerpt | null;
  readonly evidence: readonly Evidence[];
  readonly taint_chains: readonly RecordedChain[];
  readonly advocacy: Advocacy | null;
  readonly proof: Proof | null;
  readonly reviews: readonly Review[];
  readonly verification: Verification | null;
  readonly fix: Fix | null;
  readonly history: readonly HistoryEvent[];
}

/** The finding that a reader asks for. */
export function storedFinding(state: State, id: string): Finding {
  const finding = state.findings.get(id);
  if (!finding) throw new GateError("input", "unknown-finding", noSuchFinding(state, id));
  return finding;
}

export async function detailOf(gate: Surroundings, moment: Moment, id: string): Promise<FindingDetail> {
  const { state, time } = moment;
  const finding = storedFinding(state, id);
  const { advocacy, taintChains } = standingOf(state, finding, time);
  const rules = withheldBy(moment, finding);
  return structuredClone({
    ...summarize(state, finding, time, rules.length > 0),
    description: finding.description ?? null,
    origin: finding.origin,
    scanner: finding.scanner && withoutIdentity(finding.scanner.result),
    marks: marksOf(finding),
    waiting: waitingOf(state, finding, time),
    in_scope: finding.inScope,
    withheld_by: rules,
    evidence: finding.evidence,
    taint_chains: taintChains,
    advocacy,
    reviews: finding.reviews,
    verification: finding.verification,
    fix: finding.fix,
    code: await new ShownSource(state).codeOf(finding, (await gate.pinned()).tree),
    proof: await proofOf(gate, advocacy),
    history: await Promise.all(finding.history.map((seq) => eventAt(gate, seq, finding.notes))),
  });
}

function withoutIdentity({ identity: _, ...result }: ScannerResult): FindingDetail["scanner"] {
  return result;
}

/** Where an entry left `notes` on a finding, they say what it meant for that finding. */
export async function eventAt(gate: Surroundings, seq: number, notes: readonly Note[] = []): Promise<HistoryEvent> {
  const entry = (await gate.entry(seq)) as GateEntry;
  const { time, principal, via, action, decision, reasons } = entry;
  const noted = notes.filter((note) => note.seq === seq).map(({ text }) => text);
  const message = (noted.length > 0 ? noted : explain(entry, gate.state, await gate.policies(entry.policies))).join(
    " ",
  );
  return { seq, time, principal, via, action, decision, reasons, message };
}

export async function proofOf(gate: Surroundings, advocacy: Advocacy | null): Promise<Proof | null> {
  if (!advocacy?.proof || gate.state.withdrawn.has(advocacy.proof)) return null;
  return JSON.parse(new TextDecoder().decode(await gate.evidence(advocacy.proof)));
}
