// The functions that a framework calls with a request, and what it passes them.
import type { Annotation, Call, Expression, Fn, Module, Parameter, Span, Variable } from "../ir/ir.js";
import { nameOf, spanOf } from "../ir/walk.js";
import type { Framework } from "../library/table.js";
import { MultiMap } from "./names.js";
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

/** FastAPI turns a parameter into these types, or refuses the request. */
const NUMERIC_HINT = /^(int|float|bool)$/;
const CHECKED_HINT = /^(Literal|UUID\d?|date|datetime|Decimal)$/;
const CLIENT = /^(\$|jQuery|axios|https?|request|needle|client|cy|api)$/;

function methodIn(name: string): string {
  return /^(?:do)?(get|post|put|patch|delete|head|options)(mapping)?$/i.exec(name)?.[1]?.toUpperCase() ?? "ANY";
}

function own(table: Readonly<Record<string, string>> | undefined, key = ""): string | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}

function inFull({ name, written }: Annotation): string {
  return `${name}${written ?? ""}`;
}

function textOf(expression: Expression | undefined): string | undefined {
  return expression?.kind === "literal" && typeof expression.value === "string" ? expression.value : undefined;
}

/** The variable that a function is declared under, decorated or not. */
function holderOf({ creation }: Fn): Variable | undefined {
  const parent = creation?.parent?.kind === "conditional" ? creation.parent.parent : creation?.parent;
  return parent?.kind === "assign" && parent.target.kind === "variable" ? parent.target.variable : undefined;
}

/** Whether React lets the browser call the function, or those that the module exports. */
function usesServer({ body }: Fn): boolean {
  return body.some((statement) => statement.kind === "evaluate" && textOf(statement.value) === "use server");
}

/** Whether the function stands in the `Query` or `Mutation` of a map of GraphQL resolvers. */
function isResolver({ creation }: Fn): boolean {
  const fields = creation?.parent;
  const holder = fields?.kind === "record" ? fields.parent : undefined;
  const key = holder?.kind === "record" ? holder.entries.find(({ value }) => value === fields)?.key : undefined;
  const type = holder?.kind === "assign" ? nameOf(holder.target) : textOf(key);
  return type === "Query" || type === "Mutation";
}

/** What may be a handler in the argument of a registration: it, or what it lists, wraps or binds. */
function handlersIn(argument: Expression): Expression[] {
  switch (argument.kind) {
    case "list":
      return argument.items.flatMap(({ value }) => handlersIn(value));
    case "record":
      return argument.entries.flatMap(({ key, value }) =>
        /handler$/i.test(textOf(key) ?? "") ? handlersIn(value) : [],
      );
    case "call": {
      const { callee, args } = argument;
      return callee.kind === "member" && callee.name === "bind" ? [callee.object] : args.map(({ value }) => value);
    }
    default:
      return [argument];
  }
}

/** The path that a call registers handlers for, also in `app.route("/a").get(…).post(…)`. */
function patternOf({ callee, args }: Call): string | undefined {
  const [first] = args;
  const listed = first?.value.kind === "record" ? first.value.entries.find(({ key }) => textOf(key) === "url") : first;
  const written = textOf(listed?.value);
  const before = callee.kind === "member" && callee.object.kind === "call" ? callee.object : undefined;
  return (
    written ??
    (before && /^(route|get|post|put|patch|delete|all)$/.test(nameOf(before.callee) ?? "")
      ? patternOf(before)
      : undefined)
  );
}

export class Entries {
  readonly all = new Map<Fn, EntryPoint>();
  readonly #program: Program;
  readonly #registrations = new MultiMap<Fn, { handler: Expression; pattern: string | undefined }>();
  /** The Python files whose routes are FastAPI's, which reads their hints and answers with JSON. */
  readonly #hinted = new Set<Module>();
  readonly #classNames = new Set<string>();

