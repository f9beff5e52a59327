import type { Actor } from "./gate/actor.js";
import type { Gate } from "./gate/gate.js";
import { detailOf, type FindingDetail } from "./gate/views/detail.js";
import { type FindingFilter, type FindingSummary, listFindings } from "./gate/views/listing.js";
import type { Entry } from "./journal/entry.js";
import type { AssessOptions, AssessSummary } from "./pipeline/assess/assess.js";
import type { Diff, Point } from "./pipeline/diff.js";
import type { ImportSummary, ScanInput } from "./pipeline/import.js";
import type { Status } from "./pipeline/status.js";
import type { TraceSummary } from "./pipeline/trace.js";
import type { TriageSummary } from "./pipeline/triage.js";
import type { Report } from "./report/report.js";

/** An open engagement. Other processes may have it open too: every call catches up with them first. */
export class Engagement {
  readonly #gate: Gate;
  readonly #actors = new Map<string, Actor>();

  constructor(gate: Gate) {
    this.#gate = gate;
  }

  get name(): string {
    return this.#gate.casebook.state.name;
  }

  /** Acts as a principal. Whoever holds the private key is trusted, so this is a claim, and is journaled as one. */
  as(principal: string): Actor {
    const actor = this.#actors.get(principal) ?? this.#gate.actor({ principal, via: "claimed" });
    this.#actors.set(principal, actor);
    return actor;
  }

  async list(filter?: FindingFilter): Promise<{ total: number; findings: FindingSummary[] }> {
    const findings = structuredClone(listFindings(await this.#gate.moment(), filter));
    return { total: findings.length, findings };
  }

  async show(finding: string): Promise<FindingDetail> {
    return detailOf(this.#gate.casebook, await this.#gate.moment(), finding);
  }

  async status(): Promise<Status> {
    return (await import("./pipeline/status.js")).statusOf(await this.#gate.moment());
  }

  /** What happened to the findings between two points. By default, from just before the latest repin until now. */
  async diff(from?: Point, to?: Point): Promise<Diff> {
    return (await import("./pipeline/diff.js")).diffOf(this.#gate, from, to);
  }

  /** Puts SARIF logs through the gate, by default as the agent `static_hunter`. Other callers are not held up. */
  async importScans(scans: readonly ScanInput[], options: { readonly as?: string } = {}): Promise<ImportSummary> {
    const importer = this.#gate.actor({ principal: options.as ?? "static_hunter", via: "claimed" });
    return (await import("./pipeline/import.js")).importScans(importer, scans);
  }

  /** As the agent `taint_tracer`, records each taint chain and stores a finding for it. */
  async trace(): Promise<TraceSummary> {
    return (await import("./pipeline/trace.js")).traceTree(this.#gate);
  }

  /** As the agent `devils_advocate`, rebuts each finding for which the gate can prove a witness. */
  async triage(): Promise<TriageSummary> {
    return (await import("./pipeline/triage.js")).triageFindings(this.#gate);
  }

  /** As the agent `verifier`, has a verifier explain each finding, and emits the verdicts that the record gives. */
  async assess(options: Omit<AssessOptions, "caller"> = {}): Promise<AssessSummary> {
    return (await import("./pipeline/assess/assess.js")).assess(this.#gate, { ...options, caller: undefined });
  }

  /** Signs the handoff as the agent `reporter`, and writes it with its reports into the folder `out`. */
  async report(options: { readonly out: string }): Promise<Report> {
    return (await import("./report/report.js")).writeReport(this.#gate, { out: options.out });
  }

  /** The journal's entries, from `from` on. */
  async *log(from = 0): AsyncGenerator<Entry> {
    await this.#gate.current();
    yield* this.#gate.casebook.journal.entries(from);
  }

  /** Waits for the requests that are under way, and lets go of the journal. It does not end the engagement. */
  close(): Promise<void> {
    return this.#gate.close();
  }
}
