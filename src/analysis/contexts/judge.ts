import type { Span } from "../ir/ir.js";
import { anyOf } from "../values/join.js";
import { contentsOf, oneOf, type Value } from "../values/value.js";
import type { WeaknessClass } from "../weakness.js";
import { judgeCommandLine, judgeSettings, judgeShell } from "./command-lines.js";
import { judgeQuery } from "./documents.js";
import type { Grammar } from "./grammar.js";
import { HTML } from "./html.js";
import { Judgement } from "./judgement.js";
import { FILE_PATH, FOLDER_PATH, REDIRECT_URL, REQUEST_URL } from "./locations.js";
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
} satisfies Record<string, Grammar>;

/** How a sink reads an operand. */
export type Context =
  | keyof typeof GRAMMARS
  /** HTML if it is a string, JSON if it is an object. */
  | "body"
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

export interface Use {
  readonly weakness: WeaknessClass;
  readonly context: Context;
  /** Their objects are frozen. */
  readonly operands: readonly Value[];
  readonly at: Span;
  /** Where in the document earlier output has left off. */
  readonly from?: readonly string[] | undefined;
}

/** Weighs every value that can be an operand. `ends` are the positions at which the text can leave off. */
export function judge({ weakness, context, operands, at, from }: Use): { judgement: Judgement; ends: string[] } {
  const judgement = new Judgement(weakness, at);
  if (context === "command-line") {
    judgeCommandLine(judgement, operands);
    return { judgement, ends: [] };
  }
  const ends = operands.flatMap((operand) => {
    if (context === "shell") judgeShell(judgement, operand);
    else if (context === "process-settings") judgeSettings(judgement, operand);
    else if (context === "query") judgeQuery(judgement, operand);
    else if (context === "literal" || context === "setting")
      judgement.demandFixed(operand, "is not a literal", context === "setting");
    else return judgement.read(GRAMMARS[context === "body" ? "html" : context], unwrap(operand, context, at), from);
    return [];
  });
  return { judgement, ends };
}

/** The texts in an operand that may also be a list of them, an options object or a callback. */
function unwrap(operand: Value, context: Context, at: Span): Value {
  if (operand.options.every(({ kind }) => kind !== "frozen" && kind !== "function")) return operand;
  const texts = operand.options.flatMap((option): Value[] => {
    if (option.kind !== "frozen" || option.cell.shape === "builder")
      return option.kind === "function" ? [] : [oneOf([option])];
    const { cell } = option;
    const escaped = cell.escaped ? [oneOf([cell.escaped])] : [];
    if (context === "body") {
      // Python's frameworks may send the items of a list one after another.
      if (cell.shape === "list" && at.fn.module.dialect.sequenceOperators) return [...contentsOf(cell), ...escaped];
      return cell.shape === "tuple" ? cell.items.slice(0, 1) : cell.shape === "instance" ? [oneOf([option])] : [];
    }
    const names = NAMED_OPERANDS[context];
    const named = [...cell.slots.values()].filter(({ key }) => names?.test(String(key.value)));
    if (cell.shape === "record" && names && (named.length > 0 || context !== "sql"))
      return [...named.map(({ value }) => value), cell.rest, ...escaped];
    return context === "sql" && cell.shape === "list" ? [...contentsOf(cell), ...escaped] : [oneOf([option])];
  });
  return anyOf(texts);
}
