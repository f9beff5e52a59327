// What a report takes from the journal's entries themselves: each finding's timeline, and the denied attempts.
import type { Stamp } from "../engagement/judgements.js";
import type { GateEntry } from "../gate/action.js";
import { explain } from "../gate/answer.js";
import type { Casebook } from "../gate/casebook.js";
import type { Entry } from "../journal/entry.js";
import { getOrCreate, groupBy } from "../maps.js";
import type { PolicySet } from "../policy/policy-set.js";
import { isRecord } from "../record.js";
import { truncate } from "../text.js";
import { isSettled } from "./seed.js";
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
  const notes = groupBy(
    [...state.findings.values()].flatMap(({ id, notes }) => notes.map((note) => ({ id, ...note }))),
    ({ seq }) => seq,
  );
  const timelines = new Map<string, Event[]>();
  const denials = new Map<string, Denials>();
  const cited = new CitedPolicies();
  let bundle: { hash: string; rules: PolicySet } | undefined;

  for await (const entry of casebook.journal.entries()) {
    if (entry.seq >= size) break;
    if (bundle?.hash !== entry.policies)
      bundle = { hash: entry.policies, rules: await casebook.policies(entry.policies) };
    const policies = cited.numbersOf(entry, bundle.rules);
    const outcome = outcomeOf(entry);

    if (outcome === "denied") {
      const { principal, action, seq } = entry;
      const key = JSON.stringify([principal, action, policies]);
      const { count = 0, firstSeq = seq } = denials.get(key) ?? {};
      denials.set(key, { principal, action, policies, count: count + 1, firstSeq });
    }
    const noted = groupBy(notes.get(entry.seq) ?? [], ({ id }) => id);
    for (const id of new Set([entry.resource, ...noted.keys()])) {
      if (!state.findings.has(id)) continue;
      const sentences =
        outcome === "denied"
          ? explain(entry as GateEntry, state, bundle.rules)
          : noted.get(id)?.map(({ text }) => text);
      const why = sentences && truncate(sentences.join(" "), MAX_ANSWER_LENGTH);
      const event = {
        seq: entry.seq,
        time: entry.time,
        who: whoIs(entry),
        what: whatOf(entry),
        outcome,
        policies,
        why,
        times: 1,
      };
      record(
        getOrCreate(timelines, id, () => []),
        event,
      );
    }
  }
  return { timelines, denials: [...denials.values()].sort((a, b) => b.count - a.count), policies: cited.all };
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
  if (last?.what === event.what && gist(last) === gist(event))
    timeline.splice(-1, 1, { ...event, times: last.times + 1 });
  else timeline.push(event);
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
