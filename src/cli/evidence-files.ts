// From the files that a person names to the text that a request carries.
import { realpathSync } from "node:fs";
import { basename, dirname, extname, resolve } from "node:path";
import { FindgateError } from "../errors.js";
import { readInputFile, readInputText } from "../files.js";
import { type Cases, cases, MAX_PATCH_LENGTH, MAX_SCRIPT_LENGTH } from "../gate/evidence/inputs.js";
import type { Gate } from "../gate/gate.js";
import { isRecord, parseJson } from "../json.js";
import type { StageOptions } from "../pipeline/stage.js";
import { languageOf, type Script } from "../sandbox/script.js";
import { pathWithin } from "../source/place.js";
import { decodeText } from "../text.js";
import { indented } from "./table.js";

export interface RunOptions {
  readonly as: string;
  readonly timeout?: number;
}

const PYTHON_ENCODING = /^((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)[-\w.]+/;
const NODE_OWN_FRAME = /^\s+at (?:.*[( ])?node:/;
const OUTPUT_LINES = 15;

export function actingAs(options: RunOptions, signal: AbortSignal): StageOptions {
  return { caller: { principal: options.as, via: "claimed" }, signal };
}

/** A script that lies in the tree keeps its place there, and so its relative imports. Any other goes to the root. */
export async function readScript(gate: Gate, finding: string, file: string): Promise<Script> {
  const { text } = decodeText(await readInputFile(file, MAX_SCRIPT_LENGTH));
  const { tree } = await gate.casebook.pinned();
  const place = pathWithin(realPath(tree.root), realPath(file)) ?? basename(file);
  const location = (await gate.current()).findings.get(finding)?.location;
  const language = languageOf(place, text) ?? languageOf(location?.path ?? "");
  const name = extname(place) ? place : `${place}${language === "python" ? ".py" : ".js"}`;
  // However it was saved, it runs as UTF-8.
  return { name, text: languageOf(name) === "python" ? text.replace(PYTHON_ENCODING, "$1utf-8") : text };
}

export function readPatch(file: string): Promise<string> {
  return readInputText(file, MAX_PATCH_LENGTH);
}

/** In a file, `script` may be the path of the driver, relative to that file. */
export async function readCases(gate: Gate, finding: string, file: string): Promise<Cases> {
  const value = parseJson(await readInputText(file), file);
  if (isRecord(value) && typeof value.script === "string") {
    value.script = await readScript(gate, finding, resolve(dirname(file), value.script));
  }
  const parsed = cases.safeParse(value);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${[file, ...path].join(": ")}: ${message}.`);
  const form = '{"command": ["node", "cli.js"], "cases": [{"name": "plain", "args": ["a"], "stdin": ""}]}';
  throw new FindgateError("input", "invalid-cases", `${problems.join("\n")}\nA file of cases looks like ${form}`);
}

/** The last lines that a process printed, under a heading. */
export function describeOutput(heading: string, output: { stdout: string; stderr: string } | null): string[] {
  const streams = [output?.stdout.trimEnd(), output?.stderr.trimEnd()];
  const isTelling = (line: string): boolean => !NODE_OWN_FRAME.test(line);
  const lines = streams.flatMap((text) => (text ? indented(text).filter(isTelling).slice(-OUTPUT_LINES) : []));
  return lines.length === 0 ? [] : [heading, ...lines];
}

/** A pipe has no real path. */
function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}
