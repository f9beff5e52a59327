import type { Case, Span, Statement, Variable } from "../ir/ir.js";
import { nodesIn } from "../ir/walk.js";
import { uniteTaints } from "../values/blur.js";
import { withReason } from "../values/text.js";
import { NONE, NOTHING, type Reason, type Value } from "../values/value.js";
import { branch } from "./guards.js";
import { executeLoop } from "./loops.js";
import type { Run } from "./run.js";
import { returned } from "./sinks.js";
import { State } from "./state.js";

type StatementOf<Kind> = Extract<Statement, { kind: Kind }>;

export function execute(run: Run, statement: Statement): void {
  switch (statement.kind) {
    case "evaluate":
      run.evaluate(statement.value);
      return;
    case "if":
      executeIf(run, statement);
      return;
    case "switch":
      executeSwitch(run, statement);
      return;
    case "block": {
      const before = run.jumps.length;
      run.execute(statement.body);
      const pending = run.jumps.splice(before);
      for (const jump of pending) if (jump.label !== statement.label) run.jumps.push(jump);
      run.meet([{ state: run.state, value: NOTHING }, ...pending.filter(({ label }) => label === statement.label)]);
      return;
    }
    case "loop":
      executeLoop(run, statement);
      return;
    case "jump":
      leave(run, statement.label, NOTHING);
      return;
    case "return":
      leave(run, undefined, returned(run, run.evaluate(statement.value), statement.value.at));
      return;
    case "throw": {
      const exception = run.evaluate(statement.value);
      run.mayThrow(exception, statement.value.at);
      run.heap.escape(exception, statement.value.at);
      run.state = State.dead();
      return;
    }
    case "try":
      executeTry(run, statement);
  }
}

function leave(run: Run, label: symbol | undefined, value: Value): void {
  if (!run.state.isDead) run.jumps.push({ label, state: run.state, value });
  run.state = State.dead();
}

const assignedIn = new WeakMap<Statement, Variable[]>();

export function deadBranch(at: Span): Reason {
  return { type: "closed_set", at, why: "This test always comes out the same way, so the other branch never runs." };
}

/** A test that cannot fail is a reason for what the variables under it hold afterwards. */
function creditTest(run: Run, statement: Statement, at: Span, jumpsBefore: number): void {
  if (!run.options.watches) return;
  const assigned =
    assignedIn.get(statement) ??
    nodesIn([statement]).flatMap((node) =>
      node.kind === "assign" && node.target.kind === "variable" ? [node.target.variable] : [],
    );
  assignedIn.set(statement, assigned);
  const jumps = run.jumps.splice(jumpsBefore);
  for (const { variables } of [run.state, ...jumps.map(({ state }) => state)]) {
    for (const { slot, owner } of assigned) {
      const value = owner === run.frame.fn && variables.get(run.frame.base + slot);
      if (value) variables.set(run.frame.base + slot, withReason(value, deadBranch(at)));
    }
  }
  for (const jump of jumps)
    run.jumps.push(jump.label ? jump : { ...jump, value: withReason(jump.value, deadBranch(at)) });
}

function executeIf(run: Run, statement: StatementOf<"if">): void {
  const { test, consequent, alternate } = statement;
  const sides = branch(run, run.evaluate(test), test.at);
  const isDecided = sides.some(({ state }) => state.isDead);
  const before = run.jumps.length;
  run.meet(
    sides.map(({ state }, index) => {
      run.state = state;
      run.execute(index === 0 ? consequent : alternate);
      return { state: run.state, value: NOTHING };
    }),
  );
  if (isDecided) creditTest(run, statement, test.at, before);
}

function executeSwitch(run: Run, statement: StatementOf<"switch">): void {
  const before = run.jumps.length;
  const entries = new Map<Case, State>();
  for (const clause of statement.cases) {
    if (!clause.test) continue;
    const [yes, no] = branch(run, run.evaluate(clause.test), clause.test.at);
    entries.set(clause, yes.state);
    run.state = no.state;
  }
  const unmatched = run.state;
  const isDecided = [unmatched, ...entries.values()].filter(({ isDead }) => !isDead).length === 1;
  const fallback = statement.cases.find(({ test }) => !test);
  if (fallback) entries.set(fallback, unmatched);
  run.state = State.dead();
  for (const clause of statement.cases) {
    run.state = State.meet(run.state, entries.get(clause) ?? State.dead());
    run.execute(clause.body);
  }
  if (!fallback) run.state = State.meet(run.state, unmatched);
  if (isDecided) creditTest(run, statement, statement.at, before);
}

/** Runs `body`, and gives a state that covers every moment at which it could have thrown. */
function interruptible(run: Run, body: () => void): State {
  const interrupted = run.fork();
  interrupted.reads.clear();
  run.handlers.push(interrupted);
  body();
  run.handlers.pop();
  return interrupted;
}

function executeTry(run: Run, { body, handlers, finalizer }: StatementOf<"try">): void {
  const guarded = (): void => {
    const earlier = run.thrown;
    run.thrown = NONE;
    const thrown = interruptible(run, () => run.execute(body));
    const paths = [{ state: run.state, value: NOTHING }];
    for (const handler of handlers) {
      run.state = thrown.clone();
      run.execute(handler);
      paths.push({ state: run.state, value: NOTHING });
    }
    run.thrown = uniteTaints(earlier, run.thrown);
    run.meet(paths);
  };
  if (finalizer.length === 0) {
    guarded();
    return;
  }
  const before = run.jumps.length;
  const uncaught = interruptible(run, guarded);
  const completed = run.state;
  for (const jump of run.jumps.splice(before)) {
    run.state = jump.state;
    run.execute(finalizer);
    leave(run, jump.label, jump.value);
  }
  run.state = uncaught;
  run.execute(finalizer);
  run.state = completed;
  run.execute(finalizer);
}
