// The verify stage.
import type { Finding } from "../../engagement/finding.js";
import type { Attempt, Verdict } from "../../engagement/judgements.js";
import { messageOf } from "../../errors.js";
import type { Gate } from "../../gate/gate.js";
import { cut } from "../../gate/steps/parse.js";
import { duplicateGroups, type Group } from "../../gate/views/duplicates.js";
import { ShownSource } from "../../gate/views/shown-source.js";
import { type StageOptions, unlessAborted } from "../stage.js";
import { isAssessed, resultOf, subjectOf, type VerificationResult } from "./record.js";
import { assessmentSchema, bearingOn, mechanicalVerifier, type VerificationTask, type Verifier } from "./verifier.js";

export type AssessEvent =
  | {
      readonly event: "verification_evidence_created";
      readonly finding_id: string;
      readonly evidence: readonly string[];
      readonly seq: number;
    }
  | { readonly event: "finding_verified"; readonly finding_id: string; readonly status: Verdict; readonly seq: number }
  | { readonly event: "stage_cancelled"; readonly assessed: number; readonly remaining: number };

export interface AssessOptions extends StageOptions {
  readonly verifier?: Verifier | undefined;
  /** How many groups are with the verifier at once. */
  readonly workers?: number | undefined;
  /** After this long, the verifier has failed on its group. */
  readonly timeoutMs?: number | undefined;
  /** An event is sent only once what it reports is durable. */
  readonly onEvent?: ((event: AssessEvent) => void) | undefined;
}

export interface AssessSummary {
  readonly cancelled: boolean;
  /** Results taken from an earlier run. */
  readonly resumed: number;
  /** Findings that were not reached. */
  readonly remaining: number;
  readonly denied: readonly { readonly finding_id: string; readonly message: string }[];
  /** The findings that may go on to patching. */
  readonly verified: readonly string[];
  readonly results: readonly VerificationResult[];
}

type Task = Omit<VerificationTask, "signal">;

const DEFAULT_WORKERS = 4;
const DEFAULT_TIMEOUT_MS = 600_000;
/** Workers go on while this many groups wait for a commit, so that they share it. */
const MAX_UNCOMMITTED = 256;

/** Has a verifier assess each group of duplicates, and emits each member's own verdict. Cancelling is no error. */
export async function assess(gate: Gate, options: AssessOptions = {}): Promise<AssessSummary> {
  const { verifier = mechanicalVerifier, workers = DEFAULT_WORKERS, signal, onEvent, onProgress } = options;
  const actor = gate.actor(options.caller ?? { principal: "verifier", via: "claimed" });
  const { state, time } = await gate.moment();
  const total = state.findings.size;
  const groups = duplicateGroups(state.findings.values());
  const shown = new ShownSource(state);
  const results = new Map<string, VerificationResult>();
  const denied: AssessSummary["denied"][number][] = [];

  function takeResult({ id }: Finding, group: Group): VerificationResult | undefined {
    const { state } = gate.casebook;
    const finding = state.findings.get(id);
    const result = finding && resultOf(state, finding, group, state.timeAt(gate.casebook.now()));
    if (result) results.set(id, result);
    return result;
  }

  async function emit(finding: Finding, group: Group, attempt: Attempt): Promise<void> {
    const finding_id = finding.id;
    const { decision, seq, message } = await actor.submit({ action: "emit_verdict", finding: finding_id, attempt });
    const result = decision === "allow" && takeResult(finding, group);
    if (!result) return void denied.push({ finding_id, message });
    if (attempt.outcome === "completed") {
      onEvent?.({ event: "verification_evidence_created", finding_id, evidence: result.evidence, seq });
    }
    onEvent?.({ event: "finding_verified", finding_id, status: result.status, seq });
    onProgress?.(`Assessing: ${results.size} of ${total}`);
  }

  for (const group of groups) {
    for (const finding of group) if (isAssessed(state, finding, time, verifier.name)) takeResult(finding, group);
  }
  const resumed = results.size;
  const queue = groups.filter((group) => group.some(({ id }) => !results.has(id))).values();
  const commits = new Set<Promise<unknown>>();
  const faults: unknown[] = [];

  async function work(): Promise<void> {
    for (const group of queue) {
      const attempt = faults.length === 0 && (await attemptOn(await taskOf(gate, shown, group), verifier, options));
      if (!attempt) return;
      const open = group.filter(({ id }) => !results.has(id));
      const commit: Promise<unknown> = Promise.all(open.map((finding) => emit(finding, group, attempt)))
        .catch((error: unknown) => faults.push(error))
        .finally(() => commits.delete(commit));
      commits.add(commit);
      if (commits.size >= MAX_UNCOMMITTED) await commit;
    }
  }

  await Promise.all(Array.from({ length: Math.max(1, Math.min(workers, groups.length)) }, work));
  await Promise.all(commits);
  if (faults.length > 0) throw faults[0];

  const remaining = total - results.size - denied.length;
  const cancelled = signal?.aborted === true && remaining > 0;
  if (cancelled) onEvent?.({ event: "stage_cancelled", assessed: results.size, remaining });
  const ordered = [...state.findings.keys()].flatMap((id) => results.get(id) ?? []);
  const verified = ordered.filter(({ status }) => status === "verified").map(({ finding_id }) => finding_id);
  return { cancelled, resumed, remaining, denied, verified, results: ordered };
}

/** What the verifier made of a group; undefined if the stage was cancelled, which is nobody's failure. */
async function attemptOn(task: Task, verifier: Verifier, options: AssessOptions): Promise<Attempt | undefined> {
  if (options.signal?.aborted) return undefined;
  const controller = new AbortController();
  const cancel = (): void => controller.abort();
  const timeUp = (): void => controller.abort(new Error("The verifier ran out of time."));
  const timer = setTimeout(timeUp, options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  options.signal?.addEventListener("abort", cancel);
  const common = { verifier: verifier.name, strategy: `Asked the verifier ${verifier.name}.` };
  try {
    const { signal } = controller;
    const parsed = assessmentSchema.safeParse(await unlessAborted(verifier.verify({ ...task, signal }), signal));
    if (parsed.success) {
      const { bug_description, ...rest } = parsed.data;
      return { ...common, ...rest, outcome: "completed", detail: bug_description };
    }
    const problems = parsed.error.issues.map(({ path, message }) => `${path.join(".") || "answer"}: ${message}`);
    return { ...common, outcome: "malformed", detail: cut(problems.join("; ")) };
  } catch (error) {
    return options.signal?.aborted ? undefined : { ...common, outcome: "failed", detail: cut(messageOf(error)) };
  } finally {
    clearTimeout(timer);
    options.signal?.removeEventListener("abort", cancel);
  }
}

async function taskOf({ casebook }: Gate, shown: ShownSource, [first, ...others]: Group): Promise<Task> {
  const pinned = await casebook.pinned();
  const { state } = casebook;
  const time = state.timeAt(casebook.now());
  return {
    findings: [subjectOf(state, first, time), ...others.map((finding) => subjectOf(state, finding, time))],
    threatModel: structuredClone(bearingOn(first, pinned.model)),
    async code() {
      const excerpt = await shown.codeOf(first, pinned.tree);
      return excerpt?.lines.map((text, index) => `${excerpt.start_line + index}: ${text}`).join("\n") ?? "";
    },
  };
}
