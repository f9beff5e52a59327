import { type Assignment, type Expression, type ExpressionOf, WHOLE_EXPORT } from "../ir/ir.js";
import { isEdited } from "../program/edits.js";
import { anyOf } from "../values/join.js";
import { withReason } from "../values/text.js";
import {
  type Cell,
  cellOf,
  constant,
  isNullish,
  isNumber,
  NOTHING,
  oneOf,
  unknown,
  type Value,
} from "../values/value.js";
import { evaluateCall } from "./calls.js";
import { numberFrom, opaque, stringify } from "./conversions.js";
import { branch, negate, split, verdict } from "./guards.js";
import { isExact, keysOf, loosen, withEntry } from "./heap.js";
import { runLater } from "./invoke.js";
import { elementOf, readIndex, readLibraryName, readMember } from "./members.js";
import { binary, typeOf } from "./operators.js";
import type { Run } from "./run.js";
import { deadBranch } from "./statements.js";
import { absorb, writeIndex, writeMember } from "./stores.js";
import { coerce } from "./types.js";
import { capture, readVariable, valueOfDefinition, writeVariable } from "./variables.js";

export function evaluate(run: Run, expression: Expression): Value {
  const { at } = expression;
  const all = (operands: readonly Expression[]): Value[] => operands.map((operand) => run.evaluate(operand));
  switch (expression.kind) {
    case "literal":
      return oneOf(
        [{ kind: "constant", value: expression.value, isCharacter: expression.isCharacter }],
        [{ type: "closed_set", at, why: "The value is a literal.", isIncidental: true }],
      );
    case "pattern":
      if (isEdited(run.world.program, expression)) return unknown("a pattern that is changed later", at);
      return oneOf([{ kind: "pattern", source: expression.source, flags: expression.flags }]);
    case "variable":
      return readVariable(run, expression.variable, at);
    case "global": {
      const definition = run.world.program.global(expression.name, at);
      return definition.kind === "library"
        ? readLibraryName(run, definition.name, expression)
        : valueOfDefinition(run, definition, at);
    }
    case "import":
      return evaluateImport(run, expression);
    case "member":
      return readMember(run, run.evaluate(expression.object), expression.name, expression);
    case "index":
      return readIndex(run, run.evaluate(expression.object), run.evaluate(expression.key), expression);
    case "element":
      return run.elements.get(expression) ?? elementOf(run, run.evaluate(expression.object), at, expression.ofKeys);
    case "super":
      return opaque(run, "a member of the base class", [run.evaluate(expression.self)], at);
    case "call":
      return evaluateCall(run, expression);
    case "template":
      return stringify(
        run,
        expression.parts.map((part) => stringify(run, [run.evaluate(part)], at)),
        at,
      );
    case "binary": {
      const [left = NOTHING, right = NOTHING] = all([expression.left, expression.right]);
      return run.state.isDead ? NOTHING : binary(run, expression.operator, left, right, at);
    }
    case "unary":
      return expression.operator === "not"
        ? negate(run, run.evaluate(expression.operand), at)
        : typeOf(run.evaluate(expression.operand), at);
    case "logical":
      return evaluateLogical(run, expression);
    case "conditional":
      return evaluateConditional(run, expression);
    case "list":
      return evaluateList(run, expression);
    case "record":
      return evaluateRecord(run, expression);
    case "function": {
      const { fn } = expression;
      capture(run, fn);
      if (run.options.forced?.get(expression) === fn) runLater(run, { fn, frame: run.frame }, at);
      return oneOf([{ kind: "function", fn, frame: run.frame }]);
    }
    case "class":
      all(expression.cls.bases);
      return oneOf([{ kind: "class", cls: expression.cls }]);
    case "assign":
      return evaluateAssignment(run, expression);
    case "sequence":
      run.execute(expression.statements);
      return run.evaluate(expression.result);
    case "cast": {
      const value = run.evaluate(expression.value);
      const cast = coerce(run, value, expression.type, at);
      return cast !== value && [value, cast].some(({ options }) => options.some(isNumber))
        ? oneOf(cast.options, cast.reasons)
        : cast;
    }
    case "opaque": {
      const operands = all(expression.operands);
      if (expression.yields === "number") return numberFrom(operands, at);
      if (expression.yields === "caught") return unknown(expression.why, at, { taints: run.thrown });
      const value = opaque(run, expression.why, operands, at);
      return expression.yields === "boolean"
        ? verdict([], [])
        : expression.yields
          ? unknown(expression.why, at)
          : value;
    }
    case "unsupported":
      run.doubt("unsupported", `${expression.what} is not supported`, at);
      return opaque(run, expression.what, all(expression.operands), at);
  }
}

function evaluateImport(run: Run, expression: ExpressionOf<"import">): Value {
  const imported = run.world.program.define(expression);
  const whole = imported.kind === "module" ? imported.module.exports.get(WHOLE_EXPORT) : undefined;
  const value = valueOfDefinition(run, imported, expression.at);
  if (!whole || imported.kind !== "module") return value;
  const exported = readVariable(run, whole, expression.at);
  return imported.module.exports.size > 1 ? anyOf([exported, value]) : exported;
}

