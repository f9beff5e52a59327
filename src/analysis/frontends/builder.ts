import type { SourceFile } from "../../source/source-file.js";
import type {
  Argument,
  Assignment,
  Class,
  Expression,
  ExpressionBody,
  Fn,
  Label,
  Module,
  OpaqueResult,
  Operator,
  Primitive,
  Span,
  Statement,
  Variable,
} from "../ir/ir.js";
import type { Syntax } from "./syntax.js";

export interface Scope {
  readonly names: Map<string, Variable>;
  readonly parent: Scope | undefined;
  readonly fn: Fn;
}

interface JumpTarget {
  readonly names: readonly string[];
  readonly breakTo: Label;
  readonly continueTo?: Label;
  /** A labelled block is left only by a `break` that names it. */
  readonly needsName?: boolean;
}

export interface LoopParts {
  readonly test?: (() => Expression) | undefined;
  readonly body: () => Statement[];
  readonly step?: () => Statement[];
  readonly testsLast?: boolean;
  /** Runs when the test fails, but not after a `break`. */
  readonly otherwise?: () => Statement[];
  readonly element?: Expression;
}

/** What every front end needs to produce IR: scopes, functions, jumps and node constructors. */
export class Builder {
  readonly module: Module;
  scope: Scope;
  readonly #file: SourceFile;
  readonly #reflections: { scope: Scope; at: Span }[] = [];
  #targets: JumpTarget[] = [];
  #pendingLabels: string[] = [];

