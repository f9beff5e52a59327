import { lastLineOf } from "../../engagement/finding.js";
import type { State } from "../../engagement/state.js";
import { sha256Hex } from "../../journal/hash.js";
import type { Caller } from "../action.js";
import type { Casebook } from "../casebook.js";
import { redactText, redactValues } from "../secrets/redact.js";
import { detailOf, type FindingDetail } from "../views/detail.js";
import type { Moment } from "../views/listing.js";
import type { Pinned } from "./pinned.js";
import { fileAt, type Quote } from "./quotes.js";

const MAX_QUOTED_CHARACTERS = 64_000;

/** The part of the casebook that an action may use: it cannot append. */
export type Surroundings = Pick<
  Casebook,
  "workspace" | "storeUrl" | "state" | "signer" | "pinned" | "policies" | "evidence" | "entry" | "removeEvidence"
>;

/** What one request may look at, and the evidence that it gathers on the way. */
export class World {
  readonly gate: Surroundings;
  readonly caller: Caller;
  readonly signal: AbortSignal | undefined;
  /** The threat model that this observation is made under. */
  readonly specifierHash: string;
  /** The lines of which the request quotes a part. A secret is often recognised only by the name beside it. */
  readonly quotedLines: string[] = [];
  readonly kept = new Map<string, Uint8Array>();

  constructor(gate: Surroundings, caller: Caller, signal: AbortSignal | undefined) {
    this.gate = gate;
    this.caller = caller;
    this.signal = signal;
    this.specifierHash = gate.state.specifierHash;
  }

  /** As last seen, so possibly behind the journal: name what an observation takes from it in the action's `basis`. */
  get state(): State {
    return this.gate.state;
  }

  pinned(): Promise<Pinned> {
    return this.gate.pinned(this.specifierHash);
  }

  /** Lets redaction see the lines around each quote among these citations or witnesses. */
  noteQuotes({ tree }: Pinned, cited: readonly (Quote | { readonly type: string })[]): void {
    for (const quoted of cited.filter((each) => "quote" in each)) {
      const file = fileAt(tree, quoted);
      const lines = "problem" in file ? "" : file.lines(quoted.start_line, lastLineOf(quoted));
      if (lines.length <= MAX_QUOTED_CHARACTERS && lines.trim() !== quoted.quote.trim()) this.quotedLines.push(lines);
    }
  }

  /** Here, because a finding's history needs the table of actions, which an action cannot import. */
  detail(moment: Moment, finding: string): Promise<FindingDetail> {
    return detailOf(this.gate, moment, finding);
  }

  /** Keeps a JSON value as evidence, redacted, and returns its hash. It is written with the request's entry. */
  async keep(value: unknown): Promise<string> {
    const [redacted] = await redactValues([value]);
    return this.keepRedacted(Buffer.from(`${JSON.stringify(redacted)}\n`));
  }

  async keepText(text: string): Promise<string> {
    return this.keepRedacted(Buffer.from(await redactText(text)));
  }

  /** Keeps bytes as they are: the caller has redacted them. */
  keepRedacted(bytes: Uint8Array): string {
    const hash = sha256Hex(bytes);
    this.kept.set(hash, bytes);
    return hash;
  }
}
