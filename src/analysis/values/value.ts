// What the interpreter knows about a value: every option that it could be. No option may ever be left out.
import type { Class, Fn, Module, Primitive, Span } from "../ir/ir.js";
import type { WitnessType } from "../results.js";
import type { WeaknessClass } from "../weakness.js";
import { ANY_CHARACTER, type Characters, charactersOf, DIGITS } from "./characters.js";

/** Where data enters a function: from outside the program, or from elsewhere in it. A node of the dataflow graph. */
export interface Origin {
  readonly kind: "source" | "local" | "parameter" | "store" | "result";
  readonly at: Span;
  readonly note: string;
  /** It is one member of what another node holds. */
  readonly isMember?: boolean;
  /** The function whose parameter it is. */
  readonly fn?: Fn;
}

/** The steps that data has taken since its origin, the latest first. */
export interface Trail {
  readonly at: Span;
  readonly note: string;
  readonly previous: Trail | undefined;
}

export interface Taint {
  /** The value is what the variable or field holds, or a part of that, so what is put into it gets there. */
  readonly isHeld?: boolean | undefined;
  readonly origin: Origin;
  readonly trail: Trail | undefined;
}

/** A place that makes a value what it is, and so may be a witness. */
export interface Reason {
  readonly type: WitnessType;
  readonly at: Span;
  /** A whole sentence, for people. */
  readonly why: string;
  /** A plain literal, which is a reason only when nothing but literals arrives. */
  readonly isIncidental?: boolean;
  /** It is a reason only where one of these characters is dangerous. */
  readonly removes?: Characters | undefined;
  /** It is a reason only for these weaknesses. */
  readonly weaknesses?: readonly WeaknessClass[] | undefined;
}

export type Mark =
  /** Computed from literals and the program's own location alone. */
  | "fixed"
  | "non-empty"
  | "truthy"
  /** A `char`, which arithmetic treats as a number. */
  | "character"
  /** At most one character. */
  | "single"
  /** One word for a POSIX shell, with its own quotes. */
  | "shell-word"
  /** An SQL literal with its own quotes. */
  | "sql-literal"
  /** Markup from which all that can run was removed. */
  | "clean-markup"
  | "ldap-filter"
  | "ldap-name"
  /** It holds no `..`. */
  | "no-parent"
  | "relative"
  /** A path with every `..` resolved. */
  | "normalized"
  /** A normalised path below a folder that the program chose. */
  | "contained"
  /** A URL whose host is one that the program chose. */
  | "allowed-host"
  /** The same by the parser of the program's own client, which a browser may disagree with. */
  | "allowed-target"
  /** Checked in a way that stops most attacks but is known to have gaps. */
  | `loose:${WeaknessClass}`
  /** What follows a prefix that a guard demanded. */
  | "after-prefix"
  | "file-content"
  /** A response or a document that is not HTML. */
  | "not-html"
  | `safe:${WeaknessClass}`
  | `quoted:${WeaknessClass}`;

/** Narrower knowledge about values, by their ids. */
export type Facts = ReadonlyMap<number, Value>;

export interface Constant {
  readonly kind: "constant";
  readonly value: Primitive;
  readonly isCharacter?: boolean | undefined;
  /** What holds whenever the value is this option. This is how the result of a test guards what it tested. */
  readonly facts?: Facts | undefined;
}

export interface Unknown {
  readonly kind: "unknown";
  readonly type: "any" | "string" | "number" | "boolean";
  /** What it can hold once it is turned into text. */
  readonly characters: Characters;
  readonly marks: readonly Mark[];
  readonly taints: readonly Taint[];
  /** The sanitizers and guards that it has passed. */
  readonly checks: readonly Reason[];
  /** What it is, in words that complete "the value is …". */
  readonly why: string;
  readonly at: Span;
  /** Its name, or that of its type, in a library. */
  readonly library?: string | undefined;
  /** The library name is a guess: good for finding sinks, never for clearing them. */
  readonly isGuess?: boolean | undefined;
  readonly instanceOf?: Class | undefined;
  /** Inside a text: the id of the value that it was, so that a later guard on that value still counts. */
  readonly identity?: number | undefined;
  readonly facts?: Facts | undefined;
}

/** One of several texts, or any number of them in a row. */
export interface Choice {
  readonly kind: "choice";
  readonly options: readonly Parts[];
  readonly repeats: boolean;
  /** The whole of it as one unknown, kept so that nested choices are not walked again. */
  readonly blurred: Unknown;
  readonly depth: number;
}

export type Part = string | Unknown | Choice;
export type Parts = readonly Part[];

/** A string of known shape. With a `library` it is an object that stands for one, such as a path or a URL. */
export interface Text {
  readonly kind: "text";
  readonly parts: Parts;
  readonly library?: string | undefined;
}

export interface Slot {
  readonly key: Constant;
  readonly value: Value;
  /** Otherwise the key may be missing. */
  readonly isCertain: boolean;
}

/** One state of a collection, a string builder or an instance. */
export interface Cell {
  readonly shape: "list" | "set" | "tuple" | "record" | "map" | "builder" | "instance";
  /** The first items of a sequence. A builder's text is its only item. */
  readonly items: readonly Value[];
  readonly slots: ReadonlyMap<string, Slot>;
  /** What may follow the items, or stand under keys that are not known. */
  readonly rest: Value;
  readonly restKeys: Value;
  readonly cls?: Class | undefined;
  readonly library?: string | undefined;
  readonly isImmutable?: boolean | undefined;
  /** It stands for many objects, so a change to it may have been to another. */
  readonly isMany?: boolean | undefined;
  /** How many steps into it another function may change what it finds. */
  readonly exposure?: number | undefined;
  /** Set once code that was not followed may hold it: whatever is read from it may then be this instead. */
  readonly escaped?: Unknown | undefined;
}

