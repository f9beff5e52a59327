import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newEngagement } from "../../support/engagement.js";

const canary = (name) => ["c4nary", name, "Zx81"].join("-");
const TOKEN = `gh${"p"}_${"Zq7Lm2Xv9Rt4".repeat(3)}`;
const CANARIES = [...["named", "bare", "url", "prose", "reason", "broken", "model"].map(canary), TOKEN];

const LINES = [`password = "${canary("named")}"`, `connect("db", "${canary("bare")}")`, "os.system(input())"];

function resultAt(ruleId, line, text) {
  const region = { startLine: line, snippet: { text: LINES[line - 1] } };
  const contextRegion = { startLine: 1, endLine: 3, snippet: { text: LINES.join("\n") } };
  const physicalLocation = { artifactLocation: { uri: "app.py" }, region, contextRegion };
  return { ruleId, message: { text }, locations: [{ physicalLocation }] };
}

/** Signed payloads are base64, which would hide a canary from a plain search. */
function everythingUnder(folder) {
  const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  const texts = files.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "utf8"));
  return texts.map((text) => text + atob(/"payload":"([^"]+)"/.exec(text)?.[1] ?? "")).join("\n");
}

test("no canary reaches the journal, its evidence, a report or an agent", async () => {
  const threatModel = { description: `Staging uses DB_PASSWORD=${canary("model")}` };
  const { engagement, as, workspace, journal } = await newEngagement({ "app.py": LINES.join("\n") }, { threatModel });

  const results = [resultAt("hardcoded-credential", 2, `Found ${canary("bare")}`), resultAt("shell", 3, "A shell")];
  const invocations = [{ executionSuccessful: true, commandLine: `scan --auth ${TOKEN}` }];
  const sarif = { version: "2.1.0", runs: [{ tool: { driver: { name: "scanner" } }, invocations, results }] };
  expect(await engagement.importScans([{ name: "scan", sarif }])).toMatchObject({ stored: 2 });

  const cite = (line) => {
    const location = { path: "app.py", start_line: line };
    return { severity: "high", location, citations: [{ type: "code", ...location, quote: LINES[line - 1] }] };
  };
  const scout = as("pattern_scout");
  const answers = await Promise.all([
    scout.storeFinding({ ...cite(1), title: `Uses ${canary("named")}`, description: `ftp://a:${canary("url")}@host` }),
    scout.storeFinding({ ...cite(2), title: `Connects with ${canary("bare")}`, cwes: ["CWE-798"] }),
    scout.trackHypothesis({ statement: `The password is ${canary("prose")}.` }),
    scout.submit({ action: "store_finding", severity: TOKEN, password: canary("broken") }),
    as("operator").reviewFinding({ finding: "F-1", outcome: "confirmed", reason: `api_key=${canary("reason")}` }),
    scout.nextFindings(),
    scout.readSource({ path: "app.py" }),
    scout.readThreatModel(),
  ]);
  expect(answers.filter(({ decision }) => decision === "deny")).toHaveLength(1);
  await engagement.report({ out: join(workspace, "handoff") });

  const written = [everythingUnder(journal), everythingUnder(join(workspace, "handoff")), JSON.stringify(answers)];
  for (const text of written) {
    expect(text).toContain("os.system(input())");
    expect(CANARIES.filter((secret) => text.includes(secret))).toEqual([]);
  }
});
