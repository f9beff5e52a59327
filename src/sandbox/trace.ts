import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { PYTHON_TEST_RUNNER } from "./python-tests.js";
import { PYTHON_TRACER } from "./python-tracer.js";
import { isTypeScript } from "./typescript.js";
import { TREE } from "./view.js";

/** Lines and columns count from 1, and the end is exclusive. */
export type Span = readonly [start: Position, end: Position];
export type Position = { readonly line: number; readonly column: number };

/** The lines whose execution is to be seen. For Node, the rest says what stands for them. */
export interface Watch {
  readonly path: string;
  readonly start_line: number;
  readonly end_line?: number | undefined;
  /** The bodies of the functions that open on the lines. Entering one counts. */
  readonly opened?: readonly Span[];
  /** No function is around the lines, so if some open on them, loading the file only defines those. */
  readonly at_top_level?: boolean;
  /** The statement that the lines continue. It counts if nothing begins on them. */
  readonly statement?: Span | undefined;
}

/** `exit`: the audited code ended the script's process, with whatever status. */
export type Failure = "assertion" | "import" | "error" | "exit";

/** What the tracers saw. They share the script's process, so this holds against mistakes and not against forgery. */
export interface Trace {
  /** The first of the watched lines to run. */
  line: number | null;
  /** The watched lines hold nothing that can run. */
  no_code: boolean;
  /** The error that nothing caught; failing that, the last assertion or import error that a test raised. */
  failure: Failure | null;
  /** The code that was loaded from the tree and its dependencies, sorted by path. */
  loaded: { path: string; sha256: string }[];
}

export interface TraceRequest {
  readonly watch?: Watch | undefined;
  /** The path of the script that the run starts. */
  readonly script?: string | undefined;
  readonly isTest?: boolean | undefined;
  /** Folders that Python searches first. */
  readonly pythonPath: readonly string[];
  readonly nodeOptions: readonly string[];
}

const FOLDER = "/findgate";
export const TEST_RUNNER = `${FOLDER}/run_tests.py`;
const LOG = "/tmp/.findgate-trace";
const FAILURES: readonly unknown[] = ["assertion", "import", "error", "exit"] satisfies Failure[];

let nodeTracer: string | undefined;

/** The parts of a job that load a tracer into each Node and Python process, children too. */
export function tracing({ watch, script, isTest = false, pythonPath, nodeOptions }: TraceRequest): {
  files: Record<string, string>;
  env: Record<string, string>;
  collect: string;
} {
  const request = {
    log: LOG,
    roots: [`${TREE}/`, "/node_modules/"],
    python_path: pythonPath,
    target: watch && {
      ...watch,
      file: join(TREE, watch.path),
      end_line: watch.end_line ?? watch.start_line,
      is_compiled: isTypeScript(watch.path),
    },
    script: script && join(TREE, script),
    is_test: isTest,
  };
  nodeTracer ??= readFileSync(createRequire(import.meta.url).resolve("#dist/sandbox/node-tracer.cjs"), "utf8");
  return {
    files: {
      [`${FOLDER}/trace.json`]: JSON.stringify(request),
      [`${FOLDER}/tracer.cjs`]: nodeTracer,
      [`${FOLDER}/sitecustomize.py`]: PYTHON_TRACER,
      ...(isTest && { [TEST_RUNNER]: PYTHON_TEST_RUNNER }),
    },
    env: { NODE_OPTIONS: [`--require=${FOLDER}/tracer.cjs`, ...nodeOptions].join(" "), PYTHONPATH: FOLDER },
    collect: LOG,
  };
}

/**
 * Reads the tracers' log, one JSON array a line: `["line", N]`, `["no-code"]`, `["loaded", file, sha256]`,
 * `["raised", failure]` or `["uncaught", failure]`. Anything else is ignored.
 */
export function readTrace(log: Buffer, watch?: Watch): Trace {
  const events = log.toString().split("\n").map(parseEvent);
  const all = (name: string): unknown[][] => events.filter(([kind]) => kind === name).map((event) => event.slice(1));
  const lastFailure = (name: string): Failure | undefined =>
    all(name)
      .flat()
      .findLast((kind): kind is Failure => FAILURES.includes(kind));
  const isWatched = (line: unknown): line is number =>
    watch !== undefined &&
    Number.isInteger(line) &&
    Number(line) >= watch.start_line &&
    Number(line) <= (watch.end_line ?? watch.start_line);
  const loaded = new Map(all("loaded").map(([file, sha256]) => [String(file).replace(`${TREE}/`, ""), String(sha256)]));
  return {
    line: all("line").flat().find(isWatched) ?? null,
    no_code: all("no-code").length > 0,
    failure: lastFailure("uncaught") ?? lastFailure("raised") ?? null,
    loaded: [...loaded].map(([path, sha256]) => ({ path, sha256 })).sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}

function parseEvent(line: string): unknown[] {
  try {
    const event: unknown = JSON.parse(line);
    return Array.isArray(event) && event.every((part) => typeof part !== "object") ? event : [];
  } catch {
    return [];
  }
}
