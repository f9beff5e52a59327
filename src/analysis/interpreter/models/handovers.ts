// Libraries that hand data on in ways that no proof follows. These models serve the tracer alone: to a proof,
// the call stays unknown.
import type { Call, Expression, Fn } from "../../ir/ir.js";
import { nameOf } from "../../ir/walk.js";
import { knownString, NOTHING, type Origin, unknown, type Value } from "../../values/value.js";
import { opaque } from "../conversions.js";
import { passArguments, positional } from "../invoke.js";
import { elementOf } from "../members.js";
import { sourceValue } from "../sources.js";
import { absorb } from "../stores.js";
import { onlyCell } from "./collections.js";
import { type Invocation, type Model, operandsOf } from "./model.js";

function functionsIn(value: Value | undefined): Fn[] {
  return value?.options.flatMap((option) => (option.kind === "function" ? [option.fn] : [])) ?? [];
}

/** Events are told apart by their names alone. */
function eventOf({ run, args, at }: Invocation): Origin | undefined {
  const name = knownString(args[0]);
  return name === undefined ? undefined : run.world.origin(`event ${name}`, "store", at, name);
}

function isConnectionListener(registration: Expression["parent"]): boolean {
  const event = registration?.kind === "call" ? registration.args[0]?.value : undefined;
  return event?.kind === "literal" && event.value === "connection";
}

/** Whether the call listens on the peer that a server's `connection` event handed over. */
function listensToPeer({ callee }: Call): boolean {
  const peer = callee.kind === "member" && callee.object.kind === "variable" ? callee.object.variable : undefined;
  const { parameters = [], creation } = peer?.owner ?? {};
  return parameters[0]?.variable === peer && isConnectionListener(creation?.parent);
}

export const HANDOVER_MODELS = {
  /** `setTimeout(f, delay, …)`, `submit(f, …)` and `Thread(target=f, args=(…))`. */
  "calls-back": ({ run, call, args, named, at }) => {
    const position = args.findIndex((value) => functionsIn(value).length > 0);
    const delays = /^set(Timeout|Interval)$/.test(nameOf(call.callee) ?? "") ? 1 : 0;
    const listed = named.get("args");
    const given = listed
      ? (onlyCell(run, listed)?.items ?? [elementOf(run, listed, at)])
      : args.slice(position + 1 + delays);
    for (const fn of functionsIn(named.get("target") ?? args[position]))
      passArguments(run, fn, positional(...given), at);
    return undefined;
  },
  emits: (invocation) => {
    const { run, args, at } = invocation;
    const event = eventOf(invocation);
    if (event && args[1] && run.isInRoot) run.flow(args[1], event, at, `sent with the event ${event.note}`);
    return undefined;
  },
  listens: (invocation) => {
    const { run, call, args, at } = invocation;
    const origin = eventOf(invocation);
    if (!origin) return undefined;
    const message = listensToPeer(call)
      ? sourceValue(run, { source: "any" }, call)
      : unknown("what an event carries", at, { taints: [{ origin, trail: undefined }] });
    for (const fn of functionsIn(args[1])) passArguments(run, fn, positional(message), at);
    return undefined;
  },
  /** What is looked up by name is mostly the tree's own, so calls on it may mean the tree's methods. */
  reflects: ({ run, args, at }) => (run.isTracing ? opaque(run, "found by its name", args.slice(0, 1), at) : undefined),
  /** It reads from the database, and not from what its receiver was given. */
  fetches: ({ run, at }) => (run.isTracing ? unknown("from the database", at) : undefined),
  /** `System.arraycopy` and `getChars`, which both take the target third. */
  "copies-into": (invocation) => {
    const { run, args, at } = invocation;
    const [source = NOTHING, target = NOTHING] = [operandsOf(invocation)[0], args[2]];
    run.heap.escape(target, at, 0, undefined, run.heap.taintsIn(source, at));
    absorb(run, target, [source], at);
    return undefined;
  },
} satisfies Record<string, Model>;
