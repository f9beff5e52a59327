// A call: its arguments are evaluated, and then each thing that it can reach is run.
import type { Call } from "../ir/ir.js";
import { anyOf } from "../values/join.js";
import { constant, NOTHING, type Value } from "../values/value.js";
import { follow, runForEach } from "./callbacks.js";
import { valueTargets } from "./function-targets.js";
import { isExact } from "./heap.js";
import type { Arguments } from "./invoke.js";
import { elementOf } from "./members.js";
import { methodTargets, superTargets } from "./method-targets.js";
import type { Run } from "./run.js";
import type { Alternative, Site } from "./site.js";
import { callUnknown } from "./unknown-calls.js";

const MAX_ALTERNATIVES = 12;
const MAX_SPREAD_ITEMS = 100;

/** The arguments that `*list` or `**record` stands for, if they are known exactly. */
function unspread(
  run: Run,
  { options: [only, other] }: Value,
  name: string | undefined,
): Partial<Arguments> | undefined {
  const cell = only && !other ? run.heap.cell(only) : undefined;
  if (!cell || !isExact(cell)) return undefined;
  const isSequence = cell.shape === "list" || cell.shape === "tuple";
  if (!name) return isSequence && cell.items.length < MAX_SPREAD_ITEMS ? { args: cell.items } : undefined;
  const slots = [...cell.slots.values()];
  if (name !== "**" || cell.shape !== "record" || !slots.every(({ isCertain }) => isCertain)) return undefined;
  return { named: new Map(slots.map(({ key, value }) => [String(key.value), value])) };
}

function evaluateArguments(run: Run, { args: written, at }: Call): Arguments {
  const args: Value[] = [];
  const named = new Map<string, Value>();
  let hasSpread = false;
  for (const { value: expression, name, spread = false } of written) {
    const value = run.evaluate(expression);
    const known = spread || name === "**" ? unspread(run, value, name) : undefined;
    hasSpread ||= spread && !known;
    if (known) {
      args.push(...(known.args ?? []));
      for (const [keyword, given] of known.named ?? []) named.set(keyword, given);
    } else if (name) named.set(name, named.has(name) ? anyOf([named.get(name) ?? NOTHING, value]) : value);
    else args.push(spread ? elementOf(run, value, at) : value);
  }
  return { args, named, hasSpread };
}

function targetsOf(site: Site, subject: Value): Alternative[] {
  const { callee } = site.call;
  if (callee.kind === "super") return superTargets(site, callee.owner, subject, "__init__");
  if (callee.kind !== "member") return valueTargets(site, subject);
  const { object, name } = callee;
  return object.kind === "super" ? superTargets(site, object.owner, subject, name) : methodTargets(site, subject, name);
}

export function evaluateCall(run: Run, call: Call): Value {
  const { callee } = call;
  const holder = callee.kind === "member" ? callee.object : callee;
  const subject = run.evaluate(holder.kind === "super" ? holder.self : holder);
  const { args, named, hasSpread } = evaluateArguments(run, call);
  if (run.state.isDead) return NOTHING;
  const site: Site = { run, call, at: call.at, args, named, hasSpread };
  const forced = run.options.forced?.get(call);
  if (forced) follow(site, forced, subject);
  if (runForEach(site, subject)) return constant(undefined);
  const isWatched = run.options.watches?.(call.at) ?? false;
  if (isWatched) run.watchedCalls.push(run.heap.nextId);
  const alternatives = targetsOf(site, subject);
  const isHopeless = alternatives.length === 0 || alternatives.length > MAX_ALTERNATIVES;
  const result = isHopeless ? callUnknown(site, subject, "its target is not known") : run.eachOf(alternatives);
  if (isWatched) run.watchedCalls.pop();
  return result;
}
