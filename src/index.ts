// The public library. The gate is loaded on first use, so that a program which only verifies stays light.
import type { ReplayOptions, ReplayVerification } from "./audit/replay/replay.js";
import type { InitOptions, Opened } from "./gate/init.js";
import type { OpenOptions } from "./gate/open.js";
import type { Engagement } from "./library.js";
import type { HuntOptions, HuntSummary } from "./pipeline/hunt/api.js";

export {
  type ChainVerification,
  type VerifyOptions,
  verifyChain,
  verifyReceipt,
  verifySeed,
} from "./audit/verify-chain.js";
export type { SeedStatement } from "./audit/verify-seed.js";
export { FindgateError } from "./errors.js";
export type { Actor } from "./gate/actor.js";
export type { Answer } from "./gate/answer.js";
export type { FindingDetail } from "./gate/views/detail.js";
export type { FindingFilter, FindingSummary } from "./gate/views/listing.js";
export type { Entry } from "./journal/entry.js";
export type { AssessEvent, AssessSummary } from "./pipeline/assess/assess.js";
export type { Assessment, VerificationTask, Verifier } from "./pipeline/assess/verifier.js";
export type { Diff } from "./pipeline/diff.js";
export type { HuntEvent } from "./pipeline/hunt/api.js";
export type { ImportSummary, ScanInput } from "./pipeline/import.js";
export type { Status } from "./pipeline/status.js";
export type { TraceSummary } from "./pipeline/trace.js";
export type { TriageSummary } from "./pipeline/triage.js";
export type { Report } from "./report/report.js";
export type {
  Engagement,
  HuntOptions,
  HuntSummary,
  InitOptions,
  Opened,
  OpenOptions,
  ReplayOptions,
  ReplayVerification,
};

/** Creates an engagement: its key, its signed threat model and entry 0 of its journal. */
export async function initEngagement(options: InitOptions): Promise<Opened> {
  return (await import("./gate/init.js")).initEngagement(options);
}

/** Opens an engagement, after checking its whole journal against the signed checkpoint. */
export async function openEngagement(options?: OpenOptions): Promise<Engagement> {
  const [{ openGate }, { Engagement }] = await Promise.all([import("./gate/open.js"), import("./library.js")]);
  return new Engagement(await openGate(options));
}

/** All that `verifyChain` checks, and then every decision, derived again under the pinned policies. */
export async function verifyReplay(journal: string, options?: ReplayOptions): Promise<ReplayVerification> {
  return (await import("./audit/replay/replay.js")).verifyReplay(journal, options);
}

/** The whole audit: takes a tree to a signed handoff, opening the engagement or resuming a hunt if need be. */
export async function hunt(options: HuntOptions): Promise<HuntSummary> {
  return (await import("./pipeline/hunt/hunt.js")).hunt(options);
}