  constructor(module: Module, file: SourceFile, root: Syntax) {
    this.module = module;
    this.#file = file;
    this.scope = { names: new Map(), parent: undefined, fn: this.#newFunction(root, "module", "", undefined) };
  }

  get fn(): Fn {
    return this.scope.fn;
  }

  /** Call once the whole file is lowered, when every scope has all its names. */
  finish(body: Statement[]): void {
    this.fn.body = body;
    for (const { scope, at } of this.#reflections) {
      for (let visible: Scope | undefined = scope; visible; visible = visible.parent) {
        for (const variable of visible.names.values()) variable.reflectedAt.push(at);
      }
    }
  }

  at(node: Syntax, last = node): Span {
    const line = this.#file.lineAt(node.start);
    return { fn: this.fn, line, endLine: Math.max(line, this.#file.lineAt(last.end - 1)) };
  }

  flaw(node: Syntax, reason: string): void {
    this.module.flaw ??= { reason, line: this.at(node).line };
  }

  /** Notes that the code at `node` can read or change any variable in sight. */
  reflects(node: Syntax): void {
    const known = this.#reflections.length;
    if (known < 50) this.#reflections.push({ scope: this.scope, at: this.at(node) });
    else this.flaw(node, "it evaluates code in too many places");
  }

  // Scopes and functions

  within<T>(scope: Scope, lower: () => T): T {
    const saved = { scope: this.scope, targets: this.#targets };
    if (scope.fn !== this.fn) this.#targets = [];
    this.scope = scope;
    const result = lower();
    this.scope = saved.scope;
    this.#targets = saved.targets;
    return result;
  }

  nested<T>(lower: () => T): T {
    return this.within({ names: new Map(), parent: this.scope, fn: this.fn }, lower);
  }

  /** The scope of a new function, which sees the names of `parent`. */
  open(node: Syntax, kind: Fn["kind"], name: string, parent = this.scope): Scope {
    return { names: new Map(), parent, fn: this.#newFunction(node, kind, name, parent.fn) };
  }

  newClass(name: string, qualifiedName: string, initializer: Fn): Class {
    const cls: Class = {
      name,
      qualifiedName,
      initializer,
      bases: [],
      methods: new Map(),
      constructors: [],
      statics: new Map(),
      fieldTypes: new Map(),
      annotations: [],
    };
    initializer.owner = cls;
    this.module.classes.push(cls);
    return cls;
  }

  addMethod(cls: Class, method: Fn): void {
    method.owner = cls;
    if (method.kind === "constructor") cls.constructors.push(method);
    else cls.methods.set(method.name, [...(cls.methods.get(method.name) ?? []), method]);
  }

  /** A variable that no name refers to. */
  temporary(node: Syntax, name = "", owner = this.fn): Variable {
    const slot = owner.variables.length;
    const variable = { name, owner, slot, at: this.at(node), publicNames: [], reflectedAt: [], reads: [], writes: [] };
    owner.variables.push(variable);
    return variable;
  }

  declare(name: string, node: Syntax, scope = this.scope): Variable {
    const variable = scope.names.get(name) ?? this.temporary(node, name, scope.fn);
    scope.names.set(name, variable);
    return variable;
  }

  lookUp(name: string, from: Scope | undefined = this.scope): Variable | undefined {
    for (let scope: Scope | undefined = from; scope; scope = scope.parent) {
      const variable = scope.names.get(name);
      if (variable) return variable;
    }
    return undefined;
  }

  publish(name: string, variable: Variable, members = this.module.exports): void {
    members.set(name, variable);
    if (!variable.publicNames.includes(name)) variable.publicNames.push(name);
  }

  // Expressions

  make(node: Syntax, body: ExpressionBody): Expression {
    return Object.assign(body, { at: this.at(node), parent: undefined });
  }

  literal(node: Syntax, value: Primitive): Expression {
    return this.make(node, { kind: "literal", value });
  }

  read(node: Syntax, variable: Variable): Expression {
    return this.make(node, { kind: "variable", variable });
  }

  name(node: Syntax, name: string): Expression {
    const variable = this.lookUp(name);
    return variable ? this.read(node, variable) : this.make(node, { kind: "global", name });
  }

  member(node: Syntax, object: Expression, name: string): Expression {
    return this.make(node, { kind: "member", object, name });
  }

  binary(node: Syntax, operator: Operator, left: Expression, right: Expression): Expression {
    return this.make(node, { kind: "binary", operator, left, right });
  }

  not(node: Syntax, operand: Expression): Expression {
    return this.make(node, { kind: "unary", operator: "not", operand });
  }

  /** Joins tests from left to right. */
  chain(node: Syntax, operator: "and" | "or", tests: Expression[]): Expression {
    if (tests.length === 0) return this.literal(node, operator === "and");
    return tests.reduce((left, right) => this.make(node, { kind: "logical", operator, left, right }));
  }

  call(node: Syntax, callee: Expression, args: Argument[], constructs = false): Expression {
    const whole = this.at(node);
    const ends = args.filter(({ value }) => value.kind !== "function").map(({ value }) => value.at.endLine);
    const endLine = ends.reduce((a, b) => Math.max(a, b), Math.max(whole.line, callee.at.endLine));
    return { kind: "call", callee, args, constructs, at: ends.length < args.length ? { ...whole, endLine } : whole };
  }

  closure(node: Syntax, fn: Fn): Expression {
    fn.creation = this.make(node, { kind: "function", fn });
    return fn.creation;
  }

  opaque(node: Syntax, why: string, operands: Expression[] = [], yields?: OpaqueResult) {
    return this.make(node, { kind: "opaque", why, operands, yields });
  }

  /** A test that may go either way. */
  coin(node: Syntax): Expression {
    return this.opaque(node, "a test", [], "boolean");
  }

  either(node: Syntax, consequent: Expression, alternate: Expression): Expression {
    return this.make(node, { kind: "conditional", test: this.coin(node), consequent, alternate });
  }

  unsupported(node: Syntax, operands: Expression[] = []): Expression {
    return this.make(node, { kind: "unsupported", what: node.type.replaceAll("_", " "), operands });
  }

  assign(node: Syntax, target: Expression, value: Expression, mode?: Assignment["mode"]): Expression {
    return this.make(node, { kind: "assign", target, value, mode });
  }

  sequence(node: Syntax, statements: Statement[], result: Expression): Expression {
    return statements.length === 0 ? result : this.make(node, { kind: "sequence", statements, result });
  }

  /** Evaluates `value` once, into `statements`, and gives a way to refer to it any number of times. */
  once(node: Syntax, value: Expression, statements: Statement[]): () => Expression {
    const variable = this.temporary(node);
    statements.push(this.set(node, variable, value, "fresh"));
    return () => this.read(node, variable);
  }

  /** `target op= …`, with the parts of the target evaluated once. */
  update(
    node: Syntax,
    target: Expression,
    change: (old: Expression, store: (value: Expression) => Expression) => Expression,
  ) {
    const statements: Statement[] = [];
    let place = (): Expression => ({ ...target });
    if (target.kind === "member" || target.kind === "index") {
      const object = this.once(node, target.object, statements);
      const key = target.kind === "index" ? this.once(node, target.key, statements) : undefined;
      place = () =>
        key ? this.make(node, { kind: "index", object: object(), key: key() }) : { ...target, object: object() };
    }
    return this.sequence(
      node,
      statements,
      change(place(), (value) => this.assign(node, place(), value)),
    );
  }

  /** `a++` and its kin. The result is only known to be a number. */
  increment(node: Syntax, target: Expression): Expression {
    const operator = node.has("++") ? "+" : "-";
    const updated = this.update(node, target, (old, store) => {
      const number = this.binary(node, "-", old, this.literal(node, 0));
      return store(this.binary(node, operator, number, this.literal(node, 1)));
    });
    return this.opaque(node, "a counter", [updated], "number");
  }

  // Statements

  run(value: Expression): Statement {
    return { kind: "evaluate", value };
  }

  set(node: Syntax, variable: Variable, value: Expression, mode?: Assignment["mode"]): Statement {
    return this.run(this.assign(node, this.read(node, variable), value, mode));
  }

  when(test: Expression, consequent: Statement[], alternate: Statement[] = []): Statement {
    return { kind: "if", test, consequent, alternate };
  }

  labelled(name: string, isLoop: boolean, body: () => Statement[]): Statement[] {
    if (!isLoop) return [this.#target({ names: [name], breakTo: Symbol(), needsName: true }, body)];
    this.#pendingLabels.push(name);
    return body();
  }

  /** A block that a plain `break` leaves. */
  breakable(body: (label: Label) => Statement[]): Statement {
    const breakTo = Symbol();
    return this.#target({ names: [], breakTo }, () => body(breakTo));
  }

  loop(node: Syntax, { test, body, step, testsLast, otherwise, element }: LoopParts): Statement {
    const [breakTo, continueTo, done] = [Symbol(), Symbol(), Symbol()];
    const names = this.#pendingLabels.splice(0);
    const exit = test ? [this.when(test(), [], [{ kind: "jump", label: done }])] : [];
    this.#targets.push({ names, breakTo, continueTo });
    const turn: Statement[] = [{ kind: "block", label: continueTo, body: body() }, ...(step?.() ?? [])];
    this.#targets.pop();
    const loop: Statement = {
      kind: "loop",
      at: this.at(node),
      body: testsLast ? [...turn, ...exit] : [...exit, ...turn],
      element,
    };
    return {
      kind: "block",
      label: breakTo,
      body: [{ kind: "block", label: done, body: [loop] }, ...(otherwise?.() ?? [])],
    };
  }

  /** A loop over a collection. `body` gets an expression for the current element. */
  each(
    node: Syntax,
    collection: Expression,
    body: (element: Expression) => Statement[],
    more: { ofKeys?: boolean; otherwise?: () => Statement[] } = {},
  ): Statement[] {
    const statements: Statement[] = [];
    const object = this.once(node, collection, statements);
    const element = this.make(node, { kind: "element", object: object(), ofKeys: more.ofKeys });
    return [
      ...statements,
      this.loop(node, { test: () => this.coin(node), body: () => body(element), otherwise: more.otherwise, element }),
    ];
  }

  jump(node: Syntax, how: "break" | "continue", name?: string): Statement {
    const target = this.#targets.findLast((candidate) => {
      if (name !== undefined) return candidate.names.includes(name);
      return how === "break" ? !candidate.needsName : candidate.continueTo !== undefined;
    });
    const label = how === "break" ? target?.breakTo : target?.continueTo;
    return label ? { kind: "jump", label } : this.run(this.unsupported(node));
  }

  #target(target: JumpTarget, body: () => Statement[]): Statement {
    this.#targets.push(target);
    const block: Statement = { kind: "block", label: target.breakTo, body: body() };
    this.#targets.pop();
    return block;
  }

  #newFunction(node: Syntax, kind: Fn["kind"], name: string, parent: Fn | undefined): Fn {
    const [line, endLine] = [this.#file.lineAt(node.start), this.#file.lineAt(node.end - 1)];
    const { module } = this;
    const fn = {
      name,
      kind,
      module,
      parent,
      line,
      endLine,
      parameters: [],
      variables: [],
      body: [],
      annotations: [],
      size: 0,
    };
    module.functions.push(fn);
    return fn;
  }
}

/** A front end's two recursive halves, through which its files call each other. */
export abstract class Lowering extends Builder {
  /** A missing node, which only a syntax error leaves, lowers to unsupported code at `around`. */
  expression(node: Syntax | undefined, around: Syntax): Expression {
    return node ? this.lowerExpression(node) : this.unsupported(around);
  }

  /** The child of `node` that has this role, as an expression. */
  operand(node: Syntax, role: string): Expression {
    return this.expression(node.field(role), node);
  }

  statements(nodes: readonly (Syntax | undefined)[]): Statement[] {
    return nodes.flatMap((node) => (node ? this.lowerStatement(node) : []));
  }

  abstract lowerExpression(node: Syntax): Expression;
  abstract lowerStatement(node: Syntax): Statement[];
}

const COMMON_OPERATORS: readonly string[] = "+ - * / % ** // & | ^ << >> < <= > >=".split(" ");

/** The IR's operator for arithmetic, bits and ordering, which all languages spell alike. */
export function commonOperator(token: string): Operator {
  return COMMON_OPERATORS.includes(token) ? (token as Operator) : "other";
}
