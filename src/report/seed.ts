// The handoff: a pure function of the journal up to a checkpoint, with no clock and no look at the tree.
// Replay builds old seeds again, so a seed holds no sentence of findgate's own, and its shape changes only with `rules`.

import type { Stamp } from "../engagement/judgements.js";
import type { AttackChain, KnowledgeTriple } from "../engagement/knowledge.js";
import { type ScanImport, type ScanStatus, toolsOf } from "../engagement/scans.js";
import type { State } from "../engagement/state.js";
import { isSettled } from "../gate/steps/judge.js";
import type { Entry } from "../journal/entry.js";
import { SEED_PREDICATE_TYPE, STATEMENT_TYPE } from "../seed-format.js";
import { ReportError } from "./errors.js";
import { type Limit, limitsOf } from "./limits.js";
import { jsonPieces } from "./pieces.js";
import { isWithheld, type SeedFinding, seedFinding, stamp, type WithheldFinding } from "./seed-finding.js";

/** How the gate answered one `emit_to_seed`. Both an entry and an answer will do. */
export type Emission = Pick<Entry, "seq" | "resource" | "decision" | "reasons">;

export interface SeedScan extends Stamp {
  readonly name: string;
  readonly evidence: string;
  readonly tools: readonly string[];
  readonly status: ScanStatus;
  readonly results: number;
}

export interface SeedContents {
  readonly engagement: string;
  readonly specifier_hash: string;
  /** The version of the rules under which its commit was written. */
  readonly rules: number;
  readonly time: string;
  readonly tree: { readonly sha256: string; readonly files: number; readonly commit?: string | undefined };
  readonly policies: string;
  readonly scans: readonly SeedScan[];
  readonly findings: readonly SeedFinding[];
  readonly withheld: readonly WithheldFinding[];
  readonly attack_chains: readonly AttackChain[];
  readonly knowledge_triples: readonly KnowledgeTriple[];
  readonly limits: readonly Limit[];
}

/** `state` is as the commit of `emissions` left it. Throws unless they settle every finding. */
export function seedContents(state: State, emissions: readonly Emission[]): SeedContents {
  const byFinding = new Map(emissions.map((emission) => [emission.resource, emission]));
  const all = Array.from(state.findings.values(), (finding) => {
    const emission = byFinding.get(finding.id);
    if (!emission || !isSettled(emission)) {
      const message = `The commit of this handoff neither allows nor forbids emit_to_seed for ${finding.id}.`;
      throw new ReportError("integrity", "handoff-incomplete", message);
    }
    return seedFinding(state, finding, emission.decision === "deny" ? emission.reasons : undefined);
  });
  const findings = all.filter((finding) => !isWithheld(finding));
  const withheld = all.filter(isWithheld);
  const pin = state.pins.at(-1);
  return {
    engagement: state.name,
    specifier_hash: state.specifierHash,
    rules: state.rules,
    time: state.time,
    tree: { sha256: state.tree, files: pin?.files ?? 0, commit: pin?.commit },
    policies: state.policies,
    scans: state.scans.latest.map(scanOf),
    findings,
    withheld,
    attack_chains: state.attackChains.map(attackChainOf),
    knowledge_triples: state.triples.map(tripleOf),
    limits: limitsOf(state, findings, withheld),
  };
}

/** The payload of a seed: an in-toto Statement v1, as JSON. `checkpoint` is the note that signed the emissions' commit. */
export function seedPayload(contents: SeedContents, checkpoint: string): string {
  return [...seedPayloadPieces(contents, checkpoint)].join("");
}

/** The same, with each finding a piece of its own. */
export function seedPayloadPieces(contents: SeedContents, checkpoint: string): Iterable<string> {
  const { engagement, specifier_hash, ...rest } = contents;
  const statement = {
    _type: STATEMENT_TYPE,
    subject: [{ name: engagement, digest: { sha256: rest.tree.sha256 } }],
    predicateType: SEED_PREDICATE_TYPE,
    predicate: { engagement, specifier_hash, checkpoint, ...rest },
  };
  return jsonPieces(statement, 3);
}

function scanOf(scan: ScanImport): SeedScan {
  const { name, evidence, status, results } = scan;
  return { name, evidence, tools: toolsOf(scan), status, results, ...stamp(scan) };
}

function attackChainOf(chain: AttackChain): AttackChain {
  const { id, title, description, findings } = chain;
  return { id, title, description, findings, ...stamp(chain) };
}

function tripleOf(triple: KnowledgeTriple): KnowledgeTriple {
  const { id, subject, predicate, object, confidence, findings } = triple;
  return { id, subject, predicate, object, confidence, findings, ...stamp(triple) };
}
