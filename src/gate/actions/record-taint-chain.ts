import * as z from "zod";
import type { TaintChain } from "../../analysis/results.js";
import { PROVER_VERSION } from "../../analysis/version.js";
import { WEAKNESSES, type WeaknessClass } from "../../analysis/weakness.js";
import { formatLocation, type Location } from "../../engagement/finding.js";
import { defineAction } from "../action.js";
import { place } from "../fields.js";

const input = z.strictObject({
  weakness: z.enum(Object.keys(WEAKNESSES) as WeaknessClass[]),
  sink: place,
  source: place.optional().describe("Needed only if several chains end at this sink."),
});

/** The traced chain that a request names. */
function findChain(chains: readonly TaintChain[], named: z.output<typeof input>): TaintChain | undefined {
  return chains.find(
    ({ weakness, sink, source }) =>
      weakness === named.weakness && startsAt(sink, named.sink) && (!named.source || startsAt(source, named.source)),
  );
}

function startsAt(a: Location, b: Location): boolean {
  return a.start_line === b.start_line && a.path === b.path;
}

export const recordTaintChain = defineAction({
  summary: "Record a taint chain that the gate's own tracer finds. A finding can then cite it by the id in `resource`.",
  input,

  async observe(named, world) {
    const chain = findChain(await (await world.pinned()).analyst.trace(), named);
    return { chain: chain ? { ...chain, cwes: WEAKNESSES[chain.weakness].cwes } : null, prover: PROVER_VERSION };
  },

  facts(state, { observed: { chain } }) {
    const known = chain && state.taintChains.sameAs(chain, state.specifierHash);
    return { yields: known?.id ?? state.taintChains.nextId, context: { traced: chain !== null } };
  },

  apply(state, { resource: id, seq, observed: { chain } }) {
    if (!chain || state.taintChains.get(id)) return;
    state.taintChains.add({ id, seq, ...chain, specifier_hash: state.specifierHash });
  },

  explain({ resource, input, observed, decision }) {
    if (!observed.chain) return [`The tracer finds no ${input.weakness} chain to ${formatLocation(input.sink)}.`];
    return decision === "allow" ? [`Recorded as ${resource}.`] : [];
  },
});
