// What a run must be seen to execute for a finding.
import type { Syntax } from "../../analysis/frontends/syntax.js";
import { type Location, lastLineOf } from "../../engagement/finding.js";
import { languageOf, type Script } from "../../sandbox/script.js";
import type { Span, Watch } from "../../sandbox/trace.js";
import { isTypeScript, typeScriptOptions } from "../../sandbox/typescript.js";
import type { TreeView } from "../../sandbox/view.js";
import { SourceFile } from "../../source/source-file.js";
import { positionAt } from "../../text.js";
import { CannotRun } from "./workbench.js";

/** Parsing holds up other callers. In a larger file, only a line with a statement or call of its own can be reached. */
const MAX_PARSED_LENGTH = 256 * 1024;

const FUNCTION = /^(?:arrow_function|method_definition|(?:generator_)?function(?:_declaration|_expression)?)$/;
const STATEMENT = /^(?:(?:expression|return|throw|export)_statement|variable_declarator|(?:public_)?field_definition)$/;
/** Evaluating one of these says nothing about what lies in it. */
const BOUNDARY = /_statement$|^(?:statement_block|class_body|switch_body|formal_parameters)$/;
const SHORT_CIRCUITS = ["&&", "||", "??", "&&=", "||=", "??="];

/** The finding's lines, if `script` could be seen to execute them. */
export async function watchFor(location: Location | null, script: Script, view: TreeView): Promise<Watch> {
  const bytes = location && (await view.read(location.path));
  if (!location || !bytes) {
    throw new CannotRun("no-location", "Nothing was run, because the finding has no line in the pinned tree.");
  }
  const file = new SourceFile(location.path, "", bytes);
  const language = languageOf(file.path, file.text);
  const problem = whyUntraceable(file.path, language, view);
  if (problem) throw new CannotRun("unsupported-language", problem);
  const scriptProblem = whyUntraceable(script.name, languageOf(script.name), view);
  if (scriptProblem) throw new CannotRun("unsupported-script", scriptProblem);
  return language === "node" ? { ...location, ...(await structureAt(location, file)) } : location;
}

function whyUntraceable(path: string, language: string | undefined, view: TreeView): string | undefined {
  if (!language) {
    return `Nothing was run, because only JavaScript, TypeScript and Python can be traced, and ${path} is none of them.`;
  }
  if (!isTypeScript(path) || typeScriptOptions(view)) return undefined;
  return `Nothing was run, because nothing here loads ${path}. Install tsx or ts-node in the audited project, or use Node 22.18 or later.`;
}

/** V8 can stop only where a statement or call begins. The syntax tells which of those places stand for the lines. */
async function structureAt(location: Location, file: SourceFile): Promise<Partial<Watch>> {
  if (file.text.length > MAX_PARSED_LENGTH || isPlainStatement(location, file)) return {};
  const { parse } = await import("../../analysis/frontends/syntax.js");
  const grammar = file.path.endsWith(".tsx") ? "tsx" : isTypeScript(file.path) ? "typescript" : "javascript";
  const parsed = await parse(grammar, file.text);
  if ("refused" in parsed) return {};

  const lineOf = (offset: number): number => file.lineAt(offset);
  const isOnLines = ({ start, end }: Syntax): boolean =>
    lineOf(start) <= lastLineOf(location) && lineOf(end - 1) >= location.start_line;
  const spanOf = ({ start, end }: Syntax): Span => [positionAt(file.text, start), positionAt(file.text, end)];
  const functions = parsed.root
    .descendants((node) => !isOnLines(node))
    .flatMap((node) => (FUNCTION.test(node.type) && isOnLines(node) ? (node.field("body") ?? []) : []));
  const opened = functions.filter(({ start }) => lineOf(start) >= location.start_line);
  const statement = statementOver(parsed.root, isOnLines);
  return {
    opened: opened.map(spanOf),
    at_top_level: opened.length === functions.length,
    statement: statement && spanOf(statement),
  };
}

/** Whole statements with no block or function in them. Most findings are that, and are spared the loading of a parser. */
function isPlainStatement(location: Location, file: SourceFile): boolean {
  const above = file.lines(Math.max(1, location.start_line - 3), location.start_line - 1);
  const code = file.lines(location.start_line, lastLineOf(location));
  return /(?:;|(?:\)|=>) \{)\s*$/.test(above) && code.trimEnd().endsWith(";") && !/=>|(?<!\$)\{/.test(code);
}

/** The statement that cannot run without evaluating some code on the lines. `evaluated` is the one that `node` is sure of. */
function statementOver(node: Syntax, isOnLines: (node: Syntax) => boolean, evaluated?: Syntax): Syntax | undefined {
  if (node.children.length === 0) return evaluated;
  for (const child of node.children.filter(isOnLines)) {
    const found = statementOver(child, isOnLines, evaluatedWith(child, node, evaluated));
    if (found) return found;
  }
  return undefined;
}

function evaluatedWith(node: Syntax, parent: Syntax, evaluated: Syntax | undefined): Syntax | undefined {
  if (STATEMENT.test(node.type)) return node;
  if (BOUNDARY.test(node.type)) return undefined;
  if (parent.type === "arrow_function") return node.role === "body" ? node : undefined;
  if (node.role === "condition" && parent.type.endsWith("_statement")) return parent;
  const mayBeSkipped =
    node.role === "consequence" ||
    node.role === "alternative" ||
    (node.role === "right" && SHORT_CIRCUITS.some((operator) => parent.has(operator)));
  return mayBeSkipped ? undefined : evaluated;
}
