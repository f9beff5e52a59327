// `findgate/client`: an engagement behind a server. It loads neither Cedar, zod nor a parser.
import { basename, join } from "node:path";
import { type Actor, createActor } from "../gate/actor.js";
import type { Answer } from "../gate/answer.js";
import type { FindingDetail } from "../gate/views/detail.js";
import type { FindingFilter, FindingSummary } from "../gate/views/listing.js";
import type { Entry } from "../journal/entry.js";
import type { AssessSummary } from "../pipeline/assess/assess.js";
import type { Diff, Point } from "../pipeline/diff.js";
import { type ImportSummary, importScans, type ScanInput } from "../pipeline/import.js";
import type { Status } from "../pipeline/status.js";
import type { TraceSummary } from "../pipeline/trace.js";
import type { TriageSummary } from "../pipeline/triage.js";
import { writeTogether } from "../report/folder.js";
import type { Report } from "../report/report.js";
import { decodeText } from "../text.js";
import { Connection, type ConnectOptions, identityOf } from "./connection.js";
import { ClientError } from "./errors.js";
import { follow } from "./follow.js";
import { Outbox } from "./outbox.js";
import { listAll, PAGE, resultOf } from "./reading.js";
import type { Identity, ReportFiles } from "./wire.js";

export { FindgateError } from "../errors.js";
export type {
  Actor,
  Answer,
  AssessSummary,
  ConnectOptions,
  Diff,
  Entry,
  FindingDetail,
  FindingFilter,
  FindingSummary,
  Identity,
  ImportSummary,
  RemoteEngagement,
  ScanInput,
  Status,
  TraceSummary,
  TriageSummary,
};

/** Opens the engagement that a token is for. A wrong URL or token fails at once; later calls are tried again. */
export async function connect(options: ConnectOptions): Promise<RemoteEngagement> {
  return new RemoteEngagement(new Connection(options), await identityOf(options));
}

/** It has the methods of a local `Engagement`. Here, reading goes through the gate too. */
class RemoteEngagement {
  readonly identity: Identity;
  readonly #connection: Connection;
  readonly #outbox: Outbox;
  readonly #actor: Actor;
  readonly #closing = new AbortController();

  constructor(connection: Connection, identity: Identity) {
    this.identity = identity;
    this.#connection = connection;
    this.#outbox = new Outbox(connection);
    this.#actor = createActor(identity.actions, async (request) => {
      if (!this.#closing.signal.aborted) return this.#outbox.submit(request);
      throw new ClientError("input", "closed", "close() was called on this engagement. Connect again.");
    });
  }

  get name(): string {
    return this.identity.engagement;
  }

  /** The token's principal. Naming it only checks that the token is the one you think it is. */
  as(principal = this.identity.principal): Actor {
    if (principal === this.identity.principal) return this.#actor;
    const message = `This token acts as ${this.identity.principal}, not as ${principal}. Each principal needs its own.`;
    throw new ClientError("input", "wrong-principal", message);
  }

  async list(filter: FindingFilter = {}): Promise<{ total: number; findings: FindingSummary[] }> {
    const findings = await listAll(this.#actor, filter);
    return { total: findings.length, findings };
  }

  async show(finding: string): Promise<FindingDetail> {
    return resultOf(await this.#actor.showFinding({ finding }));
  }

  status(): Promise<Status> {
    return this.#call("GET", "v1/status");
  }

  /** What happened to the findings between two points. By default, from just before the latest repin until now. */
  diff(from?: Point, to?: Point): Promise<Diff> {
    const points = Object.entries({ from, to }).filter(([, point]) => point !== undefined);
    const query = new URLSearchParams(points.map(([name, point]): [string, string] => [name, String(point)]));
    return this.#call("GET", `v1/diff?${query}`);
  }

  /** Puts SARIF logs through the gate. Each travels in one request, so the server's limit on a body applies. */
  async importScans(scans: readonly ScanInput[], options: { readonly as?: string } = {}): Promise<ImportSummary> {
    const asText = ({ sarif, ...scan }: ScanInput): ScanInput => ({
      ...scan,
      async sarif() {
        const log = typeof sarif === "function" ? await sarif() : sarif;
        if (typeof log === "string") return log;
        return log instanceof Uint8Array ? decodeText(log).text : JSON.stringify(log);
      },
    });
    return importScans(this.as(options.as), scans.map(asText));
  }

  /** Records each taint chain and stores a finding for it, which takes the role `taint_tracer`. */
  trace(): Promise<TraceSummary> {
    return this.#call("POST", "v1/trace");
  }

  /** Rebuts each finding for which the gate can prove a witness, which takes the role `devils_advocate`. */
  triage(): Promise<TriageSummary> {
    return this.#call("POST", "v1/triage");
  }

  /** Emits each finding's verdict, which takes the role `verifier`. The server's mechanical verifier explains them. */
  assess(): Promise<AssessSummary> {
    return this.#call("POST", "v1/assess");
  }

  /** Has the server sign the handoff, which takes the role `reporter`, and writes its files into the folder `out`. */
  async report({ out }: { readonly out: string }): Promise<Report> {
    const { files, ...report } = await this.#call<ReportFiles>("POST", "v1/report");
    const names = Object.keys(files).filter((name) => name === basename(name) && !name.startsWith("."));
    await writeTogether(out, names, async (write) => {
      for (const name of names) await write(name, [files[name] ?? ""]);
    });
    return { ...report, files: names.map((name) => join(out, name)) };
  }

  /** The journal's entries, from `from` up to the one that records this call. */
  async *log(from = 0): AsyncGenerator<Entry> {
    for (let next = from, end = Number.POSITIVE_INFINITY; next < end; next += PAGE) {
      const answer = await this.#actor.readJournal({ from: next, limit: Math.min(PAGE, end - next) });
      end = Math.min(end, answer.seq);
      yield* resultOf(answer).entries;
    }
  }

  /** Like `log`, but then waits for new entries, until the loop is left or `close` is called. */
  follow(from = 0): AsyncGenerator<Entry> {
    return follow(this.#connection, from, this.#closing.signal);
  }

  /** The latest signed checkpoint. Keep it, and `verify --since` will catch a rewritten journal. */
  checkpoint(): Promise<string> {
    return this.#connection.text("v1/checkpoint");
  }

  /** One entry with its inclusion proof, for `verifyReceipt`. */
  receipt(seq: number): Promise<string> {
    return this.#connection.text(`v1/receipts/${encodeURIComponent(seq)}`);
  }

  /** Waits for the requests that are under way. It does not end the engagement. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#outbox.settled();
  }

  /** A route that is no action. It sees every request that was made before it. */
  async #call<Result>(method: string, path: string): Promise<Result> {
    await this.#outbox.settled();
    return this.#connection.json(path, { method });
  }
}
