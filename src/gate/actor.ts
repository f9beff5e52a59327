// A method for each action, over any way of submitting a request. It imports types only, so clients stay light.
import type * as z from "zod";
import type { ACTIONS, ActionName } from "./actions/index.js";
import type { Answer } from "./answer.js";

type CamelCase<Name extends string> = Name extends `${infer Head}_${infer Rest}`
  ? `${Head}${Capitalize<CamelCase<Rest>>}`
  : Name;

type ActionOf<Name extends ActionName> = (typeof ACTIONS)[Name];

export type InputOf<Name extends ActionName> = z.input<ActionOf<Name>["input"]>;

export type ResultOf<Name extends ActionName> = Awaited<ReturnType<NonNullable<ActionOf<Name>["reply"]>>>;

interface Retry {
  /** Makes a retry safe: the same request under the same key gets the first answer again. */
  readonly idempotency_key?: string;
}

type Method<Name extends ActionName> =
  Record<string, never> extends InputOf<Name>
    ? (input?: InputOf<Name> | Retry) => Promise<Answer<ResultOf<Name>>>
    : (input: InputOf<Name> & Retry) => Promise<Answer<ResultOf<Name>>>;

/** One principal's way to the gate. Its requests are decided in the order of the calls. A denial is a value. */
export type Actor = { readonly [Name in ActionName as CamelCase<Name>]: Method<Name> } & {
  /** Submits `{action, …input}`, or anything else: a malformed request is journaled and denied. */
  submit(request: unknown): Promise<Answer>;
};

export function createActor(actions: readonly string[], submit: (request: unknown) => Promise<Answer>): Actor {
  const methods = actions.map((action) => [
    action.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase()),
    (input?: object) => submit({ ...input, action }),
  ]);
  return { ...Object.fromEntries(methods), submit };
}
