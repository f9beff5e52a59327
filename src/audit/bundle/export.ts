import type { Finding } from "../../engagement/finding.js";
import type { Body, FixProofRun, ReproducerRun } from "../../engagement/runs.js";
import { standingOf } from "../../engagement/standing.js";
import type { State } from "../../engagement/state.js";
import { FindgateError } from "../../errors.js";
import type { Gate } from "../../gate/gate.js";
import { storedFinding } from "../../gate/views/detail.js";
import { signEnvelope } from "../../journal/dsse.js";
import type { Manifest } from "../../source/manifest.js";
import { BUNDLE_FORMAT, type Bundle, digestOf, SIGNED_TYPE, signedBytes } from "./format.js";
import { verifyBundle } from "./verify.js";

export interface Exported {
  readonly text: string;
  readonly verdict: string;
  /** The patch and the scripts, which the bundle names and does not hold. */
  readonly bodies: readonly Body[];
}

/** The signed chain of a finding that was reproduced on the pinned tree, up to its fix if it has one. */
export async function exportBundle(gate: Gate, id: string, summary?: string): Promise<Exported> {
  const { state, time } = await gate.moment();
  const finding = storedFinding(state, id);
  const { verdict } = standingOf(state, finding, time);
  const run = verdict === "fixed" ? state.runs.get(finding.fix?.run) : undefined;
  const proof = run?.kind === "fix_proof" ? run : undefined;
  const reproducers = state.runs
    .of(id)
    .reproducersOn(state.tree)
    .filter((each) => !proof || proof.witness?.reproducers.some(({ run }) => run === each.id));
  if (reproducers.length === 0 || verdict === "false_positive") {
    const why =
      reproducers.length === 0 ? "was not reproduced on the pinned tree. Run `findgate poc` first" : "was dismissed";
    throw new FindgateError("input", "nothing-to-bundle", `There is no chain to export: ${id} ${why}.`);
  }

  const { manifest: pinned } = (await gate.casebook.pinned(state.specifierHash)).model;
  const bodies = [...reproducers.map(({ script }) => script), ...(proof ? [proof.patch, proof.test] : [])];
  const manifest = {
    source: pinned.files,
    folder_links: (pinned.omitted ?? []).flatMap(({ path, link }) => (link === undefined ? [] : { path, link })),
    bodies: [...new Set(bodies.map(({ sha256 }) => sha256))],
  };
  const stages = joined(manifest, [
    ...reproductionStages(state, finding, time, pinned, reproducers),
    ...(proof ? fixStages(proof) : []),
    { stage: "verdict", verdict },
  ]);
  // What is written is read back below by the very code that a recipient runs.
  const bundle = { format: BUNDLE_FORMAT, summary, stages, manifest } as Bundle;
  const signature = signEnvelope(gate.casebook.signer, SIGNED_TYPE, signedBytes(bundle)).signatures[0]?.sig;
  const text = `${JSON.stringify({ ...bundle, signature }, null, 2)}\n`;
  const verification = await verifyBundle(text, "The result");
  if (verification.ok) return { text, verdict, bodies };
  const problems = verification.errors.map(({ code, message }) => `${code}: ${message}`);
  throw new FindgateError("integrity", "bundle-refused", `Nothing was exported.\n${problems.join("\n")}`);
}

function joined(manifest: object, stages: readonly Record<string, unknown>[]): object[] {
  const parts = [manifest];
  for (const { stage, ...contents } of stages) parts.push({ stage, follows: digestOf(parts.at(-1)), ...contents });
  return parts.slice(1);
}

function reproductionStages(
  state: State,
  finding: Finding,
  time: string,
  pinned: Manifest,
  runs: readonly ReproducerRun[],
) {
  const { id, cwes, location } = finding;
  const { severity, taintChains } = standingOf(state, finding, time);
  const file = pinned.files.find(({ path }) => path === location?.path)?.sha256;
  return [
    { stage: "target", engagement: state.name, specifier_hash: state.specifierHash },
    { stage: "finding", id, severity, cwes, location, file },
    {
      stage: "trace",
      executed: runs.map(({ id, execution }) => ({ run: id, file, line: execution?.line })),
      taint_chains: taintChains.map(({ hops }) => hops.map(({ path, start_line }) => ({ path, start_line }))),
    },
    {
      stage: "exploitability",
      reproducers: runs.map(({ id, principal, seq, script: { name, sha256 }, execution }) => ({
        run: id,
        principal,
        seq,
        script: { name, sha256 },
        execution,
      })),
    },
  ];
}

function fixStages({ id, principal, seq, patch, test, witness }: FixProofRun) {
  const { files, cases = [], ...runs } = witness ?? {};
  return [
    { stage: "patch", run: id, principal, seq, sha256: patch.sha256, files },
    { stage: "test", patch: patch.sha256, script: { name: test.name, sha256: test.sha256 } },
    {
      stage: "witness",
      patch: patch.sha256,
      script: test.sha256,
      ...runs,
      cases: cases.map(({ id, regression, result }) => ({ id, regression, result })),
    },
  ];
}
