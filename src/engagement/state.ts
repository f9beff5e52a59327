import type { Finding } from "./finding.js";
import { Hunts } from "./hunts.js";
import type { AttackChain, Hypothesis, KnowledgeTriple } from "./knowledge.js";
import type { Admission, PinnedPolicies } from "./policy-history.js";
import type { Principal } from "./principals.js";
import { Runs } from "./runs.js";
import { Scans } from "./scans.js";
import { TaintChains } from "./taint-chains.js";
import { Tokens } from "./tokens.js";

/** Where the audited tree lies: relative to the workspace, and absolutely if neither holds the other. */
export interface SourceRoot {
  readonly relative: string;
  readonly absolute?: string | undefined;
}

/** The end of an earlier engagement that this one continues. */
export interface Predecessor {
  readonly engagement: string;
  readonly key: string;
  readonly checkpoint: string;
}

/** The paths that a manifest could not pin: how many, and the first of them. */
export interface Omitted {
  readonly count: number;
  readonly paths: readonly { readonly path: string; readonly reason: string }[];
}

/** A signed threat model, by its hashes. */
export interface Pin {
  readonly specifier_hash: string;
  /** The SHA-256 of the manifest. */
  readonly tree: string;
  readonly files: number;
  readonly commit?: string | undefined;
  readonly omitted?: Omitted | undefined;
}

/** What entry 0 sets up. */
export interface Opening {
  readonly engagement: string;
  readonly principals: readonly Principal[];
  readonly source: SourceRoot;
  readonly predecessor?: Predecessor | undefined;
  /** The invariants that the operator let the first policies break. */
  readonly break_invariants?: readonly string[] | undefined;
}

/** The engagement as the allowed entries so far have left it. Only an action's `apply` changes it. */
export class State {
  readonly name: string;
  readonly predecessor: Predecessor | undefined;
  source: SourceRoot;

  /** How many entries were folded, how many of them are denials, and the time and `rules` of the last. */
  size = 0;
  denials = 0;
  time = "";
  rules = 1;

  /** Every threat model that was pinned, the one in force last. */
  readonly pins: (Pin & { readonly seq: number })[] = [];
  specifierHash = "";
  tree = "";
  pinnedAt = 0;

  /** The hash of the policy bundle in force, and of every one that ever was. */
  policies = "";
  readonly bundles = new Set<string>();
  /** Each time that a bundle was pinned, with the invariants that it breaks. */
  readonly policyHistory: PinnedPolicies[] = [];

  readonly principals: Map<string, Principal>;
  readonly tokens = new Tokens();
  readonly scans = new Scans();
  readonly runs = new Runs();
  readonly hunts = new Hunts();
  readonly findings = new Map<string, Finding>();
  readonly hypotheses = new Map<string, Hypothesis>();
  readonly taintChains = new TaintChains();
  readonly attackChains: AttackChain[] = [];
  readonly triples: KnowledgeTriple[] = [];

  /** The hash of every evidence file that an entry names, and the `seq` at which some were withdrawn. */
  readonly evidence = new Set<string>();
  readonly withdrawn = new Map<string, number>();
  /** The entry that answered each idempotency key. */
  readonly answered = new Map<string, { readonly seq: number; readonly request: string }>();
  closedAt: number | null = null;

  constructor(opening: Opening, observed: Pin & Partial<Admission>, policies: string) {
    this.name = opening.engagement;
    this.predecessor = opening.predecessor;
    this.source = opening.source;
    this.principals = new Map(opening.principals.map((principal) => [principal.name, principal]));
    this.pinPolicies({ seq: 0, policies, broken_invariants: observed.broken_invariants ?? [] });
    this.pin(observed, 0);
  }

  get nextFindingId(): string {
    return `F-${this.findings.size + 1}`;
  }

  /** The time to judge by when only looking: now, but never before the last entry. */
  timeAt(now: Date): string {
    return now.getTime() < Date.parse(this.time) ? this.time : now.toISOString();
  }

  pinPolicies(pinned: PinnedPolicies): void {
    this.policies = pinned.policies;
    this.bundles.add(pinned.policies);
    this.policyHistory.push(pinned);
  }

  pin({ specifier_hash, tree, files, commit, omitted }: Pin, seq: number): void {
    this.pins.push({ specifier_hash, tree, files, commit, omitted, seq });
    this.specifierHash = specifier_hash;
    this.tree = tree;
    this.pinnedAt = seq;
  }
}
