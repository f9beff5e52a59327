import type { CodeMap, TaintChain } from "../analysis/results.js";
import { WEAKNESSES } from "../analysis/weakness.js";
import { type Finding, formatLocation, type Location } from "../engagement/finding.js";
import type { State } from "../engagement/state.js";
import type { Actor, InputOf } from "../gate/actor.js";
import type { Answer } from "../gate/answer.js";
import type { Gate } from "../gate/gate.js";
import { duplicateGroups, othersIn } from "../gate/views/duplicates.js";
import { type StageOptions, unlessAborted } from "./stage.js";

export interface TracedChain {
  readonly status: "stored" | "known" | "denied";
  readonly weakness: string;
  readonly source: Location;
  readonly sink: Location;
  readonly chain?: string;
  readonly finding?: string;
  /** Other findings with the same lines and weakness, such as a scanner's. Each keeps its own record. */
  readonly duplicates?: readonly string[];
  /** Why it was denied. */
  readonly message?: string;
}

export interface TraceSummary extends Pick<CodeMap, "languages" | "unparsed" | "exhausted"> {
  readonly chains: number;
  /** The next three add up to `chains`. `known` chains had their finding already. */
  readonly stored: number;
  readonly known: number;
  readonly denied: number;
  readonly results: readonly TracedChain[];
}

/** Records each taint chain in the pinned tree, and stores a finding that cites it. Running it again adds nothing. */
export async function traceTree(gate: Gate, options: StageOptions = {}): Promise<TraceSummary> {
  const { caller = { principal: "taint_tracer", via: "claimed" }, signal, onProgress } = options;
  const { specifierHash } = await gate.current();
  const { analyst } = await gate.casebook.pinned(specifierHash);
  onProgress?.("Tracing…");
  const chains = await unlessAborted(analyst.trace(), signal);
  const { languages, unparsed, exhausted } = await analyst.map();

  onProgress?.(`Recording ${chains.length} chains…`);
  const state = await gate.current();
  const earlier = tracedFindings(state, caller.principal);
  const tracer = gate.actor(caller, signal);
  const submitted = await Promise.all(
    chains.map((chain) =>
      submitChain(tracer, chain, specifierHash, {
        chain: state.taintChains.sameAs(chain, specifierHash)?.id,
        finding: earlier.get(likeness(findingFor(chain)))?.shift(),
      }),
    ),
  );
  const groups = duplicateGroups((await gate.current()).findings.values());
  const groupOf = new Map(groups.flatMap((group) => group.map(({ id }) => [id, group] as const)));
  const results = submitted.map((result): TracedChain => {
    const group = groupOf.get(result.finding ?? "");
    return group && group.length > 1 ? { ...result, duplicates: othersIn(group, result.finding) } : result;
  });

  const count = (status: TracedChain["status"]): number => results.filter((each) => each.status === status).length;
  const counts = { stored: count("stored"), known: count("known"), denied: count("denied") };
  return { chains: chains.length, ...counts, results, languages, unparsed, exhausted };
}

async function submitChain(
  tracer: Actor,
  traced: TaintChain,
  specifierHash: string,
  known: { readonly chain: string | undefined; readonly finding: string | undefined },
): Promise<TracedChain> {
  const ends = { weakness: traced.weakness, source: placeOf(traced.source), sink: placeOf(traced.sink) };
  const denial = ({ message }: Answer): TracedChain => ({ status: "denied", ...ends, message });

  let { chain } = known;
  if (chain === undefined) {
    const recorded = await tracer.recordTaintChain(ends);
    if (recorded.decision === "deny") return denial(recorded);
    chain = recorded.resource;
  }
  if (known.finding !== undefined) return { status: "known", ...ends, chain, finding: known.finding };

  const citations = [{ type: "taint_chain", id: chain } as const];
  const stored = await tracer.storeFinding({ ...findingFor(traced), citations, specifier_hash: specifierHash });
  return stored.decision === "deny" ? denial(stored) : { status: "stored", ...ends, chain, finding: stored.resource };
}

function placeOf({ path, start_line, end_line }: Location): Location {
  return { path, start_line, end_line };
}

const FROM_OUTSIDE = "Untrusted input reaches a dangerous call.";
const FROM_MACHINE = "Local data reaches a dangerous call. That matters if an attacker can set it, or once stored it.";

function findingFor({ weakness, source, sink, local }: TaintChain) {
  const { title, cwe } = WEAKNESSES[weakness];
  const severity = local ? "low" : WEAKNESSES[weakness].severity;
  const description = `${local ? FROM_MACHINE : FROM_OUTSIDE}\nSource: ${formatLocation(source)}, ${source.note}\nSink: ${formatLocation(sink)}, ${sink.note}`;
  return { title, severity, cwes: [cwe], location: placeOf(sink), description } satisfies InputOf<"store_finding">;
}

/** Goes by where a finding is now, so that one which moved with the code is still known. */
function likeness({
  title,
  severity,
  cwes,
  location,
}: Pick<Finding, "title" | "severity" | "cwes" | "location">): string {
  return JSON.stringify([title, severity, cwes, location?.path, location?.start_line]);
}

/** The ids of the findings that a tracer stored for its chains, by their likeness. Another agent's is no stand-in. */
function tracedFindings(state: State, tracer: string): Map<string, string[]> {
  const ids = new Map<string, string[]>();
  for (const finding of state.findings.values()) {
    if (finding.lost || !finding.evidence.some(({ type }) => type === "taint_chain")) continue;
    const { principal } = finding.stored;
    if (principal !== tracer && !state.principals.get(principal)?.roles.includes("taint_tracer")) continue;
    const key = likeness(finding);
    ids.set(key, [...(ids.get(key) ?? []), finding.id]);
  }
  return ids;
}
