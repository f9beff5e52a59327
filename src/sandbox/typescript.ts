// TypeScript runs as its own project runs it, since only the project's loader knows its settings and path aliases.
import { existsSync } from "node:fs";
import { extname, join } from "node:path";
import type { TreeView } from "./view.js";

export const TYPESCRIPT_EXTENSIONS = [".ts", ".mts", ".cts", ".tsx"];

const LOADERS = [
  { flag: "--import", entry: "tsx/dist/loader.mjs" },
  { flag: "--require", entry: "ts-node/register/transpile-only.js" },
];

export function isTypeScript(path: string): boolean {
  return TYPESCRIPT_EXTENSIONS.includes(extname(path));
}

/** The options with which Node loads TypeScript in this view: none if it strips types itself, undefined if it cannot. */
export function typeScriptOptions({ mounts }: TreeView): string[] | undefined {
  for (const { flag, entry } of LOADERS) {
    const packages = mounts.find(
      ({ source, target }) => target.endsWith("/node_modules") && existsSync(join(source, entry)),
    );
    if (packages) return [flag, JSON.stringify(join(packages.target, entry))];
  }
  return Reflect.get(process.features, "typescript") ? [] : undefined;
}