/** One run of a function. Its variables live in the state, from slot `base` on. */
export interface Frame {
  readonly fn: Fn;
  readonly base: number;
  readonly enclosing: Frame | undefined;
}

export type Option =
  | Constant
  | Unknown
  | Text
  | { readonly kind: "object"; readonly id: number }
  /** An object from another run, which no code can change. */
  | { readonly kind: "frozen"; readonly cell: Cell }
  | { readonly kind: "function"; readonly fn: Fn; readonly frame?: Frame | undefined }
  | { readonly kind: "class"; readonly cls: Class }
  | { readonly kind: "module"; readonly module: Module }
  | { readonly kind: "package"; readonly name: string }
  | { readonly kind: "pattern"; readonly source: string; readonly flags: string };

export type OptionOf<Kind extends Option["kind"]> = Extract<Option, { kind: Kind }>;

/** How a value was computed from another, so that a guard on it says something about that one too. */
export interface Derivation {
  readonly how:
    | "text"
    | "case"
    | "type"
    | "host"
    | "client-host"
    | "loose-host"
    | "position"
    | "matcher"
    | "relative-path"
    | "same-file"
    | "common-path"
    | "parents";
  readonly from: Value;
  /** The pattern of a matcher. */
  readonly other?: Value;
}

export interface Value {
  /** Two values with one id are the same at run time, so what a guard learns of one holds for the other. */
  readonly id: number;
  readonly options: readonly Option[];
  readonly reasons: readonly Reason[];
  readonly derivation?: Derivation | undefined;
}

export const NONE: readonly never[] = [];

let lastId = 0;

export function oneOf(options: readonly Option[], reasons: readonly Reason[] = NONE, derivation?: Derivation): Value {
  lastId += 1;
  return { id: lastId, options, reasons, derivation };
}

/** No value at all: what an empty list holds, and what code that never returns gives. */
export const NOTHING = oneOf(NONE);

export function constant(value: Primitive, reasons?: readonly Reason[]): Value {
  return oneOf([{ kind: "constant", value }], reasons);
}

/** The same knowledge about what may be another value. */
export function another(value: Value): Value {
  return oneOf(value.options, value.reasons);
}

const NUMERIC = DIGITS | charactersOf("+-.eEInfinityNa");
const BOOLEAN = charactersOf("trueTfalsF");

export function unknownOption(why: string, at: Span, more: Partial<Unknown> = {}): Unknown {
  const characters = more.type === "number" ? NUMERIC : more.type === "boolean" ? BOOLEAN : ANY_CHARACTER;
  return { kind: "unknown", type: "any", characters, marks: NONE, taints: NONE, checks: NONE, why, at, ...more };
}

export function unknown(why: string, at: Span, more?: Partial<Unknown>): Value {
  return oneOf([unknownOption(why, at, more)]);
}

export function cellOf(shape: Cell["shape"], more: Partial<Cell> = {}): Cell {
  return { shape, items: NONE, slots: new Map(), rest: NOTHING, restKeys: NOTHING, ...more };
}

/** The constants that the value can be, if it can be nothing else. */
export function constantsOf(value: Value | undefined): readonly Constant[] | undefined {
  const isClosed = value && value.options.length > 0 && value.options.every((option) => option.kind === "constant");
  return isClosed ? (value.options as readonly Constant[]) : undefined;
}

function onlyConstant(value: Value | undefined): Primitive {
  const constants = constantsOf(value);
  return constants?.length === 1 ? constants[0]?.value : undefined;
}

export function knownString(value: Value | undefined): string | undefined {
  const known = onlyConstant(value);
  return typeof known === "string" ? known : undefined;
}

export function knownInteger(value: Value | undefined): number | undefined {
  const known = onlyConstant(value);
  return typeof known === "number" && Number.isSafeInteger(known) ? known : undefined;
}

export function isNullish(option: Option): boolean {
  return option.kind === "constant" && (option.value === null || option.value === undefined);
}

export function isString(option: Option): boolean {
  if (option.kind === "constant") return typeof option.value === "string";
  return (option.kind === "text" || (option.kind === "unknown" && option.type === "string")) && !option.library;
}

export function isNumber(option: Option): boolean {
  return option.kind === "constant"
    ? typeof option.value === "number"
    : option.kind === "unknown" && option.type === "number";
}

export function withMarks(marks: readonly Mark[], ...more: Mark[]): readonly Mark[] {
  return [...new Set([...marks, ...more])];
}

/** Everything that a cell holds, keys aside. */
export function contentsOf(cell: Cell): Value[] {
  return [...cell.items, ...[...cell.slots.values()].map(({ value }) => value), cell.rest];
}

export function mapContents(cell: Cell, change: (value: Value) => Value): Cell {
  const slots = new Map([...cell.slots].map(([name, slot]) => [name, { ...slot, value: change(slot.value) }]));
  return { ...cell, slots, items: cell.items.map(change), rest: change(cell.rest), restKeys: change(cell.restKeys) };
}

export function isFromSource({ taints }: Unknown): boolean {
  return taints.some(({ origin }) => origin.kind === "source");
}

/** Parsed from a request, so that it holds no functions: if it has a method of lists, it is a list. */
export function isRequestData(option: Option): boolean {
  return (
    option.kind === "unknown" &&
    option.taints.length > 0 &&
    option.taints.every(({ origin }) => origin.kind === "source")
  );
}