function evaluateLogical(run: Run, { operator, left, right, at }: ExpressionOf<"logical">): Value {
  const first = run.evaluate(left);
  const [yes, no] =
    operator === "nullish"
      ? split(run, first, (option) => (option.kind === "unknown" ? undefined : !isNullish(option)))
      : branch(run, first, at);
  const [goesOn, stops] = operator === "and" ? [yes, no] : [no, yes];
  run.state = goesOn.state;
  const value = run.evaluate(right);
  return run.meet([stops, { state: run.state, value }]);
}

function evaluateConditional(run: Run, { test, consequent, alternate }: ExpressionOf<"conditional">): Value {
  const sides = branch(run, run.evaluate(test), test.at);
  const isDecided = sides.some(({ state }) => state.isDead);
  const paths = sides.map(({ state }, index) => {
    run.state = state;
    const value = run.evaluate(index === 0 ? consequent : alternate);
    return { state: run.state, value };
  });
  const value = run.meet(paths);
  // In `a ? 7 : 0.5`, Java turns the 7 into a double.
  const mayPromote =
    test.at.fn.module.dialect.machineIntegers && [consequent, alternate].some(({ kind }) => kind !== "literal");
  if (mayPromote && value.options.length > 0 && value.options.every(isNumber)) return numberFrom([value], test.at);
  if (isDecided) return withReason(value, deadBranch(test.at));
  const isClosed = test.kind !== "opaque" && value.options.every(({ kind }) => kind === "constant");
  return isClosed
    ? withReason(value, { type: "closed_set", at: test.at, why: "This test chooses between literals." })
    : value;
}

function evaluateList(run: Run, { collection, items, at }: ExpressionOf<"list">): Value {
  const placed: Value[] = [];
  const unplaced: Value[] = [];
  for (const { value: item, spread } of items) {
    const value = run.evaluate(item);
    const [only] = value.options;
    const inner = only && value.options.length === 1 ? run.heap.cell(only) : undefined;
    if (spread && !(inner?.shape === "list" && isExact(inner))) unplaced.push(elementOf(run, value, at));
    else
      for (const each of spread ? (inner?.items ?? []) : [value]) (unplaced.length > 0 ? unplaced : placed).push(each);
  }
  const cell = cellOf(collection, { items: placed, rest: anyOf(unplaced), isImmutable: collection === "tuple" });
  return run.heap.allocate(collection === "set" ? loosen(cell) : cell);
}

function evaluateRecord(run: Run, { entries, at }: ExpressionOf<"record">): Value {
  let cell: Cell = cellOf("record");
  for (const entry of entries) {
    const key = entry.key && run.evaluate(entry.key);
    const value = run.evaluate(entry.value);
    const [only] = value.options;
    const inner = !key && only && value.options.length === 1 ? run.heap.cell(only) : undefined;
    run.spend(cell.slots.size / 64);
    if (key) cell = withEntry(cell, key, value, at);
    else if (
      inner?.shape === "record" &&
      isExact(inner) &&
      [...inner.slots.values()].every(({ isCertain }) => isCertain)
    )
      cell = { ...cell, slots: new Map([...cell.slots, ...inner.slots]) };
    else
      cell = withEntry(
        cell,
        anyOf([opaque(run, "a key of a spread object", [value], at), ...(inner ? keysOf(inner) : [])]),
        opaque(run, "a member of a spread object", [value], at),
        at,
      );
  }
  return run.heap.allocate(cell);
}

function evaluateAssignment(run: Run, assignment: Assignment): Value {
  const { target, value: source, at } = assignment;
  // Python evaluates the value before the target; the others, after it.
  const early = at.fn.module.dialect.sequenceOperators ? run.evaluate(source) : undefined;
  const object = target.kind === "member" || target.kind === "index" ? run.evaluate(target.object) : NOTHING;
  const key = target.kind === "index" ? run.evaluate(target.key) : NOTHING;
  const value = early ?? run.evaluate(source);
  if (run.state.isDead) return NOTHING;
  if (run.options.hops && at.fn === run.root)
    run.stored.set(assignment, anyOf([run.stored.get(assignment) ?? NOTHING, run.heap.snapshot(value, at)]));
  if (target.kind === "variable") return writeVariable(run, target.variable, value, at);
  if (target.kind === "member") writeMember(run, object, target.name, value, at);
  else if (target.kind === "index") {
    writeIndex(run, object, key, value, at);
    // In `table[a][b] = …` the row may be unknown, and is then read anew each time.
    const table = target.object.kind === "index" ? target.object.object : undefined;
    if (run.isTracing && table?.kind === "variable") absorb(run, readVariable(run, table.variable, at), [value], at);
  } else if (target.kind === "global")
    writeMember(
      run,
      at.fn.self ? readVariable(run, at.fn.self, at) : constant(undefined),
      target.name,
      value,
      at,
      true,
    );
  else run.doubt("unsupported", "this kind of assignment is not supported", at);
  return value;
}
