import type { Expression, LoopStatement, Span, Statement } from "../ir/ir.js";
import { joinCells } from "../values/join.js";
import { blurValue, holesOf } from "../values/text.js";
import { type Cell, isString, mapContents, type Option, oneOf, unknownOption, type Value } from "../values/value.js";
import { widen } from "../values/widen.js";
import { Exhausted } from "./exhausted.js";
import { assume, confined } from "./guards.js";
import type { Run } from "./run.js";
import { State } from "./state.js";
import { runTurn, unroll } from "./unroll.js";

const MAX_TURNS = 12;

export function executeLoop(run: Run, loop: LoopStatement): void {
  unroll(run, loop);
  if (!run.state.isDead) repeat(run, loop);
}

/** Takes turns from an ever more general state, until that state covers what a turn leaves. Gives that state. */
function settle(run: Run, at: Span, takeTurn: () => void): State {
  const head = run.state;
  const loop: Loop = { head, at, firstObject: run.heap.nextId, generalised: new Set() };
  const jumps = run.jumps.length;
  for (let turn = 0; ; turn++) {
    run.state = head;
    run.state = run.fork();
    takeTurn();
    if (run.state.isDead || !generalise(run, loop, turn)) return head;
    if (turn === MAX_TURNS) throw new Exhausted();
    run.jumps.length = jumps;
  }
}

/** Goes on after any number of turns. */
export function repeatFreely(run: Run, at: Span, takeTurn: () => void): void {
  run.state = settle(run, at, takeTurn);
}

function repeat(run: Run, { body, at, element }: LoopStatement): void {
  const jumps = run.jumps.length;
  let passed: Value | undefined;
  settle(run, at, () => {
    const each = anyTurn(run, element, body);
    passed = each && !run.state.isDead ? run.state.current(each) : undefined;
  });
  const ending = run.jumps[jumps];
  if (passed && ending && element?.kind === "element" && !element.ofKeys) {
    run.state = ending.state;
    confineToPassed(run, run.evaluate(element.object), passed);
  }
  run.state = State.dead();
}

/** Runs the body once. Over a collection, gives the element that it ran for. */
function anyTurn(run: Run, element: Expression | undefined, body: readonly Statement[]): Value | undefined {
  run.execute(element ? body.slice(0, 1) : body);
  if (!element) return undefined;
  const value = run.evaluate(element);
  runTurn(run, element, value, body.slice(1));
  return value;
}

/** When a loop over a string ends by itself, every character has passed the tests in its body. */
function confineToPassed(run: Run, text: Value, character: Value): void {
  const checks = [...holesOf(character).flatMap((hole) => hole.checks), ...character.reasons];
  const check = checks.findLast(({ type }) => type === "envelope");
  if (!check || !text.options.every(isString)) return;
  const { characters } = blurValue(character, check.at);
  assume(run.state, confined(run, text, characters, check.at, "Every character has passed this test."));
}

interface Loop {
  readonly head: State;
  readonly at: Span;
  /** Objects from this id on were made inside the loop. */
  readonly firstObject: number;
  /** The variables and objects that no longer share an id with anything from before the loop. */
  readonly generalised: Set<string>;
}

/** An object made in one turn stands for many in the next, so it is followed no further. */
function retire(run: Run, { at, firstObject }: Loop, value: Value): Value {
  const isYoung = (option: Option): boolean => option.kind === "object" && option.id >= firstObject;
  const current = run.state.current(value);
  if (!current.options.some(isYoung)) return current;
  const young = oneOf(current.options.filter(isYoung));
  run.heap.escape(young, at);
  const retired = unknownOption("an object from an earlier turn of a loop", at, {
    taints: run.heap.taintsIn(young, at),
  });
  return oneOf([...current.options.filter((option) => !isYoung(option)), retired], current.reasons);
}

function outlineOf({ items, slots, escaped, exposure }: Cell): string {
  return `${items.length} ${[...slots.values()].map(({ isCertain }) => Number(isCertain)).join("")} ${escaped?.taints.length} ${exposure}`;
}

/** Widens the head of the loop to cover the state at the end of the body. False if it did already. */
function generalise(run: Run, loop: Loop, turn: number): boolean {
  const { head, at, generalised } = loop;
  const { state, frame } = run;
  let hasChanged = false;
  const note = (key: string): void => {
    hasChanged ||= !generalised.has(key);
    generalised.add(key);
  };
  const cover = (old: Value, next: Value): Value => {
    const { value, hasGrown } = widen(head.current(old), next, turn, at);
    run.spend(1 + (old.options.length * next.options.length) / 8);
    hasChanged ||= hasGrown;
    return value;
  };
  for (const [slot, value] of state.variables) {
    const old = head.variables.get(slot);
    const variable = frame.fn.variables[slot - frame.base];
    const diesWithTurn = !old && slot >= 0 && (variable?.writes.every(({ mode }) => mode === "fresh") ?? true);
    if (old === value || diesWithTurn) continue;
    const next = retire(run, loop, value);
    note(`variable ${slot}`);
    head.variables.set(slot, cover(old ?? next, next));
  }
  const changed = [...state.heap].filter(([id, cell]) => id < loop.firstObject && head.heap.get(id) !== cell);
  // Retiring lets old objects escape that young ones hold, so it comes before any cell is read.
  for (const [, cell] of changed) mapContents(cell, (value) => retire(run, loop, value));
  for (const [id, old] of head.heap) {
    const cell = state.heap.get(id) ?? old;
    if (cell === old) continue;
    const joined = joinCells(
      old,
      mapContents(cell, (value) => retire(run, loop, value)),
      cover,
    );
    note(`object ${id}`);
    hasChanged ||= outlineOf(joined) !== outlineOf(old);
    head.heap.set(id, joined);
  }
  for (const [key, value] of head.reads) if (state.reads.get(key) !== value) hasChanged = head.reads.delete(key);
  for (const id of head.facts.keys()) if (!state.facts.has(id)) hasChanged = head.facts.delete(id);
  return hasChanged;
}
