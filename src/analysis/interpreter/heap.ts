// The objects that a run has made. An object is followed exactly until code that is not followed may hold it.

import type { Span } from "../ir/ir.js";
import { MultiMap } from "../program/names.js";
import { isFixed, uniteTaints } from "../values/blur.js";
import { anyOf, join, joinCells } from "../values/join.js";
import { holesOf, taintsOf } from "../values/text.js";
import {
  type Cell,
  type Constant,
  contentsOf,
  mapContents,
  NONE,
  type Option,
  oneOf,
  type Taint,
  unknownOption,
  type Value,
} from "../values/value.js";
import type { Run } from "./run.js";

const MAX_FROZEN_DEPTH = 8;

export function slotName({ value, isCharacter }: Constant, at: Span, cell: Cell): string {
  const isStringKeyed = at.fn.module.dialect.prototypes && cell.shape !== "map";
  return `${isStringKeyed ? "string" : isCharacter ? "character" : typeof value}:${value}`;
}

export class Heap {
  /** Objects with this id or a higher one have not been made yet. */
  nextId = 0;
  readonly #run: Run;
  /** Objects that a watched sink keeps, and where. What is put in them later reaches it too. */
  readonly keptBySink = new Map<number, Span>();
  /** Objects that are two ways to the same items, such as a map and its keys. */
  readonly #twins = new MultiMap<number, number>();
  readonly #versions = new Map<number, Cell[]>();

  constructor(run: Run) {
    this.#run = run;
  }

  cell(option: Option): Cell | undefined {
    if (option.kind === "frozen") return option.cell;
    return option.kind === "object" ? this.#run.state.heap.get(option.id) : undefined;
  }

  allocate(cell: Cell): Value {
    const id = this.nextId++;
    this.#set(id, cell);
    return oneOf([{ kind: "object", id }]);
  }

  /** From now on, a change to either object ends all knowledge of the other. */
  link(a: Value, b: Value): void {
    for (const [from, to] of [
      [a, b],
      [b, a],
    ] as const)
      for (const option of from.options)
        if (option.kind === "object")
          for (const twin of to.options) if (twin.kind === "object") this.#twins.add(option.id, twin.id);
  }

