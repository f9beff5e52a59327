import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { createReadStream, existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { SYSTEM_PATH } from "./bubblewrap.js";
import { SandboxError } from "./errors.js";
import { findInterpreter, type Interpreter, type Language } from "./interpreters.js";
import { DEFAULT_LIMITS, type Limits } from "./limits.js";
import { needsTestRunner } from "./python-tests.js";
import { runSandboxed, type Stop } from "./run.js";
import { languageOf, placeOf, type Script } from "./script.js";
import { readTrace, TEST_RUNNER, type Trace, tracing, type Watch } from "./trace.js";
import { isTypeScript, typeScriptOptions } from "./typescript.js";
import { TREE, type TreeView } from "./view.js";

/** One run, as it is kept: what went in, what came out, and the hashes of what ran. */
export interface Capture {
  command: string[];
  stdin: string;
  status: number | null;
  stopped: Stop | null;
  /** Bytes that are not UTF-8 appear as `\xNN`. */
  stdout: string;
  stderr: string;
  milliseconds: number;
  limits: { seconds: number; memory_bytes: number; processes: number; disk_bytes: number; output_bytes: number };
  interpreter: { language: Language; version: string; sha256: string } | null;
  /** The folders of installed packages that the run could see. */
  dependencies: string[];
  trace: Trace;
}

export interface RunOptions {
  readonly args?: readonly string[] | undefined;
  readonly stdin?: string | undefined;
  readonly watch?: Watch;
  /** Also tell how the script failed, even if a test runner caught the error. */
  readonly isTest?: boolean;
  readonly limits?: Partial<Limits>;
}

export interface RunnerOptions {
  readonly hidden: readonly string[];
  readonly limits?: Partial<Limits> | undefined;
  readonly signal?: AbortSignal | undefined;
}

const PROGRAMS = new Map<string, Language>([
  ["node", "node"],
  ["python", "python"],
  ["python3", "python"],
]);
const executableHashes = new Map<string, Promise<string>>();

/** Runs scripts and commands on one view, one at a time, and captures them. */
export class Runner {
  readonly view: TreeView;
  readonly #options: RunnerOptions;

  constructor(view: TreeView, options: RunnerOptions) {
    this.view = view;
    this.#options = options;
  }

  async script(script: Script, options: RunOptions = {}): Promise<Capture> {
    const path = await placeOf(script, this.view);
    const python = ["python3", ...(options.isTest && needsTestRunner(script.text) ? [TEST_RUNNER] : [])];
    const command = [...(languageOf(script.name) === "python" ? python : ["node"]), join(TREE, path)];
    return this.view.changed(new Map([[path, Buffer.from(script.text)]]), () => this.#run(command, options, path));
  }

  command(command: readonly string[], options: Omit<RunOptions, "isTest"> = {}): Promise<Capture> {
    return this.#run(command, options);
  }

  async #run([program = "", ...args]: readonly string[], options: RunOptions, script?: string): Promise<Capture> {
    const language = PROGRAMS.get(program);
    const interpreter = language && (await findInterpreter(language));
    // A command such as `npm test` may start either interpreter.
    const interpreters = interpreter ? [interpreter] : await installedInterpreters();
    const environments = this.view.mounts.filter(({ source }) => existsSync(join(source, "pyvenv.cfg")));
    const pythonPath = [TREE, `${TREE}/src`, ...environments.flatMap(sitePackages)];
    const usesTypeScript = [script ?? "", options.watch?.path ?? ""].some(isTypeScript);
    const nodeOptions = (usesTypeScript && typeScriptOptions(this.view)) || [];
    const traced = tracing({ watch: options.watch, script, isTest: options.isTest, pythonPath, nodeOptions });
    const folders = [...interpreters.map(({ executable }) => dirname(executable)), `${TREE}/node_modules/.bin`];
    const limits = { ...DEFAULT_LIMITS, ...this.#options.limits, ...options.limits };
    const rest = [...args, ...(options.args ?? [])];
    const result = await runSandboxed({
      ...this.#options,
      ...traced,
      command: [interpreter?.executable ?? program, ...rest],
      view: this.view,
      mounts: [...new Set(interpreters.flatMap(({ mounts }) => mounts))],
      env: { ...traced.env, PATH: [...folders, SYSTEM_PATH].join(":"), PYTHONHASHSEED: "0", NO_COLOR: "1" },
      stdin: options.stdin,
      limits,
    });
    return {
      command: [program, ...rest],
      stdin: options.stdin ?? "",
      status: result.status,
      stopped: result.stopped,
      stdout: asText(result.stdout),
      stderr: asText(result.stderr),
      milliseconds: result.milliseconds,
      limits: {
        seconds: limits.seconds,
        memory_bytes: limits.memoryBytes,
        processes: limits.processes,
        disk_bytes: limits.diskBytes,
        output_bytes: limits.outputBytes,
      },
      interpreter:
        language && interpreter ? { language, version: interpreter.version, sha256: await hashOf(interpreter) } : null,
      dependencies: this.view.dependencies,
      trace: readTrace(result.collected, options.watch),
    };
  }
}

async function installedInterpreters(): Promise<Interpreter[]> {
  const python = await findInterpreter("python").catch((error: unknown) => {
    if (error instanceof SandboxError) return undefined;
    throw error;
  });
  return [await findInterpreter("node"), ...(python ? [python] : [])];
}

/** A virtual environment in the tree lends its packages. Its own interpreter could be anything, and is not used. */
function sitePackages({ source, target }: { source: string; target: string }): string[] {
  const versions = existsSync(join(source, "lib")) ? readdirSync(join(source, "lib")) : [];
  return versions.map((version) => join(target, "lib", version, "site-packages"));
}

function hashOf({ executable }: Interpreter): Promise<string> {
  const hash = createHash("sha256");
  const known =
    executableHashes.get(executable) ??
    pipeline(createReadStream(executable, { highWaterMark: 1 << 20 }), hash).then(() => hash.digest("hex"));
  executableHashes.set(executable, known);
  return known;
}

/** Replacement characters would make different outputs look the same. */
function asText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
}
