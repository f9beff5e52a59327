// State is a fold over the journal's entries.
import { type Opening, type Pin, State } from "../../engagement/state.js";
import type { Entry } from "../../journal/entry.js";
import { type GateEntry, RULES } from "../action.js";
import { actionNamed } from "../actions/index.js";
import { GateError } from "../errors.js";
import { isSettled } from "./judge.js";

export const OPEN = "open_engagement";
export const RECOVER = "recover";

/** The state that entry 0 is decided in, and leaves behind. */
export function openingState(entry: Entry): State {
  if (entry.action !== OPEN || entry.decision !== "allow") {
    throw new GateError("integrity", "no-opening", `The journal does not begin with an allowed ${OPEN}.`);
  }
  const { input, observed } = entry as GateEntry<Opening, Pin>;
  return new State(input, observed, entry.policies);
}

/** Takes the next entry into the state. */
export function fold(state: State, journaled: Entry): void {
  const entry = journaled as GateEntry;
  if (entry.rules > RULES) throw fromNewerRelease(entry);

  if (entry.decision === "deny") {
    // Withholding a finding from the handoff is nobody's failed attempt.
    if (entry.action !== "emit_to_seed" || !isSettled(entry)) state.denials += 1;
  } else if (entry.seq > 0 && entry.action !== RECOVER) {
    const action = actionNamed(entry.action);
    if (!action) throw fromNewerRelease(entry);
    action.apply?.(state, entry);
  }

  state.findings.get(entry.resource)?.history.push(entry.seq);
  for (const hash of entry.evidence ?? []) state.evidence.add(hash);
  if (entry.idempotency) {
    const { key, request } = entry.idempotency;
    state.answered.set(retryKey(entry.principal, key), { seq: entry.seq, request });
  }
  state.size = entry.seq + 1;
  state.time = entry.time;
  state.rules = entry.rules;
}

/** Each principal has idempotency keys of its own. */
export function retryKey(principal: string, keyHash: string): string {
  return `${keyHash} ${principal}`;
}

function fromNewerRelease({ seq, action, rules }: Entry): GateError {
  const message = `Entry ${seq} (${action}, rules ${rules}) was written by a newer findgate. Upgrade to open this journal.`;
  return new GateError("input", "newer-journal", message);
}