  /** Puts `added` into an object by `change`. With `isWeak` the object may also stay as it was. */
  update(
    option: Option,
    at: Span,
    added: readonly Value[],
    change: (cell: Cell) => Cell,
    isWeak = false,
    member?: string,
  ): void {
    const cell = this.cell(option);
    if (!cell) return;
    if (option.kind === "object") {
      // Outside strict mode, a write to a frozen object is ignored.
      this.#set(
        option.id,
        isWeak || cell.escaped || cell.isImmutable || cell.isMany ? joinCells(cell, change(cell)) : change(cell),
      );
      this.#outdateTwins(option.id, added, at);
    }
    const run = this.#run;
    const isWatchedLine = run.options.watches?.(at) ?? false;
    const isCallers =
      option.kind !== "object" || cell.escaped || (!isWatchedLine && option.id < (run.watchedCalls[0] ?? 0));
    run.builds ||= isWatchedLine && added.flatMap(holesOf).some((hole) => !isFixed(hole));
    for (const value of added) {
      if (isCallers) run.keep(value, at);
      if (cell.escaped || option.kind !== "object") this.escape(value, at);
      else if (cell.exposure !== undefined) this.escape(value, at, cell.exposure - 1);
      this.#run.store(value, cell.escaped?.taints ?? NONE, at, member);
    }
  }

  /** Gives up following the objects that lie at least `depth` steps inside the value. */
  escape(
    value: Value,
    at: Span,
    depth = 0,
    why = "changed by code that was not followed",
    taints: readonly Taint[] = NONE,
  ): void {
    const pending = value.options.filter(({ kind }) => kind === "object").map((option) => ({ option, depth }));
    const seen = new Set<number>();
    for (const { option, depth: left } of pending) {
      const cell = this.cell(option);
      if (!cell || option.kind !== "object" || (cell.escaped && taints.length === 0) || seen.has(option.id)) continue;
      if (left <= 0) seen.add(option.id);
      else if (left >= (cell.exposure ?? Number.POSITIVE_INFINITY)) continue;
      const escaped = unknownOption(why, at, { taints: uniteTaints(cell.escaped?.taints ?? NONE, taints) });
      if (left > 0) this.#set(option.id, { ...cell, exposure: left });
      else if (!cell.isImmutable) this.#set(option.id, { ...cell, escaped });
      if (left <= 0)
        for (const id of this.#twins.get(option.id)) pending.push({ option: { kind: "object", id }, depth: 0 });
      for (const held of [...contentsOf(cell), cell.restKeys]) {
        for (const inner of held.options) if (inner.kind === "object") pending.push({ option: inner, depth: left - 1 });
      }
    }
  }

  /** What may be read from a cell, given what was put there. */
  readFrom(cell: Cell, found: readonly Value[]): Value {
    this.#run.spend(found.length / 4);
    const [only] = found;
    if (cell.escaped) return anyOf([...found, oneOf([cell.escaped])]);
    if (only && found.length === 1 && only !== cell.rest && !cell.isMany) return only;
    return anyOf(found.map((value) => this.#run.state.current(value)));
  }

  /** The value with its objects as they are now, and with what guards have shown about the parts of its texts. */
  snapshot(value: Value, at: Span): Value {
    return this.#freeze(value, at, (id) => this.#run.state.heap.get(id), new Map(), 0);
  }

  /** The value with its objects as they were at any time in the run. */
  overTime(value: Value, at: Span): Value {
    const history = (id: number): Cell | undefined => {
      const versions = this.#versions.get(id);
      if (versions && versions.length > 1)
        versions.splice(
          0,
          versions.length,
          versions.reduce((all, cell) => joinCells(all, cell)),
        );
      return versions?.[0];
    };
    return this.#freeze(value, at, history, new Map(), 0);
  }

  taintsIn(value: Value, at: Span): readonly Taint[] {
    return taintsOf(this.snapshot(value, at));
  }

  #freeze(
    value: Value,
    at: Span,
    find: (id: number) => Cell | undefined,
    done: Map<number, Option>,
    depth: number,
  ): Value {
    if (!value.options.some((option) => option.kind === "object" || (option.kind === "function" && option.frame)))
      return value;
    const options = value.options.map((option): Option => {
      if (option.kind === "function") return { kind: "function", fn: option.fn };
      if (option.kind !== "object") return option;
      const known = done.get(option.id);
      if (known) return known;
      const cell = find(option.id);
      const lost = unknownOption("an object that is nested too deeply to follow", at);
      if (!cell || depth > MAX_FROZEN_DEPTH) return lost;
      done.set(option.id, lost);
      const frozen: Option = {
        kind: "frozen",
        cell: mapContents(cell, (inner) => this.#freeze(inner, at, find, done, depth + 1)),
      };
      this.#run.charge(1 + (cell.items.length + cell.slots.size) / 4);
      done.set(option.id, frozen);
      return frozen;
    });
    return { ...value, options };
  }

  #outdateTwins(changed: number, added: readonly Value[], at: Span): void {
    const twins = new Set([changed]);
    for (const id of twins) for (const twin of this.#twins.get(id)) twins.add(twin);
    for (const id of [...twins].slice(1)) {
      const cell = this.#run.state.heap.get(id);
      const escaped = unknownOption("changed by way of another object", at, {
        taints: this.taintsIn(anyOf(added), at),
      });
      if (cell) this.#set(id, { ...cell, escaped });
    }
  }

  #set(id: number, cell: Cell): void {
    this.#run.charge((cell.items.length + cell.slots.size) / 16);
    const kept = this.keptBySink.get(id);
    if (kept) this.#run.doubt("aliasing", "the sink keeps a list that may change afterwards", kept);
    this.#run.state.heap.set(id, cell);
    for (const { heap } of this.#run.handlers) heap.set(id, joinCells(heap.get(id) ?? cell, cell));
    if (!this.#run.summarizes) return;
    const versions = this.#versions.get(id) ?? [];
    versions.push(cell);
    this.#versions.set(id, versions);
  }
}

/** The cell with its items in no known order. */
export function loosen(cell: Cell, ...added: Value[]): Cell {
  return { ...cell, items: NONE, rest: anyOf([...cell.items, cell.rest, ...added]) };
}

export function isExact(cell: Cell): boolean {
  return cell.rest.options.length === 0 && !cell.escaped;
}

export function withItem(cell: Cell, item: Value): Cell {
  return cell.rest.options.length === 0
    ? { ...cell, items: [...cell.items, item] }
    : { ...cell, rest: anyOf([cell.rest, item]) };
}

/** The cell after `cell[key] = value`. */
export function withEntry(cell: Cell, key: Value, value: Value, at: Span): Cell {
  const [only] = key.options;
  const slots = new Map(cell.slots);
  if (only?.kind === "constant" && key.options.length === 1 && typeof only.value !== "boolean") {
    const plain: Constant = { kind: "constant", value: only.value, isCharacter: only.isCharacter };
    return { ...cell, slots: slots.set(slotName(only, at, cell), { key: plain, value, isCertain: true }) };
  }
  for (const [name, slot] of slots) slots.set(name, { ...slot, value: join(slot.value, value) });
  return { ...cell, slots, rest: anyOf([cell.rest, value]), restKeys: anyOf([cell.restKeys, key]) };
}

export function keysOf(cell: Cell): Value[] {
  return [oneOf([...cell.slots.values()].map(({ key }) => key)), cell.restKeys];
}
