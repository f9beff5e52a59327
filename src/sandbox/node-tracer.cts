// Preloaded into every Node process of a traced run. It appends the events that trace.ts describes.
// Breakpoints are used because V8's block coverage also counts the lines after a throw, which never ran.
import crypto = require("node:crypto");
import fs = require("node:fs");
import inspector = require("node:inspector");
import modules = require("node:module");
import url = require("node:url");

import type { Position, Span, Watch } from "./trace.js" with { "resolution-mode": "import" };

interface Request {
  log: string;
  roots: string[];
  target?: Target;
  script?: string;
  is_test: boolean;
}

interface Target extends Watch {
  file: string;
  end_line: number;
  /** It reaches V8 only through a compiler. */
  is_compiled: boolean;
}

/** Where V8 can stop, with the position in the pinned file that this stands for. */
type Place = inspector.Debugger.BreakLocation & Position;
type Locate = (location: inspector.Debugger.BreakLocation) => Position | undefined;

/** The watched line that a pause at a breakpoint shows to be running, if any. */
type Reached = (frame: inspector.Debugger.CallFrame) => number | undefined;

/** The inspector lists no more places at a time. */
const PLACES_PER_ANSWER = 1000;
/** Whoever enters a function or statement passes one of its first places. */
const PLACES_PER_SPAN = 100;
/** What may stand between V8's place for a call and its first mapped token. Imports are called as `(0, f)(x)`. */
const CALL_PREFIXES = ["", "(", "(0,", "(0, "];
const IMPORT_ERROR = /^(MODULE_NOT_FOUND|ERR_(MODULE_NOT_FOUND|REQUIRE_ESM|UNKNOWN_FILE_EXTENSION|PACKAGE_\w+))$/;

const request: Request = JSON.parse(fs.readFileSync(`${__dirname}/trace.json`, "utf8"));
const session = new inspector.Session();
// The script may replace anything in node:fs with a mock.
const { readFileSync, writeSync } = fs;
const log = fs.openSync(request.log, "a");
const breakpoints = new Map<string, Reached>();
/** The tree's own files, by script id. */
const treeFiles = new Map<string, string>();

function record(...event: (string | number)[]): void {
  writeSync(log, `${JSON.stringify(event)}\n`);
}

/** The first process of `node --test` has no inspector. It only starts the ones that run the tests. */
function connect(): boolean {
  try {
    session.connect();
    return true;
  } catch {
    return false;
  }
}

/** Within one thread, the inspector answers before `post` returns. */
function ask<Answer>(method: string, parameters: object = {}): Answer | undefined {
  let answer: Answer | undefined;
  session.post(method, parameters, (_error, result) => {
    answer = result as Answer | undefined;
  });
  return answer;
}

function onScript(script: inspector.Debugger.ScriptParsedEventDataType): void {
  const { scriptId, url: name, sourceMapURL } = script;
  const file = name.startsWith("file:///") ? url.fileURLToPath(name) : name;
  if (!request.roots.some((root) => file.startsWith(root)) || !fs.existsSync(file)) return;
  if (!file.includes("/node_modules/")) treeFiles.set(scriptId, file);
  const bytes = readFileSync(file);
  record("loaded", file, crypto.createHash("sha256").update(bytes).digest("hex"));
  const { target } = request;
  if (file !== target?.file) return;
  const locate = (target.is_compiled && throughSourceMap(sourceMapURL)) || inPlace(scriptId, bytes.toString(), target);
  if (locate) watchLines(placesIn(script, locate), target);
}

/** Any code can be compiled under the target's name, so it has to be the pinned text, at most with its types blanked. */
function inPlace(scriptId: string, pinned: string, { is_compiled }: Target): Locate | undefined {
  const source = ask<inspector.Debugger.GetScriptSourceReturnType>("Debugger.getScriptSource", { scriptId });
  const [ran = "", original = ""] = [source?.scriptSource, pinned].map((text) => text?.replace(/^\uFEFF/, ""));
  const isKept = (character: string, index: number): boolean =>
    character === ran[index] || /[\s;()]/.test(ran[index] ?? "");
  if (ran !== original && !(is_compiled && original.split("").every(isKept))) return undefined;
  return ({ lineNumber, columnNumber = 0 }) => ({ line: lineNumber + 1, column: columnNumber + 1 });
}

/** Code that the compiler added has no entry of its own, and stands for nothing. */
function throughSourceMap(address = ""): Locate | undefined {
  const encoded = /^data:.*?;base64,(.*)/.exec(address)?.[1];
  if (encoded === undefined) return undefined;
  const map = new modules.SourceMap(JSON.parse(Buffer.from(encoded, "base64").toString()));
  const entryAt = (line: number, column: number): modules.SourceMapping | undefined => {
    const entry = map.findEntry(line, column) as modules.SourceMapping;
    return entry.generatedLine === line && entry.generatedColumn === column ? entry : undefined;
  };
  return ({ lineNumber, columnNumber = 0, type }) => {
    // A return's place is past its end, which in compact output is where the next statement begins.
    if (type === "return") return undefined;
    const entry = CALL_PREFIXES.map(({ length }) => entryAt(lineNumber, columnNumber + length)).find(Boolean);
    return entry && { line: entry.originalLine + 1, column: entry.originalColumn + 1 };
  };
}

