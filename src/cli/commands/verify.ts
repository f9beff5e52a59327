import { statSync } from "node:fs";
import type { ReplayVerification } from "../../audit/replay/replay.js";
import type { ReplaySummary } from "../../audit/replay/replayer.js";
import { type ChainVerification, verifyChain } from "../../audit/verify-chain.js";
import { MAX_SEED_BYTES } from "../../audit/verify-seed.js";
import { FindgateError } from "../../errors.js";
import { readInputFile } from "../../files.js";
import { readVerifierFile } from "../../journal/keys.js";
import { storeOf } from "../../stores.js";
import { plural } from "../../text.js";
import { Workspace } from "../../workspace.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";

interface Options {
  readonly key?: string;
  readonly seed?: string;
  readonly since?: string;
  readonly replay?: boolean;
  readonly source?: readonly string[];
}

export async function run(call: Call<Options>): Promise<ExitStatus> {
  const { options, out } = call;
  checkSources(options);
  const result = await verify(call);
  if (result.key_source === "workspace") {
    out.warn("The key came from the workspace, where it can be replaced with the journal. Give your own with --key.");
  }
  out.result(result, () => describe(result, options));
  return result.ok ? EXIT.done : EXIT.failed;
}

function checkSources({ replay, source = [] }: Options): void {
  if (source.length > 0 && !replay) throw new FindgateError("input", "usage", "--source needs --replay. Add it.");
  const wrong = source.find((folder) => !statSync(folder, { throwIfNoEntry: false })?.isDirectory());
  if (wrong !== undefined) throw new FindgateError("input", "usage", `${wrong} is no folder. Name the audited tree.`);
}

async function verify({ options, out }: Call<Options>): Promise<ChainVerification | ReplayVerification> {
  const workspace = new Workspace(options.workspace);
  const name = workspace.choose(options.engagement);
  const read = (file?: string) => (file === undefined ? undefined : readInputFile(file, MAX_SEED_BYTES));
  // A database has no folder beside which to find the key.
  const keyFile = options.key ?? (options.store ? workspace.publicKey(name) : undefined);
  const key = keyFile === undefined ? undefined : (await readVerifierFile(keyFile)).text;
  const given = { key, seed: await read(options.seed), since: await read(options.since) };
  const onProgress = (entries: number): void => out.progress(`Checked ${entries} entries…`);

  const store = await storeOf(workspace, name, options.store);
  try {
    const check = options.replay ? (await import("../../audit/replay/replay.js")).verifyReplay : verifyChain;
    const settings = { ...given, sources: options.source, onProgress };
    const result = await check(store, settings);
    return keyFile === options.key ? result : { ...result, key_source: "workspace" };
  } finally {
    await store.close();
  }
}

function* describe(result: ChainVerification | ReplayVerification, options: Options): Iterable<string> {
  if (!result.ok) {
    yield `FAILED (${result.error.code}): ${result.error.message}`;
    return;
  }
  yield `Verified ${plural(result.entries, "entry", "entries")}, signed by ${result.key}`;
  if (options.since !== undefined) yield `The journal extends ${options.since}.`;
  if (options.seed !== undefined) {
    yield `The seed is signed, and ${options.replay ? "is exactly what the journal yields" : "the journal extends it"}.`;
  }
  if ("replay" in result) yield* describeReplay(result.replay);
}

function* describeReplay({ checked, from_record: believed, withdrawn, predecessor }: ReplaySummary): Iterable<string> {
  yield `Checked again: ${listOf([
    [checked.decisions, "decision"],
    [checked.evidence, "evidence file"],
    [checked.threat_models, "threat model"],
    [checked.quotes, "quote"],
    [checked.scanner_results, "scanner result"],
    [checked.proofs, "proof"],
    [checked.taint_chains, "taint chain"],
  ])}.`;
  yield `Taken from the record: ${listOf([
    [believed.invalid_requests, "malformed request"],
    [believed.recoveries, "recovered crash", "recovered crashes"],
    ...Object.entries(believed.observations).map(([action, count]): Count => [count, `${action} observation`]),
  ])}.`;
  if (believed.trees.length > 0) {
    yield `No source was given for ${plural(believed.trees.length, "pinned tree")}. --source checks quotes and proofs.`;
  }
  for (const { evidence, seq } of withdrawn) yield `Withdrawn by entry ${seq}: evidence ${evidence}`;
  if (predecessor) yield `It continues ${predecessor.engagement}, whose key was ${predecessor.key}`;
}

type Count = Parameters<typeof plural>;

function listOf(counts: readonly Count[]): string {
  return counts.flatMap((count) => (count[0] > 0 ? [plural(...count)] : [])).join(", ") || "nothing";
}
