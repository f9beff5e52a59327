import { extname } from "node:path/posix";
import type { PinnedTree } from "../../source/tree.js";
import { frontEndOf, lowerFile } from "../frontends/index.js";
import type { Dialect, Module } from "../ir/ir.js";
import type { Catalog } from "../library/catalog.js";
import { type Blind, Program } from "./program.js";

type Family = Dialect["family"];

/** Files without a front end whose code can call into a family that has one. */
const NEIGHBOURS: Readonly<Record<Family, readonly string[]>> = {
  java: [".kt", ".kts", ".scala", ".groovy", ".clj", ".jsp", ".jspx", ".aj"],
  javascript: [".vue", ".svelte", ".astro", ".coffee", ".mdx", ".es6"],
  python: [".pyx", ".ipynb", ".wsgi"],
};

function familyOfName(path: string): Family | undefined {
  const isNeighbour = (family: Family): boolean => NEIGHBOURS[family].includes(extname(path).toLowerCase());
  return frontEndOf(path)?.dialect.family ?? (Object.keys(NEIGHBOURS) as Family[]).find(isNeighbour);
}

function familyOfScript(text: string): Family | undefined {
  if (/^#!.*python/.test(text)) return "python";
  return /^#!.*\b(node|deno|bun|tsx)\b/.test(text) ? "javascript" : undefined;
}

/** A file that is only partly understood is both a module and blind. */
async function loadFile(tree: PinnedTree, path: string): Promise<{ module?: Module; blind?: Blind }> {
  const named = familyOfName(path);
  if (!named && extname(path) !== "") return {};
  const file = tree.read(path);
  if ("problem" in file) {
    const reason = `it cannot be read as pinned (${file.problem})`;
    return named ? { blind: { path, family: named, reason, text: undefined } } : {};
  }
  const family = named ?? familyOfScript(file.text);
  if (!family) return {};
  const blindFor = (reason: string): Blind => ({ path, family, reason, text: file.text });
  const frontEnd = frontEndOf(path);
  const module = frontEnd ? await lowerFile(frontEnd, file) : { refused: "its language is not supported" };
  if ("refused" in module) return { blind: blindFor(module.refused) };
  return module.flaw ? { module, blind: blindFor(`${module.flaw.reason} at line ${module.flaw.line}`) } : { module };
}

/** Parses the whole pinned tree, whatever the scope: a caller may be anywhere. */
export async function loadProgram(tree: PinnedTree, catalog: Catalog): Promise<Program> {
  const modules: Module[] = [];
  const blind: Blind[] = [];
  for (const { path, link } of tree.manifest.files) {
    const loaded = link && frontEndOf(link) ? {} : await loadFile(tree, path);
    if (loaded.module) modules.push(loaded.module);
    if (loaded.blind) blind.push(loaded.blind);
  }
  for (const { path, reason, link } of tree.manifest.omitted ?? []) {
    const family = familyOfName(path);
    if (family || (extname(path) === "" && !link))
      blind.push({ path, family, reason: `it was not pinned (${reason})`, text: undefined });
  }
  return new Program(modules, blind, tree, catalog);
}
