// Who can set the fields of a class: by their names, which can be listed, or in bulk, which cannot.
import { getOrCreate } from "../../maps.js";
import type { Assignment, Call, Class, Expression, Fn, Module, Span } from "../ir/ir.js";
import { nameOf, nodesIn, spanOf } from "../ir/walk.js";
import type { Program } from "./program.js";

/** Functions that write members of their first argument under names that they are given. */
const BULK_WRITERS =
  /^(assign|assignIn|defineProperty|defineProperties|setPrototypeOf|merge|mergeWith|extend|defaults|defaultsDeep|set|setattr|__setattr__|vars)$/;
/** Types whose arguments the IR leaves out, so that a mapper may make any class through them. */
const CONTAINER = /(List|Set|Map|Collection|Iterable|Optional|Entity|Mono|Flux)$/;

interface BulkWrites {
  readonly onClass: Map<Class, Span>;
  readonly onInstances: Map<Class, Span>;
  /** One on an object that may be an instance of any class. */
  onStranger?: Span | undefined;
}

export function isBulkWriter(program: Program, { callee, args, at }: Call): boolean {
  const name = nameOf(callee) ?? "";
  const isNamed = args[1]?.value.kind === "literal" && /setattr|defineProperty/.test(name);
  const isSetOfItems = name === "set" && !at.fn.module.dialect.prototypes;
  return BULK_WRITERS.test(name) && !isNamed && !isSetOfItems && program.define(callee).kind === "library";
}

/** The function whose `this` the expression is. */
export function selfOf(expression: Expression): Fn | undefined {
  const variable = expression.kind === "variable" ? expression.variable : undefined;
  return variable && variable.owner.self === variable ? variable.owner : undefined;
}

/** Whether it is a literal object, or a local name for one. */
export function isFresh(expression: Expression): boolean {
  const variable = expression.kind === "variable" ? expression.variable : undefined;
  if (variable && (variable.isReassigned || variable.publicNames.length > 0)) return false;
  return ["record", "list", "function"].includes((variable?.writes[0]?.value ?? expression).kind);
}

export class Fields {
  readonly #program: Program;
  readonly #bulkWrites = new Map<string, BulkWrites>();
  readonly #fillers = new Map<Class, Span | undefined>();
  readonly #homes = new Map<Class, Map<string, Class>>();

  constructor(program: Program) {
    this.#program = program;
  }

