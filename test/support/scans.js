import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratch, writeFiles } from "./scratch.js";

/** A SARIF result. Keys that are not named here go into it as they are. */
export function aResult({ uri = "src/app.js", line = 5, column, snippet, text = "Dangerous call", ...rest } = {}) {
  const region = line && { startLine: line, startColumn: column, snippet: snippet && { text: snippet } };
  const locations = uri ? [{ physicalLocation: { artifactLocation: { uri }, region } }] : [];
  return { ruleId: "R1", level: "error", message: { text }, locations, ...rest };
}

export function aLog(results, run = {}) {
  return JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: "Lint" } }, results, ...run }] });
}

/** What a scanner would say that reports each line matching `pattern`. Its fingerprint is a constant. */
export function scanOf(files, pattern, { root = "", snippets = true, ...rest } = {}) {
  const results = Object.entries(files).flatMap(([path, text]) =>
    text.split(/\r?\n/).flatMap((code, index) => {
      const column = code.search(pattern) + 1;
      const result = { uri: root + path, line: index + 1, column, snippet: snippets ? code : undefined, ...rest };
      return column > 0 ? [aResult({ ...result, fingerprints: { id: "requires login" } })] : [];
    }),
  );
  return aLog(results);
}

export function importLogs({ engagement }, ...logs) {
  return engagement.importScans(logs.map((sarif) => ({ name: "scan.sarif", sarif })));
}

/** The path of a scratch file with these contents. */
export function scanFile(contents, name = "scan.sarif") {
  return join(scratch({ [name]: contents }), name);
}

export function dismiss({ as }, finding, terms = {}) {
  return as("operator").reviewFinding({ finding, outcome: "dismissed", reason: "Not reachable", ...terms });
}

/** Each finding as "id path:line", with "withheld" after it if it is. */
export async function places({ engagement }) {
  const { findings } = await engagement.list();
  return findings.map(
    ({ id, location, withheld }) => `${id} ${location.path}:${location.start_line}${withheld ? " withheld" : ""}`,
  );
}

export function edit({ source }, path, from, to) {
  writeFiles(source, { [path]: readFileSync(join(source, path), "utf8").replace(from, to) });
}

export async function repin({ as }, input) {
  return (await as("operator").pinThreatModel(input)).result;
}

/** What the latest entry about a finding says of it. */
export async function lastWord({ engagement }, id) {
  return (await engagement.show(id)).history.at(-1).message;
}
