import type { Call, Span } from "../ir/ir.js";
import type { Value } from "../values/value.js";
import type { Arguments } from "./invoke.js";
import type { Run } from "./run.js";

/** A call that is being run, with its arguments evaluated. */
export interface Site extends Arguments {
  readonly run: Run;
  readonly call: Call;
  readonly at: Span;
  /** It matches the tables by its name alone, and the tree has a method of that name too. */
  readonly isAmbiguous?: boolean | undefined;
}

/** One thing that a call may do. Running it gives the result. */
export type Alternative = () => Value;

export function argumentsOf({ args, named }: Arguments): Value[] {
  return [...args, ...named.values()];
}
