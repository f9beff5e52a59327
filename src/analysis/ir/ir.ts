// The one form that every language is lowered to. Nothing outside frontends/ sees a syntax tree.
import type { Language } from "../results.js";

/** Where languages differ in what the same IR means. */
export interface Dialect {
  /** Languages of one family import each other and share a library table. */
  readonly family: "javascript" | "python" | "java";
  /** Declared types are enforced. Otherwise they are hints, which no proof may rest on. */
  readonly enforcesTypes: boolean;
  /** Integers have 32 bits and `/` truncates. */
  readonly machineIntegers: boolean;
  /** `a.b` is `a["b"]`, a missing member is `undefined`, and every object inherits some members. */
  readonly prototypes: boolean;
  /** `a[-1]` is the last item, `"%s" % a` formats, and an empty collection is false. */
  readonly sequenceOperators: boolean;
  /** `$` in a regular expression also matches before a final line break, and `\w` and `\s` may reach beyond ASCII. */
  readonly perlPatterns: boolean;
}

export interface Module {
  readonly path: string;
  readonly sha256: string;
  readonly language: Language;
  readonly dialect: Dialect;
  readonly lineCount: number;
  /** The top-level code first, then every function in the order in which it starts. */
  readonly functions: Fn[];
  readonly classes: Class[];
  /** `WHOLE_EXPORT` names the value that stands for the module itself. */
  readonly exports: Map<string, Variable>;
  /** Specifiers or packages whose names are all visible here, or are exported from here. */
  readonly wildcards: string[];
  /** Short type names that imports give a qualified name. */
  readonly aliases: Map<string, string>;
  namespace: string;
  /** Every word in the file, if it has a lambda that could implement an interface. */
  wordsNearLambdas?: ReadonlySet<string>;
  /** Why the file cannot be relied on, for example a syntax error. */
  flaw?: { reason: string; line: number };
}

export const WHOLE_EXPORT = "=";

export interface Span {
  readonly fn: Fn;
  readonly line: number;
  readonly endLine: number;
}

export interface Annotation {
  /** The last part of its name. */
  readonly name: string;
  /** Its first argument, if that is a string. */
  readonly text?: string | undefined;
  /** Its arguments as they are written. */
  readonly written?: string | undefined;
}

export interface Parameter {
  readonly variable: Variable;
  readonly annotations: readonly Annotation[];
  readonly gathers?: "positional" | "named" | undefined;
  readonly namedOnly?: boolean;
  readonly fallback?: Expression | undefined;
}

export interface Fn {
  readonly name: string;
  /** An initializer gives a class's static members their values; a `fields` function does so for a new instance. */
  readonly kind: "module" | "function" | "method" | "constructor" | "initializer" | "fields";
  readonly module: Module;
  readonly parent: Fn | undefined;
  readonly line: number;
  readonly endLine: number;
  readonly parameters: Parameter[];
  readonly variables: Variable[];
  body: Statement[];
  annotations: readonly Annotation[];
  self?: Variable;
  owner?: Class;
  /** The expression that creates it, unless it is a member of a class. */
  creation?: Expression;
  returnType?: string | undefined;
  isStatic?: boolean;
  isAbstract?: boolean;
  /** Its body does not run to its end when it is called. */
  deferred?: "async" | "generator" | undefined;
  /** A call by its name may reach something else: it is decorated, or is a getter or setter. */
  wrapped?: boolean;
  /** Code outside the tree may call it. */
  isPublic?: boolean;
  /** Only its own file may. */
  isPrivate?: boolean;
  /** The number of IR nodes in its body. */
  size: number;
}

export interface Class {
  readonly name: string;
  readonly qualifiedName: string;
  readonly initializer: Fn;
  readonly bases: Expression[];
  readonly methods: Map<string, Fn[]>;
  readonly constructors: Fn[];
  /** Members that the initializer assigns. */
  readonly statics: Map<string, Variable>;
  /** The declared types of the other fields. */
  readonly fieldTypes: Map<string, string>;
  annotations: readonly Annotation[];
  fields?: Fn;
  isInterface?: boolean;
  isEnum?: boolean;
  /** Its instances can change in ways that its methods do not show. */
  isOpen?: boolean;
}

