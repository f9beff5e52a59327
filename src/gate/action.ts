import type * as z from "zod";
import type { Finding } from "../engagement/finding.js";
import type { State } from "../engagement/state.js";
import type { Entry, Via } from "../journal/entry.js";
import type { Value } from "../policy/policy-set.js";
import type { World } from "./observing/world.js";

/** The version of whatever replay derives again: facts, state and seeds. docs/architecture.md says when it rises. */
export const RULES = 1;

/** Who is asking. The door that a request came through sets this; nothing in a request can. */
export interface Caller {
  readonly principal: string;
  readonly via: Via;
  /** The id of the token that was presented. */
  readonly token?: string | undefined;
  /** The hunt that the call is part of. */
  readonly hunt?: string | undefined;
}

/** A request as the journal holds it: redacted, with what the gate saw and the time of its entry. */
export interface Asked<Input = unknown, Observed = unknown> extends Caller {
  readonly action: string;
  readonly input: Input;
  readonly observed: Observed;
  readonly time: string;
}

export type Attributes = Record<string, Value>;

/** What an action tells Cedar. With neither `finding` nor `candidate`, the resource is the engagement. */
export interface Facts {
  readonly context?: Attributes;
  readonly finding?: Finding;
  readonly candidate?: Attributes;
  /** What the entry names as its resource if it is allowed, such as the id of the thing that it creates. */
  readonly yields?: string;
}

/** What Cedar was given, as an entry's `facts` holds it. */
export interface GivenFacts {
  readonly principal: { readonly type: "Agent" | "Person"; readonly roles: readonly string[] };
  readonly resource: { readonly type: string; readonly attrs: Attributes };
  readonly context: Attributes;
}

/** An entry as the gate writes it. */
export interface GateEntry<Input = unknown, Observed = unknown> extends Entry, Caller {
  readonly input: Input;
  readonly observed: Observed;
  /** Null if Cedar was not asked: the request was invalid, or its principal or action unknown to the policies. */
  readonly facts: GivenFacts | null;
  /** Why Cedar was not asked, or what it reported as an error. */
  readonly problem?: string;
  /** The SHA-256 of the request's idempotency key, and of the redacted request. */
  readonly idempotency?: { readonly key: string; readonly request: string };
}

/** Something that a principal can ask of the gate. `facts` and `apply` are pure: replay runs them again. */
export interface Action<
  Schema extends z.ZodObject = z.ZodObject,
  Observed = unknown,
  Input = unknown,
  Result = unknown,
> {
  /** What it does and needs, in words for an agent. */
  readonly summary: string;

  /** It only looks. Each look is decided and journaled afresh, so an idempotency key is ignored. */
  readonly readOnly?: boolean;

  /** The shape of the input, with a bound on every size. Rules about evidence belong in the policies. */
  readonly input: Schema;

  /** The input as the journal should hold it, if that differs: large parts go into evidence instead. */
  record?(input: z.output<Schema>): Input;

  /** The shape of what `record` gives, unless that is `input` too. Replay holds every allowed entry to it. */
  readonly recorded?: z.ZodType;

  /** Looks at the world, outside the lock. The result is redacted and journaled; a throw is a journaled denial. */
  observe?(input: z.output<Schema>, world: World): Promise<Observed>;

  /**
   * The part of the state, beside the threat model, that `observe` relied on. If it differs once the lock is held,
   * the observation is made again.
   */
  basis?(state: State, input: z.output<Schema>): unknown;

  /**
   * `observe` is costly or runs the caller's code, so Cedar is asked before it as well. Then `facts` must not read
   * the observation, which a denied entry does not have.
   */
  readonly permitFirst?: boolean;

  facts(state: State, asked: Asked<Input, Observed>): Facts;

  /** Changes the state for an allowed entry. It must not throw for an entry whose facts were derived. */
  apply?(state: State, entry: GateEntry<Input, Observed>): void;

  /** Sentences for the answer: what was done, or exactly what fell short. */
  explain?(entry: GateEntry<Input, Observed>, state: State): string[];

  /** The answer's `result`, once an allowed entry is durable. It is not journaled. */
  reply?(entry: GateEntry<Input, Observed>, world: World, input: z.output<Schema>): Promise<Result>;
}

export function defineAction<Schema extends z.ZodObject, Observed = null, Input = z.output<Schema>, Result = undefined>(
  action: Action<Schema, Observed, Input, Result>,
): Action<Schema, Observed, Input, Result> {
  return action;
}
