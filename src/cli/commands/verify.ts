import { existsSync, statSync } from "node:fs";
import type { ReplayVerification } from "../../audit/replay/replay.js";
import type { ReplaySummary } from "../../audit/replay/replayer.js";
import { type ChainVerification, verifyChain } from "../../audit/verify-chain.js";
import { MAX_SEED_BYTES } from "../../audit/verify-seed.js";
import { readInputFile } from "../../files.js";
import { FileStore } from "../../journal/file-store.js";
import { keyNameOf, readVerifierFile } from "../../journal/keys.js";
import type { Verifier } from "../../journal/note.js";
import type { Store } from "../../journal/store.js";
import { storeOf } from "../../stores.js";
import { plural } from "../../text.js";
import { Workspace } from "../../workspace.js";
import { type Call, type GlobalOptions, wrongCall } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";

interface Options {
  readonly key?: string;
  readonly seed?: string;
  readonly since?: string;
  readonly replay?: boolean;
  readonly source?: readonly string[];
}

type VerifyCall = Call<Options, [string | undefined]>;
type Result = ChainVerification | ReplayVerification;

export async function run(call: VerifyCall): Promise<ExitStatus> {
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
  if (source.length > 0 && !replay) throw wrongCall("--source needs --replay. Add it.");
  const wrong = source.find((folder) => !existsSync(folder) || !statSync(folder).isDirectory());
  if (wrong !== undefined) throw wrongCall(`${wrong} is no folder. Name the audited tree.`);
}

async function verify({ args: [folder], options, out }: VerifyCall): Promise<Result> {
  const read = (file?: string) => (file === undefined ? undefined : readInputFile(file, MAX_SEED_BYTES));
  const given = options.key === undefined ? undefined : await readVerifierFile(options.key);
  const signed = { seed: await read(options.seed), since: await read(options.since) };
  const onProgress = (entries: number): void => out.progress(`Checked ${entries} entries…`);
  const { store, key } =
    folder === undefined ? await inWorkspace(options, given) : { store: new FileStore(folder), key: given };
  try {
    const check = options.replay ? (await import("../../audit/replay/replay.js")).verifyReplay : verifyChain;
    const settings = { ...signed, key: key?.text, sources: options.source, onProgress };
    const result = await check(store, settings);
    return key === given ? result : { ...result, key_source: "workspace" };
  } finally {
    await store.close();
  }
}

async function inWorkspace(
  options: GlobalOptions,
  given: Verifier | undefined,
): Promise<{ store: Store; key: Verifier | undefined }> {
  const workspace = new Workspace(options.workspace);
  // Where there is not just one engagement, a key says which is meant.
  const implied = workspace.engagements().length === 1 ? undefined : given?.name.replace(keyNameOf(""), "");
  const name = workspace.choose(options.engagement ?? implied);
  // A database has no folder beside which to find the key.
  const key = given ?? (options.store ? await readVerifierFile(workspace.publicKey(name)) : undefined);
  return { store: await storeOf(workspace, name, options.store), key };
}

function* describe(result: Result, options: Options): Iterable<string> {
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
