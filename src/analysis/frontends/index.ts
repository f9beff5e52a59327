import { extname } from "node:path/posix";
import { MIB } from "../../files.js";
import type { SourceFile } from "../../source/source-file.js";
import type { Module } from "../ir/ir.js";
import type { FrontEnd } from "./front-end.js";
import { JAVA_FRONT_END } from "./java/index.js";
import { JAVASCRIPT_FRONT_ENDS } from "./javascript/index.js";
import { PYTHON_FRONT_END } from "./python/index.js";
import { type Parsed, parse } from "./syntax.js";

const FRONT_ENDS: readonly FrontEnd[] = [...JAVASCRIPT_FRONT_ENDS, PYTHON_FRONT_END, JAVA_FRONT_END];

const MAX_CHARACTERS = 1 * MIB;
const MINIFIED = { characters: 20_000, perLine: 500 };

export function frontEndOf(path: string): FrontEnd | undefined {
  const extension = extname(path).toLowerCase();
  return /\.d\.[cm]?ts$/.test(path) ? undefined : FRONT_ENDS.find(({ extensions }) => extensions.includes(extension));
}

/** Blanks out what misleads the grammar, which keeps all else in its place, and parses again. */
async function parseAsCompiled({ grammar, misleading }: FrontEnd, text: string): Promise<Parsed> {
  const parsed = await parse(grammar, text);
  const parts = ("root" in parsed && misleading?.(parsed.root)) || [];
  if (parts.length === 0) return parsed;
  const units = text.split("");
  for (const { start, end } of parts) units.fill(" ", start, end);
  return parse(grammar, units.join(""));
}

/** The IR of a file, or why there is none. */
export async function lowerFile(frontEnd: FrontEnd, file: SourceFile): Promise<Module | { refused: string }> {
  const { path, sha256, text, lineCount } = file;
  if (text.length > MAX_CHARACTERS) return { refused: `it is larger than ${MAX_CHARACTERS / MIB} MiB` };
  if (text.length > MINIFIED.characters && text.length / lineCount > MINIFIED.perLine)
    return { refused: "it is minified" };
  // A lone CR ends a comment for every compiler, but not for tree-sitter.
  const parsed = await parseAsCompiled(frontEnd, text.replace(/\r(?!\n)/g, "\n"));
  if ("refused" in parsed) return parsed;
  const { language, dialect } = frontEnd;
  const module: Module = {
    path,
    sha256,
    language,
    dialect,
    lineCount,
    functions: [],
    classes: [],
    exports: new Map(),
    wildcards: [],
    aliases: new Map(),
    namespace: "",
  };
  if (parsed.errorAt !== undefined)
    module.flaw = { reason: "it has a syntax error", line: file.lineAt(parsed.errorAt) };
  frontEnd.lower(module, file, parsed.root);
  return module;
}
