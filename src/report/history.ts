// What a report takes from the journal's entries themselves: each finding's timeline, and the denied attempts.

import type { Stamp } from "../engagement/judgements.js";
import type { State } from "../engagement/state.js";
import type { GateEntry } from "../gate/action.js";
import { explain } from "../gate/answer.js";
import type { Casebook } from "../gate/casebook.js";
import { isSettled } from "../gate/steps/judge.js";
import type { Entry } from "../journal/entry.js";
import { getOrCreate } from "../maps.js";
import type { PolicySet } from "../policy/policy-set.js";
import { isRecord } from "../record.js";
import { truncate } from "../text.js";
import { type Denials, type Event, inWords, type Policy } from "./view.js";

export interface History {
  /** By finding. */
  readonly timelines: ReadonlyMap<string, readonly Event[]>;
  /** The most frequent first. */
  readonly denials: readonly Denials[];
  readonly policies: readonly Policy[];
}

const GATE_SENTENCES = new Map([
  ["default-deny", "No policy permits this."],
  ["invalid-request", "The request was malformed, or named something that does not exist."],
  ["policy-error", "A policy could not be evaluated."],
]);

const MAX_ANSWER_LENGTH = 1000;

const IDENTITIES = { claimed: "name claimed", launch: "fixed at launch", token: "by token" };

/** A principal, with how the gate knew who it was. */
export function whoIs({ principal, via }: Pick<Stamp, "principal" | "via">): string {
  return `${principal} (${IDENTITIES[via]})`;
}

/** Reads the first `size` entries once. */
export async function readHistory(casebook: Casebook, size: number): Promise<History> {
  const { state } = casebook;
  const notes = notesByEntry(state);
  const timelines = new Map<string, Event[]>();
  const denials = new Map<string, Denials>();
  const cited = new CitedPolicies();

  for await (const entry of casebook.journal.entries()) {
    const { seq, time, principal, action, resource } = entry;
    if (seq >= size) break;
    const rules = await casebook.policies(entry.policies);
    const policies = cited.numbersOf(entry, rules);
    const outcome = outcomeOf(entry);
    if (outcome === "denied") {
      const key = JSON.stringify([principal, action, policies]);
      const { count = 0, firstSeq = seq } = denials.get(key) ?? {};
      denials.set(key, { principal, action, policies, count: count + 1, firstSeq });
    }

    const affected = notes.get(seq) ?? new Map<string, string[]>();
    if (state.findings.has(resource) && !affected.has(resource)) {
      affected.set(resource, outcome === "denied" ? explain(entry as GateEntry, state, rules) : []);
    }
    for (const [id, sentences] of affected) {
      const timeline = getOrCreate(timelines, id, () => []);
      const why = truncate(sentences.join(" "), MAX_ANSWER_LENGTH) || undefined;
      record(timeline, { seq, time, who: whoIs(entry), what: whatOf(entry), outcome, policies, why, times: 1 });
    }
  }
  return { timelines, denials: [...denials.values()].sort((a, b) => b.count - a.count), policies: cited.all };
}

/** What each entry did to findings in passing, by `seq` and then by finding. */
function notesByEntry({ findings }: State): Map<number, Map<string, string[]>> {
  const bySeq = new Map<number, Map<string, string[]>>();
  for (const { id, notes } of findings.values()) {
    for (const { seq, text } of notes) {
      const byFinding = getOrCreate(bySeq, seq, () => new Map());
      getOrCreate(byFinding, id, () => []).push(text);
    }
  }
  return bySeq;
}

/** A `forbid` on `emit_to_seed` is how a finding is withheld, and nobody's failed attempt. */
function outcomeOf(entry: Entry): Event["outcome"] {
  if (entry.decision === "allow") return "allowed";
  return entry.action === "emit_to_seed" && isSettled(entry) ? "withheld" : "denied";
}

function whatOf({ action, input }: Entry): string {
  const claim = isRecord(input) ? (input.verdict ?? input.status ?? input.outcome) : undefined;
  return typeof claim === "string" ? `${action}: ${inWords(truncate(claim, 40))}` : action;
}

/** An event that only repeats the one before it, as each report's `emit_to_seed` does, takes its place. */
function record(timeline: Event[], event: Event): void {
  const gist = ({ who, what, outcome, policies, why }: Event): string => [who, what, outcome, policies, why].join("\n");
  const last = timeline.at(-1);
  const repeats = last?.what === event.what && gist(last) === gist(event);
  if (repeats) timeline.pop();
  timeline.push(repeats ? { ...event, times: last.times + 1 } : event);
}

/** Numbers the policies that decided something. One id can mean different rules in different bundles. */
class CitedPolicies {
  readonly all: Policy[] = [];
  readonly #numbers = new Map<string, number>();
  readonly #lists = new Map<string, readonly number[]>();

  numbersOf({ policies: hash, reasons }: Entry, { rules }: PolicySet): readonly number[] {
    return getOrCreate(this.#lists, hash + JSON.stringify(reasons), () =>
      reasons.map((id) => {
        const sentence = rules.get(id)?.annotations.rule ?? GATE_SENTENCES.get(id) ?? "";
        return getOrCreate(this.#numbers, JSON.stringify([id, sentence]), () => this.all.push({ id, sentence }) - 1);
      }),
    );
  }
}
