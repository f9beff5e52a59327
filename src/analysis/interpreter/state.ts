import { join, joinCells, joinFacts } from "../values/join.js";
import type { Cell, Facts, Value } from "../values/value.js";

/** What is known at one point of a run, on all paths that lead to it. */
export class State {
  variables = new Map<number, Value>();
  heap = new Map<number, Cell>();
  /** What guards have shown about values, by their ids. */
  facts = new Map<number, Value>();
  /** Members of unknown objects that were read already, so that a guard on `a.b` holds for the next `a.b`. */
  reads = new Map<string, Value>();
  /** No path leads here. */
  isDead = false;

  static dead(): State {
    return Object.assign(new State(), { isDead: true });
  }

  get size(): number {
    return this.variables.size + this.heap.size + this.facts.size + this.reads.size;
  }

  clone(): State {
    const copy = new State();
    copy.variables = new Map(this.variables);
    copy.heap = new Map(this.heap);
    copy.facts = new Map(this.facts);
    copy.reads = new Map(this.reads);
    copy.isDead = this.isDead;
    return copy;
  }

  /** The value with all that guards have shown about it here. */
  current(value: Value): Value {
    return this.facts.get(value.id) ?? value;
  }

  /** The value, knowing that it arrives by way of this state and not by way of the others that `common` covers. */
  carrying(value: Value, common: Facts): Value {
    const narrowed = this.current(value);
    if (this.facts.size === 0) return narrowed;
    const own = [...this.facts].filter(([id, fact]) => common.get(id) !== fact && id !== value.id);
    if (own.length === 0) return narrowed;
    const options = narrowed.options.map((option) =>
      option.kind === "constant" || option.kind === "unknown"
        ? { ...option, facts: new Map([...own, ...(option.facts ?? [])]) }
        : option,
    );
    return { ...narrowed, options };
  }

  /** Where two paths meet. Both states are used up. */
  static meet(a: State, b: State): State {
    if (a.isDead || b.isDead) return a.isDead ? b : a;
    const facts = new Map(joinFacts(a.facts, b.facts));
    for (const [slot, theirs] of b.variables) {
      const mine = a.variables.get(slot);
      if (mine === theirs) continue;
      const isFlag =
        mine?.id !== theirs.id &&
        [mine, theirs].some(
          (value) => value?.options[0]?.kind === "constant" && typeof value.options[0].value === "boolean",
        );
      const narrowed = (state: State, value: Value): Value =>
        isFlag ? state.carrying(value, facts) : state.current(value);
      a.variables.set(slot, mine ? join(narrowed(a, mine), narrowed(b, theirs)) : b.current(theirs));
    }
    for (const [id, theirs] of b.heap) {
      const mine = a.heap.get(id);
      if (mine !== theirs) a.heap.set(id, mine ? joinCells(mine, theirs) : theirs);
    }
    for (const [key, value] of a.reads) if (b.reads.get(key) !== value) a.reads.delete(key);
    a.facts = facts;
    return a;
  }
}
