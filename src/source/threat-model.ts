import { createRequire } from "node:module";
import type { SanitizerSpec, SinkSpec, SourceSpec } from "./flow-spec.js";
import type { Manifest } from "./manifest.js";
import { normalizePath } from "./place.js";
import type { ScannerSpec } from "./scanner-spec.js";

export interface Scope {
  include: string[];
  exclude: string[];
}

/** What the operator writes. */
export interface ThreatModelSpec {
  description?: string | undefined;
  scope: Scope;
  sources: SourceSpec[];
  sinks: SinkSpec[];
  sanitizers: SanitizerSpec[];
  test_command?: string[] | undefined;
  scanners?: ScannerSpec[] | undefined;
}

/** What the gate signs: the operator's words, and the tree that they are about. */
export interface ThreatModel extends ThreatModelSpec {
  manifest: Manifest;
}

/** Tells whether a path is included and not excluded. */
export function scopeOf({ scope }: { scope: Scope }): (path: string) => boolean {
  const included = matcherOf(scope.include);
  const excluded = matcherOf(scope.exclude);
  return (path) => included(path) && !excluded(path);
}

/** A slip in a path would quietly leave code out of scope, or a function unknown. */
export function warningsAboutPaths(
  { scope, sources, sinks, sanitizers }: ThreatModelSpec,
  { files }: Manifest,
): string[] {
  const paths = files.map(({ path }) => path);
  const idle = paths.length === 0 ? [] : scope.include.filter((pattern) => !paths.some(matcherOf([pattern])));
  const named = new Set([...sources, ...sinks, ...sanitizers].flatMap(({ file }) => file ?? []));
  const absent = [...named].filter((file) => !paths.includes(normalizePath(file) ?? file));
  return [
    ...idle.map((pattern) => `The threat model's scope includes ${pattern}, which matches no pinned file.`),
    ...absent.map((file) => `The threat model names a function in ${file}, which is not a pinned file.`),
  ];
}

/** Matches tree paths by globs. A folder stands for all below it, and "*.min.js" for such files at any depth. */
export function matcherOf(patterns: readonly string[]): (path: string) => boolean {
  if (patterns.length === 0) return () => false;
  const plain = patterns.map((pattern) =>
    pattern
      .normalize()
      .replaceAll("\\", "/")
      .replace(/^\.?\/|\/$/g, ""),
  );
  if (plain.some((pattern) => ["**", ".", ""].includes(pattern))) return () => true;
  const globs = plain
    .map((pattern) => (pattern.startsWith("*") && !pattern.includes("/") ? `**/${pattern}` : pattern))
    .flatMap((pattern) => [pattern, `${pattern}/**`]);
  // Loaded here, so that the default scope never pays for it.
  const picomatch: typeof import("picomatch") = createRequire(import.meta.url)("picomatch");
  const matches = picomatch(globs, { dot: true, nonegate: true, windows: false, flags: "s" });
  return (path) => matches(path.normalize());
}