  /** The classes that an instance of this one, or of one below it, may get members from. */
  relatives(cls: Class): Class[] {
    return [...new Set(this.#program.progeny(cls).flatMap((member) => this.#program.ancestry(member)))];
  }

  /** The highest class that declares or uses a field. Two siblings that each have one of that name do not share it. */
  homeOf(cls: Class, name: string): Class {
    return getOrCreate(
      getOrCreate(this.#homes, cls, () => new Map()),
      name,
      () => {
        const { reads, stores } = this.#program.names(cls.initializer.module);
        const users = new Set([...reads.get(name), ...stores.get(name)].map(({ at }) => at.fn.owner));
        const isHome = (ancestor: Class): boolean =>
          !ancestor.isInterface && (ancestor.fieldTypes.has(name) || users.has(ancestor));
        return this.#program.ancestry(cls).findLast(isHome) ?? cls;
      },
    );
  }

  /** A place that may replace any static member or method of the class. */
  patchOf(cls: Class): Span | undefined {
    const { onClass } = this.#writesIn(cls.initializer.module);
    return onClass.size > 0
      ? this.relatives(cls)
          .map((relative) => onClass.get(relative))
          .find(Boolean)
      : undefined;
  }

  /** A place that may set any field of an instance. */
  fillerOf(cls: Class): Span | undefined {
    if (!this.#fillers.has(cls)) this.#fillers.set(cls, this.#findFiller(cls));
    return this.#fillers.get(cls);
  }

  /** Every assignment that may set this field of an instance, if nothing else can. */
  storesTo(cls: Class, name: string): Assignment[] | undefined {
    const { module } = cls.initializer;
    const relatives = this.relatives(cls);
    const isHidden = module.dialect.enforcesTypes
      ? relatives.some(
          ({ fieldTypes, initializer }) =>
            fieldTypes.has(name) && initializer.variables.find((field) => field.name === name)?.isInjected !== false,
        ) || this.reflection(module)
      : relatives.some((relative) => relative.isOpen || this.#program.hasForeignBase(relative)) ||
        this.#program
          .names(module)
          .strings.get(name)
          .some(({ parent }) => parent?.kind === "call" && BULK_WRITERS.test(nameOf(parent.callee) ?? ""));
    if (isHidden || this.fillerOf(cls) || this.#program.blindMention(module, name)) return undefined;
    const stores = this.storesOn(relatives, module, name);
    return stores.length > 0 ? stores : undefined;
  }

  /** The assignments to a member of this name, but for those that plainly set it on something else. */
  storesOn(classes: readonly Class[], module: Module, name: string): Assignment[] {
    return this.#program
      .names(module)
      .stores.get(name)
      .filter(({ target }) => {
        if (target.kind !== "member") return true;
        const owner = selfOf(target.object)?.owner;
        return owner ? classes.includes(owner) : !isFresh(target.object);
      });
  }

  /** A place where Java's reflection can reach any field. */
  reflection(module: Module): Span | undefined {
    const { calls } = this.#program.names(module);
    return (calls.get("getDeclaredField")[0] ?? calls.get("getDeclaredFields")[0])?.at;
  }

  #findFiller(cls: Class): Span | undefined {
    const { module } = cls.initializer;
    const { onInstances, onStranger } = this.#writesIn(module);
    const relatives = this.relatives(cls);
    const own = relatives.map((relative) => onInstances.get(relative)).find(Boolean);
    if (module.dialect.enforcesTypes) {
      const hasGetter = relatives.some(({ methods }) =>
        [...methods.keys()].some((name) => /^(get|is)[A-Z]/.test(name)),
      );
      return own ?? (hasGetter ? onStranger : undefined);
    }
    const isHandedOut = ({ parent }: Expression): boolean =>
      parent?.kind === "call" && !/^(bind|super)$/.test(nameOf(parent.callee) ?? "");
    const methods = relatives.flatMap(({ methods, constructors }) => [
      ...constructors,
      ...[...methods.values()].flat(),
    ]);
    return own ?? onStranger ?? methods.flatMap(({ self }) => self?.reads ?? []).find(isHandedOut)?.at;
  }

  #writesIn(module: Module): BulkWrites {
    const { family, enforcesTypes } = module.dialect;
    const writes =
      this.#bulkWrites.get(family) ?? (enforcesTypes ? this.#findMapped(module) : this.#findWrites(module));
    this.#bulkWrites.set(family, writes);
    return writes;
  }

  #findWrites(module: Module): BulkWrites {
    const program = this.#program;
    const { calls, reads, computedStores } = program.names(module);
    const writes: BulkWrites = { onClass: new Map(), onInstances: new Map() };
    const objectOf = (use: Expression): Expression[] => ("object" in use ? [use.object] : []);
    const targets = [
      ...(module.dialect.prototypes ? computedStores.flatMap(({ target }) => objectOf(target)) : []),
      ...[...reads.get("__dict__"), ...reads.get("__setattr__")].flatMap(objectOf),
      ...calls.all().flatMap((call) => (isBulkWriter(program, call) ? (call.args[0]?.value ?? []) : [])),
    ];
    for (const target of targets) {
      const holder = program.define(target.kind === "member" && target.name === "prototype" ? target.object : target);
      const method = selfOf(target);
      if (holder.kind === "class") writes.onClass.set(holder.cls, target.at);
      else if (method?.owner) (method.isStatic ? writes.onClass : writes.onInstances).set(method.owner, target.at);
      else if (holder.kind !== "library" && !isFresh(target)) writes.onStranger ??= target.at;
    }
    // Through the prototype, a method can be called on anything.
    for (const use of reads.get("prototype").flatMap(objectOf)) {
      const holder = program.define(use);
      if (holder.kind === "class") writes.onInstances.set(holder.cls, use.at);
    }
    return writes;
  }

  /** The classes that a framework or a mapper may make from outside data, private fields and all. */
  #findMapped({ dialect }: Module): BulkWrites {
    const program = this.#program;
    const writes: BulkWrites = { onClass: new Map(), onInstances: new Map() };
    const modules = program.modules.filter((module) => module.dialect === dialect);
    const mentions = modules.flatMap(({ functions }) => functions.flatMap(mappedTypesIn));
    for (const { type, at } of mentions) {
      const cls = program.files.resolveType(type.replaceAll("[]", ""), at);
      if (CONTAINER.test(type)) writes.onStranger ??= at;
      if (!cls || typeof cls === "string" || writes.onInstances.has(cls)) continue;
      writes.onInstances.set(cls, at);
      for (const { initializer } of this.relatives(cls))
        for (const field of initializer.variables) if (field.type) mentions.push({ type: field.type, at: field.at });
    }
    return writes;
  }
}

function mappedTypesIn(fn: Fn): { type: string; at: Span }[] {
  const parameters = fn.parameters.flatMap(({ variable: { type, at }, annotations }) =>
    type && fn.kind === "method" && annotations.length + fn.annotations.length > 0 ? [{ type, at }] : [],
  );
  const tokens =
    fn.kind === "initializer" && fn.owner?.bases.some((base) => /Type(Reference|Token)$/.test(nameOf(base) ?? ""));
  const named = nodesIn(fn.body).flatMap((node) => {
    if (node.kind === "cast" && node.value.kind === "call") return [{ type: node.type, at: node.at }];
    if (node.kind !== "call" || nameOf(node.callee) !== "[class]" || node.parent?.kind !== "call") return [];
    const written = node.args[0]?.value;
    const isLogger = /^getLog/.test(nameOf(node.parent.callee) ?? "");
    return written?.kind === "literal" && !isLogger ? [{ type: String(written.value), at: node.at }] : [];
  });
  return [...parameters, ...named, ...(tokens ? [{ type: "List", at: spanOf(fn) }] : [])];
}
