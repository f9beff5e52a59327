import type { World } from "../interpreter/world.js";
import type { Fn, Span } from "../ir/ir.js";
import { placeOf } from "../ir/walk.js";
import { MultiMap } from "../program/names.js";
import type { Hop, TaintChain } from "../results.js";
import type { Origin } from "../values/value.js";
import { WEAKNESSES, type WeaknessClass } from "../weakness.js";
import { type Edge, edgesOf, type Sink } from "./edges.js";

/** The steps that one function may spend inside those it calls. As it is fixed, time grows with the size of the tree. */
const ALLOWANCE = 1200;
const MAX_HOPS = 40;

/** A program's own configuration rightly chooses its hosts, its files and the objects that it loads. */
const HARMED_BY_LOCAL_DATA: readonly WeaknessClass[] = ["sql", "command", "code", "ldap", "xpath", "xss", "path"];

export interface Tracing {
  readonly chains: TaintChain[];
  readonly exhausted: Fn[];
}

/** The shortest chain to each sink in scope that outside data reaches. */
export function trace(
  world: World,
  isInScope: (path: string) => boolean,
  isFalse: (chain: TaintChain) => boolean,
): Tracing {
  const outgoing = new MultiMap<Origin, Edge>();
  const sources = new Set<Origin>();
  const localSources = new Set<Origin>();
  const exhausted: Fn[] = [];
  for (const fn of world.program.modules.flatMap(({ functions }) => functions)) {
    if (fn.body.length === 0) continue;
    const deep = world.run(fn, { allowance: ALLOWANCE });
    // Without looking into its calls it may still be followed to its end, and their own edges lead on.
    const { run, isExhausted } =
      deep.isExhausted && deep.run.stepsInCalls > ALLOWANCE ? world.run(fn, { allowance: 0 }) : deep;
    if (isExhausted) exhausted.push(fn);
    for (const edge of edgesOf(run)) {
      outgoing.add(edge.from, edge);
      if (edge.from.kind === "source") sources.add(edge.from);
      if (edge.from.kind === "local") localSources.add(edge.from);
    }
  }
  const chains = (Object.keys(WEAKNESSES) as WeaknessClass[]).flatMap((weakness) => {
    const local = HARMED_BY_LOCAL_DATA.includes(weakness) ? walk(weakness, localSources, outgoing) : [];
    // Where both reach a sink, the chain from outside replaces the local one.
    return [...new Map([...local, ...walk(weakness, sources, outgoing)]).values()];
  });
  const order = ({ sink }: TaintChain): string => `${sink.path}\0${String(sink.start_line).padStart(9)}`;
  return {
    chains: chains
      .filter((chain) => isInScope(chain.sink.path) && !isFalse(chain))
      .sort((a, b) => Number(order(a) > order(b)) - Number(order(a) < order(b))),
    exhausted,
  };
}

/** Breadth first, from all sources at once. The chains are keyed by the line of their sink. */
function walk(
  weakness: WeaknessClass,
  sources: ReadonlySet<Origin>,
  outgoing: MultiMap<Origin, Edge>,
): Map<string, TaintChain> {
  const arrivals = new Map<Origin, Edge | undefined>([...sources].map((source) => [source, undefined]));
  const chains = new Map<string, TaintChain>();
  for (const node of arrivals.keys()) {
    for (const edge of outgoing.get(node)) {
      const { to } = edge;
      if (!edge.carries.includes(weakness)) continue;
      if (to.kind !== "sink") {
        if (!arrivals.has(to)) arrivals.set(to, edge);
        continue;
      }
      const key = `${to.at.fn.module.path}:${to.at.line}`;
      const chain = chains.has(key) ? undefined : chainTo(to, edge, arrivals);
      // A whole script, query, path or page from the machine is what the operator meant to use.
      if (chain && (!chain.local || to.isSpliced)) chains.set(key, chain);
    }
  }
  return chains;
}

function chainTo(end: Sink, last: Edge, arrivals: ReadonlyMap<Origin, Edge | undefined>): TaintChain {
  const hop = (at: Span, note: string): Hop => ({ ...placeOf(at), note });
  const backwards: Hop[] = [];
  let origin = last.from;
  for (let edge: Edge | undefined = last; edge; edge = arrivals.get(edge.from)) {
    for (let step = edge.trail; step; step = step.previous) backwards.push(hop(step.at, step.note));
    origin = edge.from;
    if (origin.kind === "parameter") backwards.push(hop(origin.at, `received as ${origin.note}`));
  }
  const source = hop(origin.at, origin.note);
  const sink = hop(end.at, `reaches ${end.name.replace(/^\*\.|^jsx:/, "")}`);
  const isSameLine = (a: Hop, b: Hop): boolean => a.path === b.path && a.start_line === b.start_line;
  const between = backwards
    .reverse()
    .filter(
      (step, index, all) =>
        !isSameLine(step, all[index - 1] ?? source) && !(index === all.length - 1 && isSameLine(step, sink)),
    );
  const kept =
    between.length > MAX_HOPS ? [...between.slice(0, MAX_HOPS / 2), ...between.slice(-MAX_HOPS / 2)] : between;
  return {
    weakness: end.weakness,
    source,
    sink,
    hops: [source, ...kept, sink],
    ...(origin.kind === "local" && { local: true }),
  };
}
