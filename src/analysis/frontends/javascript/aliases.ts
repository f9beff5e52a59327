// The names under which `tsconfig.json` and `jsconfig.json` let a project import its own files.
import { posix } from "node:path";
import { parse } from "jsonc-parser";
import type { PinnedTree } from "../../../source/tree.js";

export interface PathAlias {
  /** It holds for the files below this folder. */
  readonly folder: string;
  /** A specifier, in which one `*` stands for any text. */
  readonly pattern: string;
  /** Paths in the tree, to be tried in order. */
  readonly targets: readonly string[];
}

const MAX_EXTENSIONS = 8;

function entriesOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? { ...value } : {};
}

function stringsIn(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

/** The options of a file and of those that it extends, nearest first, each with the folder that it is relative to. */
function optionsOf(tree: PinnedTree, path: string): { folder: string; options: Record<string, unknown> }[] {
  const paths = new Set([path]);
  const found = [];
  for (const next of paths) {
    const file = tree.read(next);
    if ("problem" in file || found.length === MAX_EXTENSIONS) continue;
    const [folder, settings] = [posix.dirname(next), entriesOf(parse(file.text))];
    found.push({ folder, options: entriesOf(settings.compilerOptions) });
    for (const base of stringsIn(settings.extends).reverse())
      paths.add(posix.join(folder, base.replace(/(\.json)?$/, ".json")));
  }
  return found;
}

function aliasesOf(tree: PinnedTree, path: string): PathAlias[] {
  const folder = posix.dirname(path);
  const layers = optionsOf(tree, path);
  const [root] = layers.flatMap((layer) =>
    stringsIn(layer.options.baseUrl).map((url) => posix.join(layer.folder, url)),
  );
  const mapping = layers.find(({ options }) => options.paths !== undefined);
  const mapped = Object.entries(entriesOf(mapping?.options.paths)).map(([pattern, targets]) => ({
    folder,
    pattern,
    targets: stringsIn(targets).map((target) => posix.join(root ?? mapping?.folder ?? folder, target)),
  }));
  const precision = ({ pattern }: PathAlias): number =>
    pattern.includes("*") ? pattern.indexOf("*") : Number.MAX_SAFE_INTEGER;
  mapped.sort((a, b) => precision(b) - precision(a));
  return root === undefined ? mapped : [...mapped, { folder, pattern: "*", targets: [posix.join(root, "*")] }];
}

/** In the order in which they are tried: those of inner folders first, and there the most precise. */
export function readAliases(tree: PinnedTree): PathAlias[] {
  return tree.paths
    .filter((path) => /(^|\/)[jt]sconfig(\.\w+)?\.json$/.test(path) && !path.includes("node_modules/"))
    .sort((a, b) => b.split("/").length - a.split("/").length || a.length - b.length)
    .flatMap((path) => aliasesOf(tree, path));
}

/** The paths that a specifier may stand for in a file. */
export function expandAlias(aliases: readonly PathAlias[], from: string, specifier: string): string[] {
  return aliases.flatMap(({ folder, pattern, targets }) => {
    const [prefix = "", suffix] = pattern.split("*");
    const fits =
      suffix === undefined
        ? specifier === pattern
        : specifier.startsWith(prefix) && specifier.slice(prefix.length).endsWith(suffix);
    if (!fits || !(folder === "." || from.startsWith(`${folder}/`))) return [];
    const rest = specifier.slice(prefix.length, specifier.length - (suffix?.length ?? 0));
    return targets.map((target) => target.replace("*", () => rest));
  });
}
