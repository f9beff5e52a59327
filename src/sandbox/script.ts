import { basename, dirname, extname, join } from "node:path";
import { compileFunction } from "node:vm";
import type { Language } from "./interpreters.js";
import { TYPESCRIPT_EXTENSIONS } from "./typescript.js";
import type { TreeView } from "./view.js";

/** A reproducer, test or driver. */
export interface Script {
  /** Where it is placed in the tree, which decides what its relative imports mean. The extension names its language. */
  readonly name: string;
  readonly text: string;
}

const LANGUAGES = new Map<string, Language>([
  ...[".js", ".cjs", ".mjs", ...TYPESCRIPT_EXTENSIONS].map((extension) => [extension, "node"] as const),
  [".py", "python"],
]);

const INTERPRETER_LINE = /^#!.*\b(node|python)[\d.]*\b/;
const MODULE_SYNTAX = /^\s*(?:import\s*[\w{*"']|export\s)/m;

/** The language in which a file can be run and traced, if any. A program without an extension says so in its `text`. */
export function languageOf(path: string, text = ""): Language | undefined {
  const extension = extname(path);
  return extension ? LANGUAGES.get(extension) : (INTERPRETER_LINE.exec(text)?.[1] as Language | undefined);
}

/** The script's path in a view. It never replaces a pinned file, or it could bring its own finding's line. */
export async function placeOf(script: Script, view: TreeView): Promise<string> {
  const pinned = await view.read(script.name);
  if (pinned && Buffer.from(script.text).equals(pinned)) return script.name;
  const path = withModuleKind(script);
  const folder = view.canHold(path) ? dirname(path) : ".";
  for (let attempt = 0; ; attempt += 1) {
    const candidate = join(folder, attempt === 0 ? basename(path) : `findgate_${attempt}_${basename(path)}`);
    if (view.canHold(candidate) && !(await view.read(candidate))) return candidate;
  }
}

/** A `.js` script keeps its own kind of module, whatever the tree's package.json says. */
function withModuleKind({ name, text }: Script): string {
  if (extname(name) !== ".js") return name;
  if (!isCommonJs(text) && (MODULE_SYNTAX.test(text) || /\bawait\b/.test(text))) return name.replace(/js$/, "mjs");
  return /\brequire\(/.test(text) ? name.replace(/js$/, "cjs") : name;
}

/** It is compiled, and never run. */
function isCommonJs(text: string): boolean {
  try {
    compileFunction(text);
    return true;
  } catch {
    return false;
  }
}
