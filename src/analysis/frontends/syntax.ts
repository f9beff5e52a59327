import { createRequire } from "node:module";
import { Language as Grammar, Parser, type TreeCursor } from "web-tree-sitter";

/** Lowering and interpreting recurse, so deeper code is refused rather than allowed to overflow the stack. */
const MAX_DEPTH = 400;

/** tree-sitter reports progress every 100 operations. Recovering from errors can take it quadratic time. */
const PROGRESS_REPORTS_PER_KIB = 200;

const COMMENTS = new Set(["comment", "line_comment", "block_comment", "html_comment", "line_continuation"]);
const PUNCTUATION = new Set(["(", ")", "{", "}", "[", "]", ",", ";", "."]);

/** A syntax node copied out of WebAssembly memory, where every access would be a call across the boundary. */
export class Syntax {
  readonly type: string;
  readonly role: string | null;
  readonly start: number;
  readonly end: number;
  /** Named children, without comments. */
  readonly children: Syntax[] = [];
  /** Keywords and operators. */
  readonly tokens: string[] = [];
  readonly #source: string;

  constructor(type: string, cursor: TreeCursor, source: string) {
    this.type = type;
    this.role = cursor.currentFieldName;
    this.start = cursor.startIndex;
    this.end = cursor.endIndex;
    this.#source = source;
  }

  get text(): string {
    return this.#source.slice(this.start, this.end);
  }

  field(role: string): Syntax | undefined {
    return this.children.find((child) => child.role === role);
  }

  fields(role: string): Syntax[] {
    return this.children.filter((child) => child.role === role);
  }

  child(...types: string[]): Syntax | undefined {
    return this.children.find((child) => types.includes(child.type));
  }

  all(...types: string[]): Syntax[] {
    return this.children.filter((child) => types.includes(child.type));
  }

  has(token: string): boolean {
    return this.tokens.includes(token);
  }

  /** How often `mark` stands between the children before `child`: its position in `[, a]` or in `a[:b]`. */
  countBefore(child: Syntax, mark: string): number {
    let from = this.start;
    let count = 0;
    for (const sibling of this.children) {
      count += this.#source.slice(from, sibling.start).split(mark).length - 1;
      if (sibling === child) break;
      from = sibling.end;
    }
    return count;
  }

  /** This node and all below it, without entering those that `isBoundary` accepts. */
  descendants(isBoundary: (node: Syntax) => boolean): Syntax[] {
    const found: Syntax[] = [this];
    for (const node of found) {
      if (node !== this && isBoundary(node)) continue;
      for (const child of node.children) found.push(child);
    }
    return found;
  }
}

export type Parsed = { root: Syntax; errorAt: number | undefined } | { refused: string };

const parsers = new Map<string, Promise<Parser>>();
let runtime: Promise<void> | undefined;

async function loadParser(grammar: string): Promise<Parser> {
  runtime ??= Parser.init();
  await runtime;
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Grammar.load(file));
}

export async function parse(grammar: string, source: string): Promise<Parsed> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  let reportsLeft = PROGRESS_REPORTS_PER_KIB * (1 + source.length / 1024);
  const tree = parser.parse(source, null, { progressCallback: () => --reportsLeft < 0 });
  if (!tree) {
    parser.reset();
    return { refused: "it is too hard to parse" };
  }
  const cursor = tree.walk();
  try {
    return copy(cursor, source, tree.rootNode.hasError);
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function copy(cursor: TreeCursor, source: string, hasError: boolean): Parsed {
  const root = new Syntax(cursor.nodeType, cursor, source);
  const ancestors = [root];
  let errorAt: number | undefined;
  let moved = cursor.gotoFirstChild();
  while (moved) {
    if (ancestors.length > MAX_DEPTH) return { refused: `it is nested more than ${MAX_DEPTH} levels deep` };
    const parent = ancestors.at(-1) ?? root;
    const type = cursor.nodeType;
    if (hasError && (type === "ERROR" || cursor.nodeIsMissing)) errorAt ??= cursor.startIndex;
    if (PUNCTUATION.has(type) || COMMENTS.has(type)) {
      // Nothing to keep.
    } else if (cursor.nodeIsNamed) {
      const node = new Syntax(type, cursor, source);
      parent.children.push(node);
      if (cursor.gotoFirstChild()) {
        ancestors.push(node);
        continue;
      }
    } else parent.tokens.push(type);
    moved = cursor.gotoNextSibling();
    while (!moved && ancestors.length > 1) {
      cursor.gotoParent();
      ancestors.pop();
      moved = cursor.gotoNextSibling();
    }
  }
  return { root, errorAt: hasError ? (errorAt ?? 0) : undefined };
}
