// The first turns of a loop, one by one, for as long as it is certain that they happen.
import type { Expression, ExpressionOf, LoopStatement, Statement } from "../ir/ir.js";
import { nodesIn } from "../ir/walk.js";
import { constant, knownString, type Value } from "../values/value.js";
import { branch } from "./guards.js";
import { isExact } from "./heap.js";
import type { Run } from "./run.js";
import { State } from "./state.js";

const MAX_ITEMS = 24;
const MAX_COUNTED_TURNS = 3;
/** Past this many steps of a run, loops in loops would cost more than they show. */
const MAX_STEPS = 4000;

const simple = new WeakMap<LoopStatement, boolean>();

/** A closure keeps the variables of its own turn, which the next turn would overwrite here. */
function isSimple(loop: LoopStatement): boolean {
  const known = simple.get(loop) ?? nodesIn(loop.body).every(({ kind }) => kind !== "function" && kind !== "class");
  simple.set(loop, known);
  return known;
}

export function runTurn(run: Run, element: Expression, value: Value, body: readonly Statement[]): void {
  run.elements.set(element, value);
  run.execute(body);
  run.elements.delete(element);
}

/** What iterating gives, in order, if that is known. It is asked before each turn, as the body may change the list. */
function itemsOf(run: Run, { object, ofKeys }: ExpressionOf<"element">): readonly Value[] | undefined {
  const collection = run.evaluate(object);
  const [only] = collection.options;
  const text = knownString(collection);
  if (ofKeys || !only || collection.options.length > 1) return undefined;
  if (text !== undefined)
    return text.length <= MAX_ITEMS ? [...text].map((character) => constant(character, collection.reasons)) : undefined;
  const cell = run.heap.cell(only);
  return cell && (cell.shape === "list" || cell.shape === "tuple") && isExact(cell) ? cell.items : undefined;
}

/** Leaves the state in which the rest of the loop starts, which is dead if nothing is left of it. */
export function unroll(run: Run, loop: LoopStatement): void {
  const {
    element,
    body: [exit, ...body],
  } = loop;
  const isTestedFirst = exit?.kind === "if" && exit.consequent.length === 0 && exit.alternate[0]?.kind === "jump";
  if (!isTestedFirst || !isSimple(loop)) return;
  for (let turn = 0; run.steps < MAX_STEPS && !run.state.isDead; turn++) {
    if (element?.kind === "element") {
      const items = itemsOf(run, element);
      if (!items || items.length > MAX_ITEMS) return;
      const item = items[turn];
      if (item) runTurn(run, element, item, body);
      else run.execute(exit.alternate);
    } else if (turn > MAX_COUNTED_TURNS || !takeCountedTurn(run, exit, body)) return;
  }
}

/** False if the test could have gone either way, so that more turns would show nothing. */
function takeCountedTurn(run: Run, exit: Extract<Statement, { kind: "if" }>, body: readonly Statement[]): boolean {
  const before = run.state;
  run.state = run.fork();
  const [goesOn, ends] = branch(run, run.evaluate(exit.test), exit.test.at);
  const isCertain = goesOn.state.isDead || ends.state.isDead;
  run.state = isCertain ? State.meet(goesOn.state, ends.state) : before;
  if (isCertain) run.execute(ends.state.isDead ? body : exit.alternate);
  return isCertain;
}
