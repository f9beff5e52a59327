import { FindgateError } from "../../errors.js";
import type { Actor } from "../../gate/actor.js";
import type { Answer } from "../../gate/answer.js";
import type { FindingDetail } from "../../gate/detail.js";
import type { Gate } from "../../gate/gate.js";
import type { FindingSummary } from "../../gate/listing.js";
import type { Selection } from "../../gate/selection.js";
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

const PAGE = 1_000;

export function withDesk<T>(call: Call<DoorOptions, readonly unknown[]>, use: (desk: Desk) => Promise<T>): Promise<T> {
  return withDoor(call, { principal: "operator" }, async (door, gate) =>
    use(gate ? await localDesk(gate, door.actor()) : remoteDesk(door.actor())),
  );
}

/** Whoever can open the journal can read it, so looking adds no entry. */
async function localDesk(gate: Gate, reviewer: Actor): Promise<Desk> {
  const [{ listFindings }, { detailOf }] = await Promise.all([
    import("../../gate/listing.js"),
    import("../../gate/detail.js"),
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
    show: async (finding) => resultOf(await reviewer.showFinding({ finding })),
    async select(filter) {
      const findings: FindingSummary[] = [];
      let cursor: string | undefined;
      do {
        const page = resultOf(await reviewer.listFindings({ ...filter, cursor, limit: PAGE }));
        findings.push(...page.findings);
        cursor = page.next_cursor ?? undefined;
      } while (cursor !== undefined);
      return findings;
    },
  };
}

function resultOf<Result>({ result, message }: Answer<Result>): Result {
  if (result === undefined) throw new FindgateError("input", "read-denied", message);
  return result;
}
