import type { Span } from "../ir/ir.js";
import { anyOf } from "../values/join.js";
import { type Cell, contentsOf, oneOf, type Value } from "../values/value.js";
import type { WeaknessClass } from "../weakness.js";
import { judgeCommandLine, judgeSettings, judgeShell } from "./command-lines.js";
import { judgeQuery } from "./documents.js";
import type { Grammar } from "./grammar.js";
import { HTML } from "./html.js";
import { Judgement } from "./judgement.js";
import { FILE_PATH, FOLDER_PATH, NAVIGATION_URL, REDIRECT_URL, REQUEST_URL } from "./locations.js";
import { withValuesFilledIn } from "./placeholders.js";
import { CODE, LDAP_FILTER, LDAP_NAME, SQL, TEMPLATE, XPATH } from "./queries.js";

const GRAMMARS = {
  sql: SQL,
  xpath: XPATH,
  "ldap-filter": LDAP_FILTER,
  "ldap-name": LDAP_NAME,
  code: CODE,
  template: TEMPLATE,
  html: HTML,
  file: FILE_PATH,
  folder: FOLDER_PATH,
  request: REQUEST_URL,
  redirect: REDIRECT_URL,
  navigation: NAVIGATION_URL,
} satisfies Record<string, Grammar>;

/** How a sink reads an operand. */
export type Context =
  | keyof typeof GRAMMARS
  /** HTML if it is a string, JSON if it is an object. */
  | "body"
  /** HTML, also if it comes as the items of a collection. */
  | "content"
  | "shell"
  | "command-line"
  | "process-settings"
  | "query"
  /** No outside data is harmless here. */
  | "literal"
  /** Like `literal`, but too seldom exploitable to trace. */
  | "setting";

export const USUAL_CONTEXT: Readonly<Record<WeaknessClass, Context>> = {
  sql: "sql",
  nosql: "query",
  command: "shell",
  code: "code",
  ldap: "ldap-filter",
  xpath: "xpath",
  path: "file",
  ssrf: "request",
  xss: "html",
  redirect: "redirect",
  deserialization: "literal",
};

/** The members of an options object that stand in for the operand, as in `query({ text })` or `get({ host })`. */
const NAMED_OPERANDS: Partial<Record<Context, RegExp>> = {
  sql: /^(sql|text|query)$/,
  request: /^(url|uri|baseURL|baseUrl|prefixUrl|host|hostname|port|socketPath|proxy|origin|href)$/,
  "ldap-filter": /^filter$/,
  redirect: /^(url|destination|pathname)$/,
};

const EVALUATES = /\b(eval|exec|compile|Function)\w*\s*\(/;

export interface Use {
  readonly weakness: WeaknessClass;
  readonly context: Context;
  /** Their objects are frozen. */
  readonly operands: readonly Value[];
  /** The values that go with a statement's placeholders. */
  readonly bound?: readonly Value[] | undefined;
  readonly at: Span;
  /** Where in the document earlier output has left off. */
  readonly from?: readonly string[] | undefined;
}

/** Weighs every value that can be an operand. `ends` are the positions at which the text can leave off. */
export function judge(use: Use): { judgement: Judgement; ends: string[] } {
  const judgement = new Judgement(use.weakness, use.at);
  if (use.context !== "command-line")
    return { judgement, ends: use.operands.flatMap((each) => judgeOperand(judgement, use, each)) };
  judgeCommandLine(judgement, use.operands);
  return { judgement, ends: [] };
}

function judgeOperand(judgement: Judgement, { context, bound = [], from }: Use, operand: Value): string[] {
  switch (context) {
    case "command-line":
    case "shell":
      judgeShell(judgement, operand);
      return [];
    case "process-settings":
      judgeSettings(judgement, operand);
      return [];
    case "query":
      judgeQuery(judgement, operand);
      return [];
    case "literal":
    case "setting":
      judgement.demandFixed(operand, "is not a literal", context === "setting");
      return [];
    case "body":
    case "content":
      return judgement.read(HTML, unwrap(operand, context, judgement.at), from);
    case "sql":
      return judgement.read(SQL, withValuesFilledIn(judgement, unwrap(operand, context, judgement.at), bound));
    default:
      if (context === "code" && judgement.mentions(operand, EVALUATES))
        judgement.doubt("is code that evaluates more code");
      return judgement.read(GRAMMARS[context], unwrap(operand, context, judgement.at), from);
  }
}

/** The texts in an operand that may also be a list of them, an options object or a callback. */
function unwrap(operand: Value, context: Context, at: Span): Value {
  if (operand.options.every(({ kind }) => kind !== "frozen" && kind !== "function")) return operand;
  const texts = operand.options.flatMap((option): readonly Value[] => {
    if (option.kind === "function") return [];
    const inner = option.kind === "frozen" ? textsIn(option.cell, context, at) : undefined;
    return inner ?? [oneOf([option])];
  });
  return anyOf(texts);
}

/** Undefined if the sink takes the object itself. */
function textsIn(cell: Cell, context: Context, at: Span): readonly Value[] | undefined {
  const { shape, slots, items, rest, restKeys } = cell;
  if (shape === "builder" || shape === "instance") return undefined;
  const escaped = cell.escaped ? [oneOf([cell.escaped])] : [];
  const everything = [...contentsOf(cell), restKeys, ...escaped];
  if (context === "content") return everything;
  if (context === "body") {
    // Python's frameworks may send the items of a list one after another, and take a tuple for body, status and headers.
    if (shape === "list" && at.fn.module.dialect.sequenceOperators) return everything;
    return shape === "tuple" ? items.slice(0, 1) : [];
  }
  const names = NAMED_OPERANDS[context];
  const named = [...slots.values()].filter(({ key }) => names?.test(String(key.value)));
  if (shape === "record" && names && (named.length > 0 || context !== "sql"))
    return [...named.map(({ value }) => value), rest, ...escaped];
  return context === "sql" && shape === "list" ? everything : undefined;
}