  constructor(program: Program) {
    this.#program = program;
    const families = new Map(program.modules.map((module) => [module.dialect.family, module]));
    const python = families.get("python");
    const imports = python ? program.names(python).imports : [];
    for (const { specifier, at } of imports) if (/^fastapi\b/.test(specifier)) this.#hinted.add(at.fn.module);
    for (const { specifier, at } of imports) if (specifier === "flask") this.#hinted.delete(at.fn.module);
    for (const module of program.modules) {
      const framework = program.catalog.framework(module);
      const exportsActions = module.functions[0] !== undefined && usesServer(module.functions[0]);
      for (const { name } of module.dialect.family === "python" ? module.classes : []) this.#classNames.add(name);
      for (const fn of module.functions) {
        const entry = this.#annotated(fn, framework) ?? this.#conventional(fn, framework, exportsActions);
        if (entry) this.all.set(fn, entry);
      }
    }
    for (const module of families.values()) {
      for (const [verb, takes] of Object.entries(program.catalog.framework(module).registrations))
        for (const call of program.names(module).calls.get(verb)) this.#register(call, verb, takes);
    }
  }

  /** What the framework passes in a parameter, if that is known or can be guessed. */
  supplied(fn: Fn, parameter: Parameter, position: number): Supplied | undefined {
    const { variable, annotations } = parameter;
    const framework = this.#program.catalog.framework(fn.module);
    const entry = this.all.get(fn);
    if (this.#program.catalog.declaredFor(fn)?.taintedParameters?.includes(position)) return { source: "any" };
    if (annotations.some(({ name }) => framework.injections.test(name))) return undefined;
    const isInput = entry?.takes[position] === "input" || annotations.some(({ name }) => framework.inputs.test(name));
    const library = isInput ? undefined : this.#libraryType(fn, variable, position, framework);
    if (library) return { library };
    if (!isInput && !(entry?.takes.length === 0 && framework.boundTypes.test(variable.type ?? ""))) return undefined;
    if (entry && this.#isConverted(fn, parameter, framework))
      return this.#isOnlyRouted(fn, framework) ? { converted: true } : undefined;
    const isHinted = this.#hinted.has(fn.module);
    if (isHinted && CHECKED_HINT.test(variable.type ?? "")) return undefined;
    const isText = fn.module.dialect.family === "python" && !parameter.gathers && (variable.type ?? "str") === "str";
    const mayBeJson = isHinted && variable.type === undefined && annotations.some(({ name }) => name === "Body");
    return { source: isText && !mayBeJson ? "string" : "any" };
  }

  #libraryType(fn: Fn, { name, type }: Variable, position: number, framework: Framework): string | undefined {
    const takes = this.all.get(fn)?.takes ?? [];
    // `request: SearchRequest` is a model of the body.
    const isModel = this.#classNames.has(type ?? "") && !type?.endsWith("HttpRequest");
    const guessed = isModel ? undefined : own(framework.parameterNames, name);
    const context = takes.length > 0 ? own(framework.contextNames, fn.parameters[0]?.variable.name) : undefined;
    const placed = context ? [context][position] : takes[position];
    return own(framework.parameterTypes, type) ?? placed ?? guessed;
  }

  /** Whether every route to the function turns the parameter into a number. */
  #isConverted(fn: Fn, { variable: { name, type }, annotations }: Parameter, framework: Framework): boolean {
    if (annotations.some((annotation) => framework.converters?.test(inFull(annotation)))) return true;
    const routes = fn.annotations.filter((annotation) => framework.routes.test(annotation.name));
    if (routes.length > 0 && this.#hinted.has(fn.module) && NUMERIC_HINT.test(type ?? "")) return true;
    const patterns = [...routes.map(({ text }) => text), ...this.#registrations.get(fn).map(({ pattern }) => pattern)];
    const converts = (pattern = ""): boolean =>
      pattern.includes(`<int:${name}>`) || pattern.includes(`<float:${name}>`);
    return fn.module.dialect.family === "python" && patterns.length > 0 && patterns.every(converts);
  }

  /** Whether nothing but the framework calls the function. */
  #isOnlyRouted(fn: Fn, { routes, guards }: Framework): boolean {
    const names = this.#program.names(fn.module);
    const holder = holderOf(fn);
    const mayMeanIt = (use: Expression): boolean => {
      const found = this.#program.define(use);
      return (
        !holder ||
        (found.kind === "function" ? found.fn === fn : found.kind === "variable" && found.variable === holder)
      );
    };
    const uses = [...(holder?.reads ?? []), ...names.reads.get(fn.name).filter(mayMeanIt)].flatMap((use) =>
      use.kind === "member" &&
      use.object.kind === "import" &&
      use.parent?.kind === "assign" &&
      use.parent.target.kind === "variable"
        ? use.parent.target.variable.reads
        : [use],
    );
    const handlers = this.#registrations.get(fn).map(({ handler }) => handler);
    const isLookedUp = ({ args: [holder] }: Call): boolean => {
      const found = holder && this.#program.define(holder.value);
      return found?.kind === "module" && found.module === fn.module;
    };
    if (names.reads.get("view_functions").length > 0 || names.calls.get("getattr").some(isLookedUp)) return false;
    return (
      fn.annotations.every(({ name }) => routes.test(name) || guards?.test(name)) &&
      names.calls.get(fn.name).length === 0 &&
      uses.every((use) => handlers.includes(use))
    );
  }

  #annotated(fn: Fn, { routes, bodies, notPages }: Framework): EntryPoint | undefined {
    const route = fn.annotations.find(
      ({ name, text }) => routes.test(name) && (fn.module.dialect.family !== "python" || /^(\/|$)/.test(text ?? "?")),
    );
    if (!route) return undefined;
    const annotations = [...fn.annotations, ...(fn.owner?.annotations ?? [])];
    const isJson = this.#hinted.has(fn.module)
      ? !inFull(route).includes("HTMLResponse")
      : annotations.some((annotation) => notPages?.test(inFull(annotation)));
    const isView = bodies && !annotations.some(({ name }) => bodies.test(name));
    const returns = isView ? "view" : isJson ? undefined : "body";
    return { at: spanOf(fn), method: methodIn(route.name), pattern: route.text, takes: [], returns };
  }

