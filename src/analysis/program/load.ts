import { extname } from "node:path/posix";
import type { PinnedTree } from "../../source/tree.js";
import { frontEndOf, lowerFile } from "../frontends/index.js";
import type { Dialect, Module } from "../ir/ir.js";
import type { Catalog } from "../library/catalog.js";
import { type Blind, Program } from "./program.js";

/** Files without a front end whose code can call into a family that has one. */
const NEIGHBOURS: Readonly<Record<Dialect["family"], readonly string[]>> = {
  java: [".kt", ".kts", ".scala", ".groovy", ".clj", ".jsp", ".jspx", ".aj"],
  javascript: [".vue", ".svelte", ".astro", ".coffee", ".mdx", ".es6"],
  python: [".pyx", ".ipynb", ".wsgi"],
};

function neighbourOf(path: string): Dialect["family"] | undefined {
  const families = Object.keys(NEIGHBOURS) as Dialect["family"][];
  return families.find((family) => NEIGHBOURS[family].includes(extname(path).toLowerCase()));
}

/** Parses the whole pinned tree, whatever the scope: a caller may be anywhere. */
export async function loadProgram(tree: PinnedTree, catalog: Catalog): Promise<Program> {
  const modules: Module[] = [];
  const blind: Blind[] = [];
  for (const { path, link } of tree.manifest.files) {
    const frontEnd = frontEndOf(path);
    const mayBeScript = !frontEnd && extname(path) === "";
    let family = frontEnd?.dialect.family ?? neighbourOf(path);
    if ((link && frontEndOf(link)) || (!family && !mayBeScript)) continue;
    const file = tree.read(path);
    if ("problem" in file) {
      if (family)
        blind.push({ path, family, reason: `it cannot be read as pinned (${file.problem})`, text: undefined });
      continue;
    }
    if (mayBeScript)
      family = /^#!.*python/.test(file.text)
        ? "python"
        : /^#!.*\b(node|deno|bun|tsx)\b/.test(file.text)
          ? "javascript"
          : undefined;
    if (!family) continue;
    const lowered = frontEnd ? await lowerFile(frontEnd, file) : { refused: "its language is not supported" };
    const reason =
      "refused" in lowered ? lowered.refused : lowered.flaw && `${lowered.flaw.reason} at line ${lowered.flaw.line}`;
    if (reason) blind.push({ path, family, reason, text: file.text });
    if (!("refused" in lowered)) modules.push(lowered);
  }
  for (const { path, reason, link } of tree.manifest.omitted ?? []) {
    const family = frontEndOf(path)?.dialect.family ?? neighbourOf(path);
    if (family || (extname(path) === "" && !link))
      blind.push({ path, family, reason: `it was not pinned (${reason})`, text: undefined });
  }
  return new Program(modules, blind, tree, catalog);
}
