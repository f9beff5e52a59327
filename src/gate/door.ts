import type { Caller } from "./action.js";
import type { Actor } from "./actor.js";
import type { Gate } from "./gate.js";
import type { Tool } from "./tools/tool-call.js";
import { toolsFor } from "./tools/tools.js";

/** A gate, near or far, as one principal meets it. */
export interface Door {
  readonly principal: string;
  tools(): Promise<readonly Tool[]>;
  /** A new line of requests, which are decided in order. */
  actor(signal?: AbortSignal): Actor;
}

export function localDoor(gate: Gate, caller: Caller): Door {
  return {
    principal: caller.principal,
    async tools() {
      const { state, policies } = await gate.moment();
      const principal = state.principals.get(caller.principal);
      return principal ? toolsFor(policies, principal) : [];
    },
    actor: (signal) => gate.actor(caller, signal),
  };
}
