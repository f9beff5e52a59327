import { type Fn, type Span, type Variable, WHOLE_EXPORT } from "../ir/ir.js";
import { nodesIn, where } from "../ir/walk.js";
import { type Methods, NEVER } from "../program/exposure.js";
import type { Definition } from "../program/program.js";
import { anyOf, join } from "../values/join.js";
import { withHop, withReason } from "../values/text.js";
import {
  another,
  type Cell,
  constant,
  contentsOf,
  type Frame,
  NOTHING,
  oneOf,
  type Taint,
  unknown,
  type Value,
} from "../values/value.js";
import { assignedBy } from "./assigned.js";
import type { Run } from "./run.js";
import { markLocal } from "./sources.js";
import { coerce } from "./types.js";

function frameOf(run: Run, variable: Variable): Frame | undefined {
  let frame: Frame | undefined = run.frame;
  while (frame && frame.fn !== variable.owner) frame = frame.enclosing;
  return frame;
}

export function storeOf(run: Run, variable: Variable): Taint {
  const name = variable.name === WHOLE_EXPORT ? `the module ${variable.owner.module.path}` : variable.name;
  return { origin: run.world.origin(variable, "store", variable.at, name), trail: undefined, isHeld: true };
}

export function readVariable(run: Run, variable: Variable, at: Span): Value {
  const frame = frameOf(run, variable);
  const local = frame && run.state.variables.get(frame.base + variable.slot);
  const value = local ?? (frame === run.frame ? NOTHING : readOuter(run, variable, at));
  const hasObject = value.options.some(({ kind }) => kind === "object" || kind === "frozen");
  const reflection =
    run.isTracing || (variable.isConstant && !hasObject)
      ? undefined
      : variable.reflectedAt.find((site) => !run.options.watches?.(site));
  const writers = run.world.mutation.writersOf(variable);
  if (value.options.length > 0 && !reflection && !writers) return value;
  const unlisted = reflection ? `the code at line ${reflection.line} can change it` : writers?.unlisted;
  const isListed =
    writers && !unlisted && (value.options.length > 0 || variable.writes.every(({ at }) => at.fn !== variable.owner));
  const assigned = isListed ? assignedBy(run, writers.assignments) : undefined;
  if (assigned?.options.length) return anyOf([value, coerce(run, assigned, variable.type, variable.at)]);
  const [writer] = writers?.assignments ?? [];
  const instability = unlisted ?? (writer && `${where(writer.at)} may assign it`);
  const why = `${variable.name || "a value"}, which is not known here (${instability ?? "no assignment to it was followed"})`;
  // Nothing can be put into a function or an imported module by calling it.
  const isCode = run.world.program.follow({ kind: "variable", variable }).kind !== "variable";
  return anyOf([
    value,
    coerce(run, unknown(why, at, { taints: isCode ? [] : [storeOf(run, variable)] }), variable.type, variable.at),
  ]);
}

/** A variable of a function whose run is not part of this one. */
function readOuter(run: Run, variable: Variable, at: Span): Value {
  const summary = run.world.summary(variable.owner);
  if (!summary) return run.world.early(variable) ?? NOTHING;
  let closure: Fn | undefined = at.fn;
  while (closure && closure.parent !== variable.owner) closure = closure.parent;
  const value = (closure && summary.captured.get(closure)?.get(variable)) ?? summary.assigned.get(variable) ?? NOTHING;
  if (run.options.watches || run.summarizes) {
    for (const module of summary.modules) if (run.modules.size < 200) run.modules.add(module);
    for (const assumption of summary.assumptions) run.assumptions.add(assumption);
  }
  if (summary.gap) return anyOf([value, unknown(`${variable.name}, which is ${summary.gap}`, at)]);
  return variable.isReassigned ? another(value) : value;
}

export function methodsOf(run: Run, value: Value): Methods {
  const cells = value.options.flatMap((option) => run.heap.cell(option) ?? []);
  const isObject = ({ shape }: Cell): boolean => shape === "record" && run.frame.fn.module.dialect.prototypes;
  const isInert = ({ options }: Value): boolean =>
    options.every((held) => held.kind === "constant" || (held.kind === "function" && !held.fn.self?.reads.length));
  if (cells.every((cell) => isObject(cell) && contentsOf(cell).every(isInert))) return "inert";
  return cells.some((cell) => isObject(cell) || cell.shape === "instance") ? "any" : "built-in";
}

