// Reading members, items and elements.

import type { Expression, Span } from "../ir/ir.js";
import { nameOf } from "../ir/walk.js";
import { lookUpMethod } from "../program/dispatch.js";
import { isFixed, uniteTaints } from "../values/blur.js";
import { anyOf } from "../values/join.js";
import { blurValue, holesOf, pieceOf, reasonsOf, withReason } from "../values/text.js";
import {
  another,
  type Cell,
  cellOf,
  constant,
  constantsOf,
  contentsOf,
  isNullish,
  isNumber,
  isString,
  knownInteger,
  knownString,
  NOTHING,
  type Option,
  type OptionOf,
  oneOf,
  type Unknown,
  unknown,
  unknownOption,
  type Value,
} from "../values/value.js";
import { numberFrom, opaque } from "./conversions.js";
import { anyResult, attachedTo, guessed, INHERITED, readField, readUnknownField } from "./fields.js";
import { isExact, keysOf, slotName } from "./heap.js";
import type { Run } from "./run.js";
import { markLocal, readProperty, sourceValue } from "./sources.js";
import { valueOfDefinition } from "./variables.js";

const MAX_LIBRARY_NAME = 120;

export function libraryPath(holder: string | undefined, name: string): string | undefined {
  return holder && holder.length < MAX_LIBRARY_NAME
    ? `${holder}.${name}`.replace(/^(globalThis|global|window|builtins)\./, "")
    : undefined;
}

/** The options, each by itself, except that the texts of one library type are one thing with several shapes. */
export function byLibrary(options: readonly Option[]): [Option, ...Option[]][] {
  const groups = new Map<Option | string, [Option, ...Option[]]>();
  for (const option of options) {
    const isTyped = option.kind === "text" || (option.kind === "unknown" && option.type === "string");
    const key = (isTyped && option.library) || option;
    groups.set(key, groups.has(key) ? [option, ...(groups.get(key) ?? [])] : [option]);
  }
  return [...groups.values()];
}

/** Reads once, and gives the same value until something may have changed the object. */
export function remembered(run: Run, object: Value, key: string, read: () => Value): Value {
  const isPlain = object.options.every((option) => option.kind === "unknown" && !option.instanceOf);
  const known = isPlain ? run.state.reads.get(`${object.id} ${key}`) : undefined;
  // The tracer reads again, so that a chain starts at the line that it is about.
  const value = known && !run.isTracing ? known : { ...read(), ...(known && { id: known.id }) };
  if (isPlain && run.state.reads.size < 200) run.state.reads.set(`${object.id} ${key}`, value);
  return value;
}

export function readLibraryName(run: Run, name: string, site: Expression): Value {
  const behaviour = run.world.program.catalog.find(site.at.fn.module, name);
  const isCalled = site.parent?.kind === "call" && site.parent.callee === site;
  return behaviour?.source && !isCalled
    ? sourceValue(run, behaviour, site)
    : valueOfDefinition(run, { kind: "library", name }, site.at);
}

export function readMember(run: Run, object: Value, name: string, site: Expression): Value {
  const { at } = site;
  const read = (): Value =>
    anyResult(
      byLibrary(object.options).map((group) =>
        memberOf(run, group.length === object.options.length ? object : oneOf(group), group[0], name, site),
      ),
      `the member ${name}`,
      at,
    );
  const isComputed = run.world.program
    .names(at.fn.module)
    .methods.get(name)
    .some(({ wrapped }) => wrapped);
  return isComputed ? read() : remembered(run, object, `.${name}`, read);
}

function memberOf(run: Run, receiver: Value, option: Option, name: string, site: Expression): Value {
  const { at } = site;
  const { prototypes } = at.fn.module.dialect;
  const cell = run.heap.cell(option);
  if (isNullish(option)) return prototypes ? constant(undefined) : NOTHING;
  if (cell?.shape === "instance" || (cell?.shape === "record" && prototypes))
    return readField(run, option, cell, name, at);
  if (name === "length" && (cell || isString(option))) return lengthOf(run, oneOf([option]), at);
  if (option.kind === "module" || option.kind === "package" || option.kind === "class")
    return declaredMember(run, option, name, site);
  const isOwnDefault = option.kind === "function" || (option.kind === "unknown" && option.library);
  if (name === "default" && prototypes && isOwnDefault) return oneOf([option]);
  return option.kind === "unknown" || option.kind === "text"
    ? foreignMember(run, receiver, option, name, site)
    : opaque(run, `the member ${name}`, [oneOf([option])], at);
}

