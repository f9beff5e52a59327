import type { Action } from "../action.js";
import { ACCESS_ACTIONS } from "./access/index.js";
import { advocateFinding } from "./advocate-finding.js";
import { closeEngagement } from "./close-engagement.js";
import { emitVerdict } from "./emit-verdict.js";
import { emitToSeed, issueSeed } from "./handoff.js";
import { HUNT_ACTIONS } from "./hunt/index.js";
import { markPocStatus } from "./mark-poc-status.js";
import { POLICY_ACTIONS } from "./policies/index.js";
import { removePrincipal, setPrincipal } from "./principals.js";
import { recordAttackChain } from "./record-attack-chain.js";
import { recordTaintChain } from "./record-taint-chain.js";
import { reviewFinding } from "./review-finding.js";
import { RUN_ACTIONS } from "./runs/index.js";
import { SOURCE_ACTIONS } from "./source/index.js";
import { storeFinding } from "./store-finding.js";
import { trackHypothesis } from "./track-hypothesis.js";
import { withdrawEvidence } from "./withdraw-evidence.js";
import { writeKnowledgeTriple } from "./write-knowledge-triple.js";

/** Everything that can be asked of the gate. The library, the command line, MCP, HTTP and replay all read this. */
export const ACTIONS = {
  store_finding: storeFinding,
  track_hypothesis: trackHypothesis,
  record_taint_chain: recordTaintChain,
  record_attack_chain: recordAttackChain,
  write_knowledge_triple: writeKnowledgeTriple,

  advocate_finding: advocateFinding,
  mark_poc_status: markPocStatus,
  emit_verdict: emitVerdict,
  review_finding: reviewFinding,

  issue_seed: issueSeed,
  emit_to_seed: emitToSeed,

  set_principal: setPrincipal,
  remove_principal: removePrincipal,
  withdraw_evidence: withdrawEvidence,
  close_engagement: closeEngagement,

  ...SOURCE_ACTIONS,
  ...RUN_ACTIONS,
  ...HUNT_ACTIONS,
  ...ACCESS_ACTIONS,
  ...POLICY_ACTIONS,
};

export type ActionName = keyof typeof ACTIONS;

const BY_NAME = new Map<string, Action>(Object.entries(ACTIONS));

export function actionNamed(name: string): Action | undefined {
  return BY_NAME.get(name);
}
