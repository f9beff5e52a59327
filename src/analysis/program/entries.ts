// The functions that a framework calls with a request, and what it passes them.
import type { Expression, Fn, Parameter, Span } from "../ir/ir.js";
import { nameOf, spanOf } from "../ir/walk.js";
import type { Framework } from "../library/table.js";
import type { Program } from "./program.js";

export interface EntryPoint {
  readonly at: Span;
  readonly method: string;
  readonly pattern: string | undefined;
  /** The library types of its parameters, where their position tells. */
  readonly takes: readonly string[];
  /** Whether a string that it returns is the page, or names a view. */
  readonly returns: "body" | "view" | undefined;
}

export type Supplied = { library: string } | { source: "string" | "any" } | { converted: true };

export class Entries {
  readonly all = new Map<Fn, EntryPoint>();
  readonly #program: Program;

  constructor(program: Program) {
    this.#program = program;
    const families = new Set<string>();
    for (const module of program.modules) {
      const framework = program.catalog.framework(module);
      for (const fn of module.functions) this.#findDeclared(fn, framework);
      if (families.has(module.dialect.family)) continue;
      families.add(module.dialect.family);
      for (const [verb, takes] of Object.entries(framework.registrations)) {
        for (const call of program.names(module).calls.get(verb))
          this.#findRegistered(
            verb,
            takes,
            call.args.map(({ value }) => value),
            call.callee,
          );
      }
    }
  }

  /** What the framework passes in a parameter, if that is known or can be guessed. */
  supplied(fn: Fn, { variable, annotations }: Parameter, position: number): Supplied | undefined {
    const framework = this.#program.catalog.framework(fn.module);
    const entry = this.all.get(fn);
    const own = (table: Readonly<Record<string, string>>, key = ""): string | undefined =>
      Object.hasOwn(table, key) ? table[key] : undefined;
    if (this.#program.catalog.declaredFor(fn)?.taintedParameters?.includes(position)) return { source: "any" };
    if (annotations.some(({ name }) => framework.injections.test(name))) return undefined;
    const taken = entry?.takes[position];
    const library =
      own(framework.parameterTypes, variable.type) ??
      (taken === "input" ? undefined : taken) ??
      own(framework.parameterNames, variable.name);
    if (library) return { library };
    const isAnnotated = annotations.some(({ name }) => framework.inputs.test(name));
    const isBound = entry !== undefined && entry.takes.length === 0 && framework.boundTypes.test(variable.type ?? "");
    if (!isAnnotated && !isBound && taken !== "input") return undefined;
    if (isBound && this.#isConverted(fn, variable.name, variable.type, framework)) return { converted: true };
    const isText = variable.type === "str" || (fn.module.dialect.family === "python" && variable.type === undefined);
    return { source: isText ? "string" : "any" };
  }

  /** Whether every route to the function turns the parameter into a number, and nothing else calls it. */
  #isConverted(fn: Fn, name: string, type: string | undefined, framework: Framework): boolean {
    const isRouted =
      fn.annotations.length > 0 && fn.annotations.every((annotation) => framework.routes.test(annotation.name));
    if (!isRouted || fn.module.dialect.family !== "python") return false;
    const isCalled =
      this.#program.names(fn.module).calls.get(fn.name).length > 0 ||
      (fn.module.exports.get(fn.name)?.reads.length ?? 1) > 0;
    const usesHints = this.#program
      .names(fn.module)
      .imports.some(({ specifier, at }) => at.fn.module === fn.module && specifier === "fastapi");
    const converts = (pattern = ""): boolean =>
      pattern.includes(`<int:${name}>`) ||
      pattern.includes(`<float:${name}>`) ||
      (usesHints && /^(int|float|bool)$/.test(type ?? ""));
    return !isCalled && fn.annotations.every(({ text }) => converts(text));
  }

  #findDeclared(fn: Fn, framework: Framework): void {
    const route = fn.annotations.find(
      ({ name, text }) =>
        framework.routes.test(name) && (fn.module.dialect.family !== "python" || /^(\/|$)/.test(text ?? "?")),
    );
    const annotations = [...fn.annotations, ...(fn.owner?.annotations ?? [])];
    if (route) {
      const returns =
        framework.bodies && !annotations.some(({ name }) => framework.bodies?.test(name)) ? "view" : "body";
      const isJson = this.#program
        .names(fn.module)
        .imports.some(({ specifier, at }) => at.fn.module === fn.module && specifier === "fastapi");
      const method = /^(get|post|put|patch|delete|head|options)/i.exec(route.name)?.[0].toUpperCase() ?? "ANY";
      this.all.set(fn, {
        at: spanOf(fn),
        method,
        pattern: route.text,
        takes: [],
        returns: isJson || fn.module.dialect.prototypes ? undefined : returns,
      });
      return;
    }
    const assigned = fn.creation?.parent?.kind === "assign" ? fn.creation.parent.target : undefined;
    const exported = assigned?.kind === "variable" ? assigned.variable.publicNames[0] : undefined;
    const signature = `${fn.module.path}#${exported ?? fn.name}(${fn.parameters[0]?.variable.name ?? ""})`;
    const convention = framework.conventions.find(({ matches }) => matches.test(signature));
    if (!convention) return;
    const method = /(get|post|put|patch|delete)$/i.exec(exported ?? fn.name)?.[0].toUpperCase() ?? "ANY";
    this.all.set(fn, { at: spanOf(fn), method, pattern: undefined, takes: convention.takes, returns: undefined });
  }

  #findRegistered(verb: string, takes: readonly string[], args: readonly Expression[], callee: Expression): void {
    const [first] = args;
    const pattern = first?.kind === "literal" && typeof first.value === "string" ? first.value : undefined;
    const isServer =
      verb === "createServer" ||
      (verb === "use" && callee.kind === "member" && /app|router|server/i.test(nameOf(callee.object) ?? ""));
    const isPath = pattern !== undefined && (takes.length === 0 || /^[/*]/.test(pattern));
    const isClient =
      callee.kind === "member" &&
      /^(\$|jQuery|axios|https?|request|needle|client|cy|api)$/.test(nameOf(callee.object) ?? "");
    const handlers =
      verb === "route" && first?.kind === "record"
        ? first.entries.map(({ value }) => value)
        : (isPath || isServer) && !isClient
          ? args
          : [];
    for (const handler of handlers.flatMap((value) =>
      value.kind === "call" ? value.args.map((inner) => inner.value) : [value],
    )) {
      const found = this.#program.define(handler);
      const named =
        handler.kind === "member" ? this.#program.names(handler.at.fn.module).methods.get(handler.name) : [];
      for (const fn of found.kind === "function" ? [found.fn] : named.length === 1 ? named : []) {
        const method = /^(get|post|put|patch|delete|head|options)$/.test(verb) ? verb.toUpperCase() : "ANY";
        // A handler of four parameters takes an error first.
        if (fn.parameters.length < 4 || takes.length === 0)
          this.all.set(fn, {
            at: { ...callee.at, endLine: callee.at.line },
            method,
            pattern,
            takes,
            returns: undefined,
          });
      }
    }
  }
}
