// From a recorded request to a decision. Pure, so that the gate and replay share it.
import type { Principal } from "../../engagement/principals.js";
import type { State } from "../../engagement/state.js";
import { messageOf } from "../../errors.js";
import type { PolicySet, Question } from "../../policy/policy-set.js";
import type { Action, Asked, Caller, Facts, GivenFacts } from "../action.js";
import { InvalidRequest } from "../errors.js";
import { attributesOf } from "./finding-facts.js";

export const ENGAGEMENT = "engagement";

/** Replay knows such a denial by this very text. */
export const KEY_REUSED =
  "This `idempotency_key` was used for a different request. Give each request a key of its own.";

export interface Ruling {
  readonly resource: string;
  readonly decision: "allow" | "deny";
  readonly reasons: readonly string[];
  readonly facts: GivenFacts | null;
  readonly problem?: string;
}

export function invalid(problem: string, resource = ENGAGEMENT): Ruling {
  return { resource, decision: "deny", reasons: ["invalid-request"], facts: null, problem };
}

// Any other reason for a denial is the id of a `forbid`.
const GATE_REASONS = new Set(["default-deny", "invalid-request", "policy-error"]);

/** Whether the gate allowed a finding into the handoff, or a policy forbade it. Anything else settles nothing. */
export function isSettled({ decision, reasons }: Pick<Ruling, "decision" | "reasons">): boolean {
  return decision === "allow" || (reasons.length > 0 && !reasons.some((reason) => GATE_REASONS.has(reason)));
}

/** What to journal when an action throws. */
export function problemOf(error: unknown): string {
  return error instanceof InvalidRequest ? error.message : `The gate could not check this: ${messageOf(error)}`;
}

function unheard(problem: string, resource: string): Ruling {
  return { resource, decision: "deny", reasons: ["default-deny"], facts: null, problem };
}

export function judge(state: State, policies: PolicySet, action: Pick<Action, "facts">, asked: Asked): Ruling {
  if (asked.via === "token" && !state.tokens.admits(asked.token, asked.principal, asked.time)) {
    return unheard(`The token ${asked.token} has expired or was revoked. Ask the operator for a new one.`, ENGAGEMENT);
  }

  let facts: Facts;
  try {
    facts = action.facts(state, asked);
  } catch (error) {
    // One request's failure must not cost the others in its commit their answers.
    return invalid(problemOf(error));
  }

  const about = facts.finding?.id ?? ENGAGEMENT;
  const principal = state.principals.get(asked.principal);
  if (!principal) {
    const problem = `${JSON.stringify(asked.principal)} is not a principal of this engagement. The operator can add one with \`findgate principal set\`.`;
    return unheard(problem, about);
  }
  if (!policies.declares(asked.action)) {
    const problem = `The pinned policies do not know the action ${asked.action}. The operator can add it to policies/ and run \`findgate policy apply\`.`;
    return unheard(problem, about);
  }

  const question = policies.project(questionOf(state, principal, asked, facts));
  const { decision, reasons, errors } = policies.decide(question);
  const { type, roles } = question.principal;
  return {
    resource: decision === "allow" ? (facts.yields ?? about) : about,
    decision,
    reasons,
    facts: { principal: { type, roles }, resource: question.resource, context: question.context },
    ...(errors.length > 0 && { problem: errors.join(" ") }),
  };
}

/** Everything that the gate knows about a request, before the pinned schema picks from it. */
export function questionOf(state: State, principal: Principal, asked: Asked, facts: Facts): Question {
  return {
    principal: { type: principal.kind === "person" ? "Person" : "Agent", name: principal.name, roles: principal.roles },
    action: asked.action,
    resource: resourceOf(state, facts, asked.time),
    context: { call: callOf(state, asked), ...facts.context },
  };
}

function resourceOf(state: State, { finding, candidate }: Facts, time: string): Question["resource"] {
  if (candidate) return { type: "Candidate", attrs: candidate };
  if (finding) return { type: "Finding", attrs: attributesOf(state, finding, time) };
  return { type: "Engagement", attrs: {} };
}

function callOf(state: State, caller: Caller): Question["context"] {
  return {
    via: caller.via,
    closed: state.closedAt !== null,
    stage: state.hunts.stageOf(caller.hunt, state.specifierHash),
  };
}