function declaredMember(
  run: Run,
  holder: OptionOf<"module" | "package" | "class">,
  name: string,
  site: Expression,
): Value {
  const { at } = site;
  const { program } = run.world;
  const methods = holder.kind === "class" ? lookUpMethod(program, program.ancestry(holder.cls), name).targets : [];
  if (methods.length > 0)
    return anyOf([oneOf(methods.map((fn) => ({ kind: "function", fn }))), unknown(`the method ${name}`, at)]);
  const definition = program.member(holder, name, at.fn.module);
  return definition.kind === "library"
    ? readLibraryName(run, definition.name, site)
    : valueOfDefinition(run, definition, at);
}

/** A member of what is not followed: the tables may know it, and otherwise it inherits its holder's taint. */
function foreignMember(
  run: Run,
  receiver: Value,
  option: OptionOf<"unknown" | "text">,
  name: string,
  site: Expression,
): Value {
  const { at } = site;
  const { module } = at.fn;
  const { program } = run.world;
  const bases = option.kind === "unknown" && option.instanceOf ? program.libraryBasesOf(option.instanceOf) : [];
  const found = program.catalog.findMember(module, option.library ? [option.library, "*"] : [...bases, "*"], name);
  const property = found && readProperty(run, found.name, found.behaviour, receiver, site);
  if (property) return property;
  if (option.kind === "text") return opaque(run, `the member ${name}`, [receiver], at);
  if (option.instanceOf) return readUnknownField(run, option, option.instanceOf, name, at);
  if (option.library && option.taints.length === 0 && !option.isGuess) {
    const definition = program.member({ kind: "library", name: option.library }, name, module);
    if (definition.kind !== "library") return valueOfDefinition(run, definition, at);
  }
  return unknownMember(run, option, name, site);
}

function unknownMember(run: Run, option: Unknown, name: string, site: Expression): Value {
  const { at } = site;
  const attached = attachedTo(run, option, name, at);
  const taints = uniteTaints(run.world.taintsOfMember(option.taints, name), attached ? [attached] : []);
  const library = libraryPath(option.library, name)?.replace(/^jakarta\./, "javax.");
  const why =
    library && taints.length === 0
      ? `from ${library}`
      : `${nameOf(site.kind === "member" ? site.object : site) ?? "…"}.${name}`;
  const member = unknown(why, at, {
    taints,
    library: library ?? guessed(run, name, at),
    isGuess: library ? option.isGuess : true,
  });
  return markLocal(run, member, library, at);
}

export function lengthOf(run: Run, value: Value, at: Span): Value {
  const lengths = value.options.map((option) => {
    const cell = run.heap.cell(option);
    if (cell?.shape === "builder" && !cell.escaped) return lengthOf(run, anyOf(cell.items), at);
    if (cell && (cell.shape === "list" || cell.shape === "tuple") && isExact(cell)) return constant(cell.items.length);
    const isAscii = option.kind === "constant" && typeof option.value === "string" && /^[\t-~]*$/.test(option.value);
    return isAscii
      ? constant(String(option.value).length)
      : numberFrom([cell ? unknown("a length", at) : oneOf([option])], at, "Only the length of the value is used.");
  });
  return anyOf(lengths);
}

/** What a lookup can find. `missing` is the result when the key is not there. */
export function lookUp(run: Run, cell: Cell, key: Value, missing: Value, at: Span): Value {
  const keys = constantsOf(key);
  const isKeyed = cell.shape === "record" || cell.shape === "map" || cell.shape === "instance";
  const found = keys?.flatMap((option) => {
    if (isKeyed) {
      const slot = cell.slots.get(slotName(option, at, cell));
      const isOdd =
        typeof option.value === "boolean" || (INHERITED.has(String(option.value)) && !slot && cell.shape === "record");
      return isOdd
        ? [unknown("an inherited member", at), ...contentsOf(cell)]
        : slot?.isCertain
          ? [slot.value]
          : [slot?.value ?? cell.rest, missing];
    }
    const position = knownInteger(oneOf([option])) ?? Number.NaN;
    const item =
      position >= 0
        ? cell.items[position]
        : at.fn.module.dialect.sequenceOperators && isExact(cell) && position < 0
          ? cell.items.at(position)
          : undefined;
    return item ? [item] : position >= 0 ? [cell.rest, missing] : [...contentsOf(cell), missing];
  });
  const inherits = !keys && at.fn.module.dialect.prototypes && cell.shape !== "map";
  if (inherits)
    run.assumptions.add("Nothing pollutes Object.prototype, so a lookup finds only listed values or built-in members.");
  const inherited = inherits ? [oneOf([{ ...INHERITED_MEMBER, at }])] : [];
  const candidates = (found ?? [...contentsOf(cell), missing, ...inherited]).filter(
    ({ options }) => options.length > 0,
  );
  const value = run.heap.readFrom(cell, candidates);
  if (value.options.length === 0) return unknown("an item that is not there", at);
  const listed = {
    ...value,
    reasons: value.reasons.map((reason) => (keys ? reason : { ...reason, isIncidental: false })),
  };
  return holesOf(value).every(isFixed)
    ? withReason(listed, { type: "closed_set", at, why: "This lookup can find only literals." })
    : value;
}