function placesIn({ scriptId, isModule }: inspector.Debugger.ScriptParsedEventDataType, locate: Locate): Place[] {
  const all: inspector.Debugger.BreakLocation[] = [];
  do {
    const { lineNumber = 0, columnNumber = -1 } = all.at(-1) ?? {};
    const start = { scriptId, lineNumber, columnNumber: columnNumber + 1 };
    const page = ask<inspector.Debugger.GetPossibleBreakpointsReturnType>("Debugger.getPossibleBreakpoints", { start });
    if (!page?.locations.length) break;
    all.push(...page.locations);
  } while (all.length % PLACES_PER_ANSWER === 0);
  // The last places are the ends of the module and of its CommonJS wrapper: no code of the line that they share.
  return all.slice(0, isModule ? -1 : -2).flatMap((location) => {
    const position = locate(location);
    return position ? { ...location, ...position } : [];
  });
}

function watchLines(places: readonly Place[], target: Target): void {
  const { start_line, end_line, opened = [], at_top_level, statement } = target;
  const isBefore = (a: Position, b: Position): boolean => (a.line - b.line || a.column - b.column) < 0;
  const within = ([start, end]: Span): Place[] =>
    places.filter((place) => !isBefore(place, start) && !isBefore(end, place)).slice(0, PLACES_PER_SPAN);

  // Loading `exports.run = (text) => eval(text)` passes the line without running what matters in it.
  const onlyDefines = at_top_level && opened.length > 0;
  const own = onlyDefines ? [] : places.filter(({ line }) => line >= start_line && line <= end_line);
  const direct = [...own, ...opened.flatMap(within)];
  const chosen = direct.length === 0 && statement && !onlyDefines ? within(statement) : direct;
  if (chosen.length === 0) record("no-code");
  const holdsFunction = at_top_level === undefined && own.some(({ type }) => type === "return");
  for (const place of chosen) {
    const line = Math.min(Math.max(place.line, start_line), end_line);
    breakAt(place, (frame) => (holdsFunction && isModuleLevel(frame) ? undefined : line));
  }
}

function breakAt({ scriptId, lineNumber, columnNumber }: inspector.Debugger.Location, reached: Reached): void {
  const location = { scriptId, lineNumber, columnNumber };
  const set = ask<inspector.Debugger.SetBreakpointReturnType>("Debugger.setBreakpoint", { location });
  if (set) breakpoints.set(set.breakpointId, reached);
}

function onPause({ callFrames, hitBreakpoints = [] }: inspector.Debugger.PausedEventDataType): void {
  const [hit = ""] = hitBreakpoints;
  const reached = callFrames[0] && breakpoints.get(hit)?.(callFrames[0]);
  if (reached) record("line", reached);
  for (const breakpointId of reached ? [...breakpoints.keys()] : [hit]) {
    if (breakpoints.delete(breakpointId)) ask("Debugger.removeBreakpoint", { breakpointId });
  }
  if (hit === assertionBreakpoint) {
    const caller = callFrames.map(({ location }) => treeFiles.get(location.scriptId)).find(Boolean);
    if (caller !== request.target?.file) record("raised", "assertion");
  }
  ask("Debugger.resume");
}

/**
 * Test runners catch their assertions, so those are seen as they are made. Pausing on every exception would see
 * more, but makes Node lose some uncaught errors and exit with 0.
 */
function breakAtAssertions(): string | undefined {
  const expression = 'require("node:assert").AssertionError';
  const found = ask<inspector.Runtime.EvaluateReturnType>("Runtime.evaluate", {
    expression,
    includeCommandLineAPI: true,
  });
  const { objectId } = found?.result ?? {};
  return ask<{ breakpointId: string }>("Debugger.setBreakpointOnFunctionCall", { objectId })?.breakpointId;
}

function isModuleLevel({ functionName, functionLocation }: inspector.Debugger.CallFrame): boolean {
  return functionName === "" && functionLocation?.lineNumber === 0 && functionLocation.columnNumber === 0;
}

/** The nearest frame of a stack that is neither Node's, this tracer's nor a package's. */
function nearestFrame(stack: unknown): string {
  return /^\s+at (?!.*(?:node:|\/node_modules\/))(?=.*\/tree\/).*$/m.exec(String(stack))?.[0] ?? "";
}

function isFrameOf(file: string | undefined, frame: string): boolean {
  return file !== undefined && [file, url.pathToFileURL(file).href].some((name) => frame.includes(`${name}:`));
}

/** Audited code that calls `process.exit(0)` would make any test pass. */
function onExit(): void {
  const caller = nearestFrame(new Error().stack);
  if (caller !== "" && !isFrameOf(request.script, caller)) record("uncaught", "exit");
}

function kindOf(thrown: unknown): "assertion" | "import" | "error" {
  const { name, code, stack }: Record<string, unknown> = Object(thrown);
  if (IMPORT_ERROR.test(String(code)) || /^SyntaxError: .*\bexport\b/m.test(String(stack))) return "import";
  if (name !== "AssertionError") return "error";
  // An assertion inside the audited file is that file crashing, not the test's judgement.
  return isFrameOf(request.target?.file, nearestFrame(stack)) ? "error" : "assertion";
}

session.on("Debugger.scriptParsed", ({ params }) => onScript(params));
session.on("Debugger.paused", ({ params }) => onPause(params));
if (connect()) ask("Debugger.enable");
const isScript = request.script !== undefined && process.argv[1] === request.script;
const assertionBreakpoint = isScript && request.is_test ? breakAtAssertions() : undefined;
if (isScript) process.on("exit", onExit);
// How the script's own children end is the script's business.
if (isScript || request.script === undefined) {
  process.on("uncaughtExceptionMonitor", (error) => record("uncaught", kindOf(error)));
}
