import type { Behaviour } from "../../library/table.js";
import type { Value } from "../../values/value.js";
import type { Site } from "../site.js";

/** A call of a library function. The receiver has no options if the function is not a method. */
export interface Invocation extends Site {
  readonly name: string;
  readonly behaviour: Behaviour;
  readonly receiver: Value;
}

/** The result of a call, after its effects on the run. Undefined, before any effect, if these arguments are not modelled. */
export type Model = (invocation: Invocation) => Value | undefined;

/** Whether the receiver is a value that the function works on, and not the module or class that it is found in. */
export function isMethod({ name }: Invocation): boolean {
  return /^(string|list|tuple|set|map|record|builder|pattern|Match|Path|Url|\*)\.|^java\.(io\.File|nio\.file\.Path|net\.UR[IL])\.(?!of$|create$)/.test(
    name,
  );
}

/** The receiver of a method followed by its arguments, or the arguments of a function. */
export function operandsOf(invocation: Invocation): Value[] {
  return isMethod(invocation) ? [invocation.receiver, ...invocation.args] : [...invocation.args];
}
