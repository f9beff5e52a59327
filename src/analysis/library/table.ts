// The shape of the data that says what libraries do.
//
// A name is the path by which code reaches something, with calls left out: `require("a/b").c().d` is `a.b.c.d`.
// `a.{b,c}` lists alternatives, `a.*` is any member of `a`, and `*.b` is the member `b` of anything unknown.
// `string.`, `list.`, `set.`, `map.`, `record.`, `builder.` and `pattern.` name methods of built-in values.
import type { Context } from "../contexts/judge.js";
import type { ModelName } from "../interpreter/models/index.js";
import type { Primitive } from "../ir/ir.js";
import type { Characters } from "../values/characters.js";
import type { Mark } from "../values/value.js";
import type { WeaknessClass } from "../weakness.js";

/**
 * A test of how operands are spelled. Text stands as it is, with `…` for each part that is not known. A value of a
 * library is `<its name>`, a record is `{key:value,}`, and anything else is `?`.
 */
export interface Condition {
  readonly operands: readonly string[];
  readonly matches: RegExp;
}

export interface SinkRule {
  readonly weakness: WeaknessClass;
  readonly context: Context;
  /**
   * Positions and names of arguments. `1+` is a position and all after it, and `1.a|b` are members of a record.
   * `all`, `receiver`, `result` and a few more words are explained in interpreter/sinks.ts.
   */
  readonly operands: readonly string[];
  /** It writes the next piece of a document. */
  readonly streams?: boolean;
  /** It only makes an object, which may still be checked before it is used. */
  readonly prepares?: boolean;
  /** It stands in the way of a proof, but is too seldom exploitable to trace. */
  readonly isQuiet?: boolean;
  /** It is a sink only if an operand may be spelled so. */
  readonly when?: Condition;
  /** It is not this sink if the operands are always spelled so. */
  readonly unless?: Condition;
  /** Why any operand is harmless: always, or, with `unless`, if that holds. A whole sentence. */
  readonly safeBecause?: string;
}

export interface Sanitizer {
  readonly weaknesses: readonly WeaknessClass[];
  /** All that its result can hold. */
  readonly leaves?: Characters;
  readonly marks?: readonly Mark[];
  /** The position of the argument that it works on; the first by default. */
  readonly operand?: number;
  /** More arguments than this change what it does. */
  readonly maxArguments?: number;
  /** Named arguments that do not count, as long as they have one of these values. */
  readonly options?: Readonly<Record<string, readonly Primitive[]>>;
}

export interface Behaviour {
  /** Reading or calling it gives outside data, of this type. */
  readonly source?: "string" | "any";
  /** What it gives comes from the machine or the database. Only the tracer takes notice. */
  readonly isLocal?: boolean;
  readonly sinks?: readonly SinkRule[];
  /** Assigning to it is a sink. */
  readonly assigned?: SinkRule;
  readonly sanitizer?: Sanitizer;
  /** Members through which the library can be set up to do otherwise. If the tree uses one, no proof trusts this row. */
  readonly settings?: readonly string[];
  /** How the interpreter computes its effect and result. Without one, anything may happen to its arguments. */
  readonly model?: ModelName;
  /** The library type of its value or result. */
  readonly returns?: string;
  readonly marks?: readonly Mark[];
  readonly constant?: string | number;
  /** Reading it gives something that depends only on where the program is installed. */
  readonly isFixed?: boolean;
  readonly taintedParameters?: readonly number[];
  /** It comes from the threat model. */
  readonly isDeclared?: boolean;
}

export type Row = readonly [names: string, behaviour: Behaviour];

/** How a language's frameworks hand requests to the program. `input` stands for a parameter that is outside data. */
export interface Framework {
  /** Annotations and decorators that make a function a route. */
  readonly routes: RegExp;
  /** Annotations under which a route's result is the page rather than the name of a view. */
  readonly bodies?: RegExp;
  /** Annotations, with their arguments, under which a route's result is not HTML. */
  readonly notPages?: RegExp;
  /** Annotations that may refuse a request, and otherwise call the route with the arguments as they are. */
  readonly guards?: RegExp;
  /** Annotations, with their arguments, that turn a parameter into a number. */
  readonly converters?: RegExp;
  /** Annotations on parameters that take outside data, and on those that do not. */
  readonly inputs: RegExp;
  readonly injections: RegExp;
  /** The declared types with which a route's other parameters take outside data. */
  readonly boundTypes: RegExp;
  /** Calls that register handlers, with the types of a handler's parameters. */
  readonly registrations: Readonly<Record<string, readonly string[]>>;
  /** Handlers that are known by `path#name(first parameter) bases of their class`. */
  readonly conventions: readonly { matches: RegExp; takes: readonly string[]; returns?: "body" }[];
  readonly parameterTypes: Readonly<Record<string, string>>;
  readonly parameterNames: Readonly<Record<string, string>>;
  /** Names with which a handler's first parameter stands for both the request and the response. */
  readonly contextNames?: Readonly<Record<string, string>>;
}

export interface Table {
  readonly rows: readonly Row[];
  readonly framework: Framework;
}

export function sink(
  weakness: WeaknessClass,
  context: Context,
  operands = "0",
  more: Partial<SinkRule> = {},
): Behaviour {
  return { sinks: [{ weakness, context, operands: operands.split(" "), ...more }] };
}

export function spelled(operands: string, matches: RegExp): Condition {
  return { operands: operands.split(" "), matches };
}

/** Spells a string, as opposed to an object or a value of unknown type. */
export const TEXT = /^(?!\?$|<[\w.$]+>$|\{.*,\}$|\{\}$)/s;

/** Media types that no browser runs. */
export const INERT_TYPE = /^(application\/(json|octet-stream|pdf)|text\/(plain|csv))(;|$)/i;
/** Those, and the short names that Express has for some. */
export const NOT_HTML = new RegExp(`^(json|text|txt|csv|pdf)$|${INERT_TYPE.source}`, "i");

/** Rows for functions that make an HTTP client. Where one with an unknown address sends a request is not known. */
export function httpClient(names: string, addresses: string, verbs: string): Row[] {
  return [
    [names, { ...sink("ssrf", "request", addresses), model: "client" }],
    [`DirectedClient.{${verbs}}`, sink("ssrf", "literal", "unseen")],
  ];
}

/** One row for each model. */
export function modelled(names: Partial<Record<ModelName, string>>): Row[] {
  return Object.entries(names).map(([model, list]) => [list, { model: model as ModelName }]);
}
