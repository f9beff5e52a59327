import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verifyReplay } from "../../../src/audit/replay/replay.js";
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

test("nor does one that is quoted without its name, split over lines, or given as a principal", async () => {
  const [quoted, first, second, upper, lower] = ["quoted", "first", "second", "upper", "lower"].map(canary);
  const lines = [
    `os.environ["API_KEY"] = "${quoted}"`,
    `KEY = ("${first}"`,
    `       "${second}")`,
    "os.system(input())",
    `PHRASE = """${upper}`,
    `${lower}"""`,
  ];
  const { engagement, as, workspace, journal, source } = await newEngagement({ "app.py": lines.join("\n") });
  const reported = (ruleId, line, text) => {
    const [startLine, endLine] = [line - 1, line + 1];
    const contextRegion = { startLine, endLine, snippet: { text: lines.slice(startLine - 1, endLine).join("\n") } };
    const physicalLocation = { artifactLocation: { uri: "app.py" }, region: { startLine: line }, contextRegion };
    return { ruleId, message: { text }, locations: [{ physicalLocation }] };
  };
  const results = [
    reported("B105", 2, `Possible hardcoded password: '${first}${second}'`),
    reported("B605", 4, "A shell"),
    reported("B105", 5, `Possible hardcoded password: '${upper}\n${lower}'`),
  ];
  const sarif = { version: "2.1.0", runs: [{ tool: { driver: { name: "Bandit" } }, results }] };
  await engagement.importScans([{ name: "scan", sarif }]);
  const place = { path: "app.py", start_line: 1, quote: quoted };
  const finding = { title: `Found ${quoted}`, severity: "high", citations: [{ type: "code", ...place }] };
  expect(await as("pattern_scout").storeFinding(finding)).toMatchObject({ decision: "allow" });
  const witnesses = [{ type: "closed_set", ...place }];
  await as("devils_advocate").advocateFinding({ finding: "F-1", verdict: "uncertain", reason: "Fixed?", witnesses });
  await as(TOKEN).emitToSeed({ finding: "F-1" });
  await engagement.report({ out: join(workspace, "handoff") });

  const written = everythingUnder(journal) + everythingUnder(join(workspace, "handoff"));
  expect([quoted, first, second, upper, lower, TOKEN].filter((secret) => written.includes(secret))).toEqual([]);
  expect(await verifyReplay(journal, { sources: [source] })).toMatchObject({ ok: true });
});
