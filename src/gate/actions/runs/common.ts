// What the actions that run something share.
import * as z from "zod";
import type { Location } from "../../../engagement/finding.js";
import { stampOf } from "../../../engagement/judgements.js";
import { casesOf, type Execution, type Run, type RunHeader } from "../../../engagement/runs.js";
import type { State } from "../../../engagement/state.js";
import { sha256Hex } from "../../../journal/hash.js";
import type { Capture } from "../../../sandbox/runner.js";
import type { Script } from "../../../sandbox/script.js";
import type { Facts, GateEntry } from "../../action.js";
import { timeoutSeconds } from "../../evidence/inputs.js";
import { findingId, sha256 } from "../../fields.js";
import type { World } from "../../observing/world.js";
import { findingNamed } from "../../steps/finding-facts.js";

type AboutFinding = {
  readonly finding: string;
};

const OUTPUT_TAIL = 4_000;

/** Running is permitted on who asks and about what. What it showed is for the claim that follows. */
export function runFacts(state: State, { input }: { input: AboutFinding }): Facts {
  return { finding: findingNamed(state, input.finding) };
}

/** The part of the record that decides what a candidate is run against. */
export function examOf(state: State, { finding }: AboutFinding): string {
  const { reproducers, regressionCases } = state.runs.of(finding);
  return [...reproducers.keys(), ...regressionCases.keys()].join();
}

/** The lines that a script has to execute. Where a repin lost track of the code, they would be other code's. */
export function locationOf(state: State, { finding }: AboutFinding): Location | null {
  const { location, lost } = findingNamed(state, finding);
  return lost ? null : location;
}

/** An entry names a script or patch by its hash, and counts cases. The texts are evidence. */
export const recordedScript = z.strictObject({ name: z.string(), sha256 });
export const recordedRun = z.strictObject({ finding: findingId, timeout_seconds: timeoutSeconds });
export const recordedCandidate = recordedRun.extend({ patch: sha256, cases: z.int().min(0) });

export function recordScript({ name, text }: Script): z.output<typeof recordedScript> {
  return { name, sha256: sha256Hex(text) };
}

export function headerOf(state: State, entry: GateEntry<AboutFinding>): RunHeader {
  const { tree, specifierHash } = state;
  return {
    id: state.runs.nextId,
    finding: entry.input.finding,
    tree,
    specifier_hash: specifierHash,
    ...stampOf(entry),
  };
}

/** Records a run of a candidate. A patch that was called a fix is none once it is seen to change behaviour. */
export function addCandidateRun(state: State, run: Exclude<Run, { kind: "reproducer" }>): void {
  state.runs.add(run);
  const finding = findingNamed(state, run.finding);
  const proof = state.runs.get(finding.fix?.run);
  const isProvedPatch = proof?.kind === "fix_proof" && proof.patch.sha256 === run.patch.sha256;
  if (isProvedPatch && casesOf(run).some(({ result }) => result === "mismatch")) finding.fix = null;
}

/** The id of the run that an allowed entry recorded. */
export function runIdOf(state: State, entry: GateEntry<AboutFinding>): string {
  return state.runs.of(entry.input.finding).all.find(({ seq }) => seq === entry.seq)?.id ?? "";
}

/** The end of what a process printed, redacted, so that its author can see what went wrong. */
export async function outputOf(
  { gate }: World,
  execution: Execution | null | undefined,
): Promise<{ stdout: string; stderr: string } | null> {
  if (!execution || gate.state.withdrawn.has(execution.capture)) return null;
  const { stdout, stderr }: Capture = JSON.parse(new TextDecoder().decode(await gate.evidence(execution.capture)));
  return { stdout: stdout.slice(-OUTPUT_TAIL).toWellFormed(), stderr: stderr.slice(-OUTPUT_TAIL).toWellFormed() };
}
