// Preloaded into every Node process of a traced run. It appends the events that trace.ts describes.
// Breakpoints are used because V8's block coverage also counts the lines after a throw, which never ran.
import crypto = require("node:crypto");
import fs = require("node:fs");
import inspector = require("node:inspector");
import url = require("node:url");

interface Request {
  log: string;
  roots: string[];
  target?: { file: string; start: number; end: number };
  script?: string;
  is_test: boolean;
}

/** The place in the watched lines that a pause at a breakpoint shows to be running, if any. */
type Reached = (frame: inspector.Debugger.CallFrame) => inspector.Debugger.Location | undefined;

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

/** Within one thread, the inspector answers before `post` returns. */
function ask<Answer>(method: string, parameters: object = {}): Answer | undefined {
  let answer: Answer | undefined;
  session.post(method, parameters, (_error, result) => {
    answer = result as Answer | undefined;
  });
  return answer;
}

function onScript({ scriptId, url: name }: inspector.Debugger.ScriptParsedEventDataType): void {
  const file = name.startsWith("file:///") ? url.fileURLToPath(name) : name;
  if (!request.roots.some((root) => file.startsWith(root)) || !fs.existsSync(file)) return;
  if (!file.includes("/node_modules/")) treeFiles.set(scriptId, file);
  const bytes = readFileSync(file);
  record("loaded", file, crypto.createHash("sha256").update(bytes).digest("hex"));
  if (file !== request.target?.file) return;
  // Any code can be compiled under the target's name, and a transpiler moves lines.
  const source = ask<inspector.Debugger.GetScriptSourceReturnType>("Debugger.getScriptSource", { scriptId });
  const withoutMark = (text = ""): string => text.replace(/^\uFEFF/, "");
  if (withoutMark(source?.scriptSource) === withoutMark(bytes.toString())) watchLines(scriptId, request.target);
}

function watchLines(scriptId: string, { start, end }: { start: number; end: number }): void {
  const placesBetween = (from: number, to?: number): inspector.Debugger.BreakLocation[] =>
    ask<inspector.Debugger.GetPossibleBreakpointsReturnType>("Debugger.getPossibleBreakpoints", {
      start: { scriptId, lineNumber: from },
      end: to === undefined ? undefined : { scriptId, lineNumber: to },
    })?.locations ?? [];
  const places = placesBetween(start - 1, end);
  const below = placesBetween(end).filter(({ lineNumber }) => lineNumber >= end);
  // The file's very last place is the end of the module, which is no code of the line that it shares.
  if (below.length === 0 && places.at(-1)?.type === "return") places.pop();
  if (places.length === 0) record("no-code");
  // Loading `exports.run = (text) => eval(text)` passes the line without running what matters in it.
  const holdsFunction = places.some(({ type }) => type === "return");
  for (const place of places) {
    breakAt(place, (frame) => (holdsFunction && isModuleLevel(frame) ? undefined : frame.location));
  }
  // The line that opens a function has no place of its own: it runs when the function is entered.
  if (places.length === 0 && below[0]) {
    breakAt(below[0], (frame) =>
      !isModuleLevel(frame) && frame.functionLocation?.lineNumber === end - 1 ? frame.functionLocation : undefined,
    );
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
  if (reached) record("line", reached.lineNumber + 1);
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

session.connect();
session.on("Debugger.scriptParsed", ({ params }) => onScript(params));
session.on("Debugger.paused", ({ params }) => onPause(params));
ask("Debugger.enable");
const isScript = request.script !== undefined && process.argv[1] === request.script;
const assertionBreakpoint = isScript && request.is_test ? breakAtAssertions() : undefined;
if (isScript) process.on("exit", onExit);
// How the script's own children end is the script's business.
if (isScript || request.script === undefined) {
  process.on("uncaughtExceptionMonitor", (error) => record("uncaught", kindOf(error)));
}