export interface Variable {
  readonly name: string;
  readonly owner: Fn;
  readonly slot: number;
  readonly at: Span;
  type?: string | undefined;
  /** The language forbids assigning it again. */
  isConstant?: boolean;
  /** A framework or code outside the tree may assign it. */
  isInjected?: boolean;
  /** The names under which other files reach it. */
  readonly publicNames: string[];
  /** Calls of `eval` and its like that can see it. */
  readonly reflectedAt: Span[];
  // The rest is filled in when the program is indexed.
  readonly reads: Expression[];
  readonly writes: Assignment[];
  /** It may be assigned more than once in one run of its function. */
  isReassigned?: boolean;
  /** Another function reads it. */
  isCaptured?: boolean;
  /** Another function assigns it. */
  isShared?: boolean;
}

export type Primitive = string | number | boolean | null | undefined;

/** `equals` compares values, `loosely-equals` may convert them first, and `same` compares identities. */
export type Operator =
  | ("**" | "//" | "&" | "|" | "^" | "<<" | ">>")
  | ("+" | "-" | "*" | "/" | "%" | "<" | "<=" | ">" | ">=")
  | ("equals" | "loosely-equals" | "same" | "in" | "has-key" | "extend" | "other");

export interface Argument {
  readonly value: Expression;
  readonly name?: string | undefined;
  readonly spread?: boolean;
}

export type Collection = "list" | "set" | "tuple";

/** An entry without a key spreads its value. */
export interface Entry {
  readonly key?: Expression;
  readonly value: Expression;
}

export type ExpressionBody =
  | { kind: "literal"; value: Primitive; isCharacter?: boolean }
  | { kind: "pattern"; source: string; flags: string }
  | { kind: "variable"; variable: Variable }
  /** A name that the file does not declare. */
  | { kind: "global"; name: string }
  | { kind: "import"; specifier: string }
  | { kind: "member"; object: Expression; name: string }
  | { kind: "index"; object: Expression; key: Expression }
  /** Any one of the things that iterating gives. */
  | { kind: "element"; object: Expression; ofKeys?: boolean }
  | { kind: "super"; self: Expression; owner: Class }
  /** Its span leaves out trailing callbacks. */
  | { kind: "call"; callee: Expression; args: Argument[]; constructs?: boolean; awaited?: boolean }
  | { kind: "template"; parts: Expression[] }
  | { kind: "binary"; operator: Operator; left: Expression; right: Expression }
  | { kind: "unary"; operator: "not" | "typeof"; operand: Expression }
  | { kind: "logical"; operator: "and" | "or" | "nullish"; left: Expression; right: Expression }
  | { kind: "conditional"; test: Expression; consequent: Expression; alternate: Expression }
  | { kind: "list"; collection: Collection; items: Argument[] }
  | { kind: "record"; entries: Entry[] }
  | { kind: "function"; fn: Fn }
  | { kind: "class"; cls: Class }
  /** `fresh` makes a new variable each time it runs; `initial` gives a hoisted one its value before any other. */
  | { kind: "assign"; target: Expression; value: Expression; mode?: "fresh" | "initial" | undefined }
  | { kind: "sequence"; statements: Statement[]; result: Expression }
  | { kind: "cast"; type: string; value: Expression }
  /** A value that is not modelled. Anything may happen to its operands, and the result may hold them. */
  | { kind: "opaque"; why: string; operands: Expression[]; yields?: OpaqueResult | undefined }
  /** Code whose very effects are not modelled. No proof survives running it. */
  | { kind: "unsupported"; what: string; operands: Expression[] };

/** What is known about an opaque value. `caught` is whatever the enclosing `try` threw. */
export type OpaqueResult = "boolean" | "number" | "unrelated" | "caught";

export type Expression = ExpressionBody & { readonly at: Span; parent?: Expression | Statement };
export type ExpressionOf<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;
export type Call = ExpressionOf<"call">;
export type Assignment = ExpressionOf<"assign">;

/** Identifies a block. A jump to it continues after the block. */
export type Label = symbol;

/** A case without a test is the default. Each falls through into the next. */
export interface Case {
  readonly test: Expression | undefined;
  readonly body: Statement[];
}

export type Statement =
  | { kind: "evaluate"; value: Expression }
  | { kind: "if"; test: Expression; consequent: Statement[]; alternate: Statement[] }
  | { kind: "switch"; at: Span; cases: Case[] }
  | { kind: "block"; label: Label; body: Statement[] }
  /** Repeats until a jump leaves it. Over a collection, the body starts with the test whether an `element` is left. */
  | { kind: "loop"; at: Span; body: Statement[]; element?: Expression | undefined }
  | { kind: "jump"; label: Label }
  | { kind: "return"; value: Expression }
  | { kind: "throw"; value: Expression }
  | { kind: "try"; body: Statement[]; handlers: Statement[][]; finalizer: Statement[] };

export type LoopStatement = Extract<Statement, { kind: "loop" }>;