/** Such as `constructor`. As text it is a fixed phrase without quotes. */
const INHERITED_MEMBER = {
  kind: "unknown",
  type: "any",
  characters: 0n,
  marks: ["fixed"],
  taints: [],
  checks: [],
  why: "a built-in member",
} as const;

export function readIndex(run: Run, object: Value, key: Value, site: Expression): Value {
  const { at } = site;
  const { dialect } = at.fn.module;
  const name = knownString(key);
  if (name !== undefined && dialect.prototypes && !/^\d+$/.test(name)) return readMember(run, object, name, site);
  const missing = dialect.prototypes ? constant(undefined) : NOTHING;
  const read = (option: Option): Value => {
    const cell = run.heap.cell(option);
    if (isNullish(option)) return missing;
    if (isString(option) || cell?.shape === "builder")
      return characterOf(run, { ...object, options: [option] }, key, at);
    if (cell && (cell.shape !== "instance" || dialect.prototypes) && (cell.shape !== "map" || !dialect.prototypes)) {
      const found = lookUp(run, cell, key, missing, at);
      return cell.shape === "instance"
        ? anyOf([found, opaque(run, "a member of an instance", [object], at)])
        : { ...found, reasons: reasonsOf([found, ...(holesOf(found).every(isFixed) ? [object] : [])]) };
    }
    if (option.kind !== "unknown")
      return opaque(run, "an item of something that is not a collection", [oneOf([option])], at);
    const isText =
      option.library === "Strings" ||
      (option.library === "Match" && (!dialect.prototypes || key.options.every(isNumber)));
    return oneOf([
      isText
        ? pieceOf(option, false)
        : unknownOption(option.taints.length > 0 ? option.why : `an item of a value that is ${option.why}`, option.at, {
            taints: option.taints,
          }),
    ]);
  };
  const readAll = (): Value => anyResult(object.options.map(read), "an item", at);
  const fixedKey = name ?? knownInteger(key);
  return fixedKey === undefined ? readAll() : remembered(run, object, `[${typeof fixedKey} ${fixedKey}]`, readAll);
}

export function characterOf(run: Run, text: Value, position: Value, at: Span): Value {
  const { dialect } = at.fn.module;
  const frozen = run.heap.snapshot(text, at);
  const [known, index] = [knownString(text), knownInteger(position)];
  const character = known !== undefined && index !== undefined && /^[\t-~]*$/.test(known) ? known[index] : undefined;
  if (character !== undefined)
    return oneOf(
      [{ kind: "constant", value: character, isCharacter: dialect.machineIntegers || undefined }],
      reasonsOf([text, position]),
    );
  const piece = pieceOf(blurValue(frozen, at), false);
  return oneOf([{ ...piece, marks: [dialect.machineIntegers ? "character" : "single"] }]);
}

/** One object for all the pairs that going through a map, or through two lists at once, gives. */
export function pairOf(run: Run, ...parts: Value[]): Value {
  return run.heap.allocate(cellOf("list", { items: parts.map(another), isMany: true }));
}

/** Any one of the things that iterating over the value gives. */
export function elementOf(run: Run, collection: Value, at: Span, ofKeys = false): Value {
  const { dialect } = at.fn.module;
  const elements = collection.options.map((option) => {
    const cell = run.heap.cell(option);
    if (isNullish(option)) return NOTHING;
    if (cell?.shape === "record" && (ofKeys || !dialect.prototypes)) return run.heap.readFrom(cell, keysOf(cell));
    if (!ofKeys && cell && ["list", "set", "tuple"].includes(cell.shape))
      return run.heap.readFrom(cell, contentsOf(cell));
    if (!ofKeys && cell?.shape === "map" && dialect.prototypes)
      return pairOf(run, run.heap.readFrom(cell, keysOf(cell)), run.heap.readFrom(cell, contentsOf(cell)));
    if (!ofKeys && (isString(option) || cell?.shape === "builder"))
      return characterOf(run, oneOf([option]), NOTHING, at);
    const element = opaque(
      run,
      option.kind === "unknown" && option.taints.length > 0 ? option.why : "an element of an unknown collection",
      [oneOf([option])],
      at,
    );
    return option.kind === "unknown" && option.library === "Strings" ? oneOf([pieceOf(option, false)]) : element;
  });
  const element = anyOf(elements);
  return element.options.length > 0
    ? element
    : unknown("an element of an empty collection", at, { marks: ["fixed"], characters: 0n });
}