  #conventional(fn: Fn, { conventions }: Framework, exportsActions: boolean): EntryPoint | undefined {
    const exported = holderOf(fn)?.publicNames[0];
    const place = { at: spanOf(fn), pattern: undefined };
    if (fn.deferred === "async" && ((exportsActions && exported) || usesServer(fn)))
      return { ...place, method: "POST", takes: fn.parameters.map(() => "input"), returns: undefined };
    if (isResolver(fn)) return { ...place, method: "POST", takes: ["", "input"], returns: undefined };
    const name = exported ?? fn.name;
    const bases = fn.owner?.bases.map(nameOf) ?? [];
    const signature = `${fn.module.path}#${name}(${fn.parameters[0]?.variable.name ?? ""}) ${bases.join(" ")}`;
    const convention = conventions.find(({ matches }) => matches.test(signature));
    return convention && { ...place, method: methodIn(name), takes: convention.takes, returns: convention.returns };
  }

  #register(call: Call, verb: string, takes: readonly string[]): void {
    const { callee, args } = call;
    const pattern = patternOf(call);
    const holder = (callee.kind === "member" && nameOf(callee.object)) || "";
    const takesAll = verb === "use" || (verb === "on" && pattern === "request");
    const isServer = verb === "createServer" || (takesAll && /app|router|server/i.test(holder));
    const isPath = pattern !== undefined && (takes.length === 0 || /^[/*]/.test(pattern));
    if (!isServer && (!isPath || CLIENT.test(holder))) return;
    const at = { ...callee.at, endLine: callee.at.line };
    const returns = verb === "add_url_rule" ? "body" : undefined;
    for (const handler of args.flatMap(({ value }) => handlersIn(value))) {
      const fn = this.#functionOf(handler);
      // A handler of four parameters takes an error first.
      if (!fn || (fn.parameters.length > 3 && takes.length > 0)) continue;
      this.all.set(fn, { at, method: methodIn(verb), pattern, takes, returns });
      this.#registrations.add(fn, { handler, pattern });
    }
  }

  #functionOf(handler: Expression): Fn | undefined {
    const found = this.#program.define(handler);
    if (found.kind === "function") return found.fn;
    const written = found.kind === "variable" ? found.variable.writes[0]?.value : undefined;
    const decorated = written?.kind === "conditional" ? written.consequent : undefined;
    if (decorated?.kind === "function") return decorated.fn;
    const named = handler.kind === "member" ? this.#program.names(handler.at.fn.module).methods.get(handler.name) : [];
    return named.length === 1 ? named[0] : undefined;
  }
}