export function writeVariable(run: Run, variable: Variable, given: Value, at: Span): Value {
  let value = coerce(run, given, variable.type, variable.at);
  if (variable.name !== "" && variable !== variable.owner.self) {
    value = withHop(value, at, `assigned to ${variable.name}`);
    if (
      value.options.every(
        (option) =>
          option.kind === "constant" || (option.kind === "object" && run.heap.cell(option)?.shape !== "instance"),
      )
    ) {
      value = withReason(value, {
        type: "closed_set",
        at,
        why: `The variable ${variable.name} is given only literals here.`,
        isIncidental: value.options.length === 1,
      });
    }
  }

  const isOwn = variable.owner === run.frame.fn;
  const isUnstable = !isOwn || run.world.mutation.writersOf(variable) !== undefined || variable.reflectedAt.length > 0;
  if (value.options.some(({ kind }) => kind === "object")) {
    const exposure = isUnstable ? 0 : run.world.exposure.of(variable, methodsOf(run, value));
    if (exposure !== NEVER)
      run.heap.escape(value, at, exposure, `from ${variable.name || "an object"}, which other code may change`, [
        storeOf(run, variable),
      ]);
  }
  if (!isOwn) {
    run.keep(value, at);
    if (run.isInRoot) run.flow(value, storeOf(run, variable).origin, at, `stored in ${variable.name}`);
    return value;
  }
  setSlot(run, run.frame.base + variable.slot, value);
  if (run.summarizes && run.isInRoot && (variable.isCaptured || variable.publicNames.length > 0)) {
    run.assigned.set(variable, join(run.assigned.get(variable) ?? NOTHING, value));
  }
  return value;
}

export function setSlot(run: Run, slot: number, value: Value): void {
  run.state.variables.set(slot, value);
  for (const { variables } of run.handlers) variables.set(slot, join(variables.get(slot) ?? NOTHING, value));
}

const freeVariables = new WeakMap<Fn, Variable[]>();

/** The variables of the enclosing function that a closure, or one inside it, reads. */
export function freeVariablesOf(closure: Fn): Variable[] {
  let found = freeVariables.get(closure);
  if (found) return found;
  const nodes = nodesIn(closure.body);
  for (const node of nodes) if (node.kind === "function") for (const inner of nodesIn(node.fn.body)) nodes.push(inner);
  found = [
    ...new Set(
      nodes.flatMap((node) =>
        node.kind === "variable" && node.variable.owner === closure.parent ? [node.variable] : [],
      ),
    ),
  ];
  freeVariables.set(closure, found);
  return found;
}

/** The variables that will hold, whenever the closure runs, what they hold now. */
export function settledFor(run: Run, closure: Fn, frame: Frame): Map<Variable, Value> {
  const settled = new Map<Variable, Value>();
  for (const variable of freeVariablesOf(closure)) {
    const value = variable.isReassigned ? undefined : run.state.variables.get(frame.base + variable.slot);
    const isPending = value?.options.some((option) => option.kind === "constant" && option.value === undefined);
    if (value && !isPending) settled.set(variable, run.state.current(value));
  }
  return settled;
}

/** Records what a closure finds in its variables, which includes what the guards before it have shown. */
export function capture(run: Run, closure: Fn): void {
  if (!run.summarizes || !run.isInRoot) return;
  const settled = settledFor(run, closure, run.frame);
  const earlier = run.captured.get(closure);
  run.captured.set(
    closure,
    earlier
      ? new Map(
          [...settled].flatMap(([variable, value]) =>
            earlier.has(variable) ? [[variable, join(earlier.get(variable) ?? NOTHING, value)]] : [],
          ),
        )
      : settled,
  );
}

/** The value of what a name is declared to be. */
export function valueOfDefinition(run: Run, definition: Definition, at: Span): Value {
  switch (definition.kind) {
    case "variable":
      return readVariable(run, definition.variable, at);
    case "unresolved":
      return unknown("from an import or a name that could not be resolved", at);
    case "library":
      return libraryValue(run, definition.name, at);
    case "module": {
      run.modules.add(definition.module);
      return oneOf([definition]);
    }
    default:
      return oneOf([definition]);
  }
}

function libraryValue(run: Run, name: string, at: Span): Value {
  const behaviour = run.world.program.catalog.find(at.fn.module, name);
  if (behaviour?.constant !== undefined) return constant(behaviour.constant);
  if (!behaviour?.isFixed) return markLocal(run, unknown(`from ${name}`, at, { library: name }), name, at);
  run.assumptions.add("Nobody hostile chooses where the program is installed or started.");
  return unknown(name, at, { type: "string", marks: ["fixed"] });
}
