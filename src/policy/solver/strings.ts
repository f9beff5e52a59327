import type { Budget } from "./budget.js";
import type { Pattern } from "./formula.js";

export interface PatternDemand {
  readonly pattern: Pattern;
  readonly holds: boolean;
}

/** The places in a pattern that the text so far can have reached, in ascending order. */
type Places = readonly number[];

function skipWildcards(pattern: Pattern, places: Places): Places {
  const reached = new Set(places);
  for (const place of reached) if (pattern[place] === null) reached.add(place + 1);
  return [...reached].sort((a, b) => a - b);
}

function advance(pattern: Pattern, places: Places, character: string, budget: Budget): Places {
  budget.spend(1 + places.length);
  const next = places.flatMap((place) =>
    pattern[place] === null ? [place] : pattern[place] === character ? [place + 1] : [],
  );
  return skipWildcards(pattern, next);
}

export function matches(pattern: Pattern, text: string, budget: Budget): boolean {
  let places = skipWildcards(pattern, [0]);
  for (const character of text) places = advance(pattern, places, character, budget);
  return places.includes(pattern.length);
}

/** A shortest text that meets every demand and is not excluded, or nothing if there is none. */
export function findText(
  demands: readonly PatternDemand[],
  excluded: ReadonlySet<string>,
  budget: Budget,
): string | undefined {
  const text = shortestText(demands, budget);
  if (text === undefined || !excluded.has(text)) return text;
  return findText([...demands, { pattern: [...text], holds: false }], excluded, budget);
}

/** A breadth-first walk of all the patterns at once. Characters that no pattern names behave alike, so one stands for all. */
function shortestText(demands: readonly PatternDemand[], budget: Budget): string | undefined {
  const named = new Set(demands.flatMap(({ pattern }) => pattern.filter((element) => element !== null)));
  let other = "a".charCodeAt(0);
  while (named.has(String.fromCodePoint(other))) other += 1;
  const alphabet = [String.fromCodePoint(other), ...named];
  const start = demands.map((demand) => ({ ...demand, places: skipWildcards(demand.pattern, [0]) }));
  const queue = [{ text: "", states: start }];
  const seen = new Set<string>();
  for (const { text, states } of queue) {
    if (states.every(({ pattern, holds, places }) => places.includes(pattern.length) === holds)) return text;
    for (const character of alphabet) {
      const next = states.map((state) => ({
        ...state,
        places: advance(state.pattern, state.places, character, budget),
      }));
      const key = next.map(({ places }) => places.join()).join(";");
      if (seen.has(key) || next.some(({ holds, places }) => holds && places.length === 0)) continue;
      seen.add(key);
      queue.push({ text: text + character, states: next });
    }
  }
  return undefined;
}
