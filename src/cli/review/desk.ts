import { listAll, resultOf } from "../../client/reading.js";
import type { Actor } from "../../gate/actor.js";
import type { Gate } from "../../gate/gate.js";
import type { FindingDetail } from "../../gate/views/detail.js";
import type { FindingSummary } from "../../gate/views/listing.js";
import type { Selection } from "../../gate/views/selection.js";
import type { Call } from "../call.js";
import { type DoorOptions, withDoor } from "../with-door.js";

export interface ReviewFilter extends Selection {
  readonly path?: string | undefined;
  readonly withheld?: boolean | undefined;
}

/** What a reviewer works with, whether the gate is here or on a server. */
export interface Desk {
  readonly reviewer: Pick<Actor, "reviewFinding">;
  readonly select: (filter: ReviewFilter) => Promise<FindingSummary[]>;
  readonly show: (finding: string) => Promise<FindingDetail>;
}

export function withDesk<T>(call: Call<DoorOptions, readonly unknown[]>, use: (desk: Desk) => Promise<T>): Promise<T> {
  return withDoor(call, { principal: "operator" }, async (door, gate) =>
    use(gate ? await localDesk(gate, door.actor()) : remoteDesk(door.actor())),
  );
}

/** Whoever can open the journal can read it, so looking adds no entry. */
async function localDesk(gate: Gate, reviewer: Actor): Promise<Desk> {
  const [{ listFindings }, { detailOf }] = await Promise.all([
    import("../../gate/views/listing.js"),
    import("../../gate/views/detail.js"),
  ]);
  return {
    reviewer,
    select: async (filter) => listFindings(await gate.moment(), filter),
    show: async (finding) => detailOf(gate.casebook, await gate.moment(), finding),
  };
}

function remoteDesk(reviewer: Actor): Desk {
  return {
    reviewer,
    select: (filter) => listAll(reviewer, filter),
    show: async (finding) => resultOf(await reviewer.showFinding({ finding })),
  };
}
