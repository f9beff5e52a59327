import type { Budget } from "./budget.js";
import { type Assumption, type Atom, answer, atomsOf, type Formula, factsOf } from "./formula.js";
import { findValues, type Values } from "./values.js";

/** One thing that the request sought must satisfy. */
export interface Demand {
  /** Who makes the demand. Cases that miss the premise, which has none, are not counted. */
  readonly source?: string;
  readonly formula: Formula;
}

/** Tries both answers to one test after another, until every case has failed a demand or one has met them all. */
export class Search<Found> {
  /** How many cases were ruled out, and by whose demands. */
  cases = 0;
  readonly sources = new Set<string>();
  /** The first case that met every demand and was not confirmed. While there is one, nothing has been shown. */
  doubt: readonly Assumption[] | undefined;
  readonly #budget: Budget;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  run(
    demands: readonly Demand[],
    confirm: (values: Values) => Found | undefined,
    assumed: readonly Assumption[] = [],
  ): Found | undefined {
    const values = findValues(assumed, this.#budget);
    if (!values) return undefined;
    const failed = demands.find(({ formula }) => formula === false);
    if (failed) {
      if (failed.source !== undefined) this.sources.add(failed.source);
      this.cases += Number(failed.source !== undefined);
      return undefined;
    }
    const open = demands.filter(({ formula }) => formula !== true);
    const next = this.#nextTest(open, values);
    if (!next) {
      const found = confirm(values);
      if (found === undefined) this.doubt ??= assumed;
      return found;
    }
    const branches = [false, true].map((holds) => ({ holds, rest: this.#answered(open, next, holds) }));
    // The answer that meets more demands goes first: one hit settles a long list, which misses would have to exhaust.
    for (const { holds, rest } of branches.sort((a, b) => a.rest.length - b.rest.length)) {
      const found = this.run(rest, confirm, [...assumed, { test: next.test, holds }]);
      if (found !== undefined) return found;
    }
    return undefined;
  }

  #answered(demands: readonly Demand[], { key }: Atom, holds: boolean): Demand[] {
    return demands
      .map((demand) => ({ ...demand, formula: answer(demand.formula, key, holds, this.#budget) }))
      .filter(({ formula }) => formula !== true);
  }

  /** The premise first, then facts that are in play already: unrelated rules would multiply the cases. */
  #nextTest(open: readonly Demand[], inPlay: Values): Atom | undefined {
    const tests = open.map(({ formula }) => atomsOf(formula, this.#budget));
    if (open[0]?.source === undefined) return tests[0]?.[0];
    const shortestFirst = tests.sort((a, b) => a.length - b.length).flat();
    return shortestFirst.find(({ test }) => factsOf(test).some((fact) => inPlay.has(fact))) ?? shortestFirst[0];
  }
}
