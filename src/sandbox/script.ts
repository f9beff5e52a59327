import { basename, dirname, extname, join } from "node:path";
import type { Language } from "./interpreters.js";
import type { TreeView } from "./view.js";

/** A reproducer, test or driver. */
export interface Script {
  /** Where it is placed in the tree, which decides what its relative imports mean. The extension names its language. */
  readonly name: string;
  readonly text: string;
}

const LANGUAGES = new Map<string, Language>([
  [".js", "node"],
  [".cjs", "node"],
  [".mjs", "node"],
  [".py", "python"],
]);

const MODULE_SYNTAX = /^\s*(?:import\s*[\w{*"']|export\s)/m;

/** The language in which a file can be run and traced, if any. */
export function languageOf(path: string): Language | undefined {
  return LANGUAGES.get(extname(path));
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
  if (MODULE_SYNTAX.test(text)) return name.replace(/js$/, "mjs");
  return /\brequire\(/.test(text) ? name.replace(/js$/, "cjs") : name;
}
