import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verifyReplay } from "../../src/audit/replay/replay.js";
import { importScans } from "../../src/pipeline/import.js";
import { at, logOf, schemaErrors } from "../sarif/logs.js";
import { aFinding, newEngagement } from "../support/engagement.js";
import { PUBLIC_DATA, testWithPublicData } from "../support/needs.js";
import { aLog, aResult, importLogs } from "../support/scans.js";
import { addRule, reportOn, workedEngagement } from "./handoff.js";

const scan = (engagement, name, sarif) => importScans(engagement.as("static_hunter"), [{ name, sarif }]);
const result = (text, location, more) => ({
  ruleId: "R1",
  message: { text },
  locations: location && [location],
  ...more,
});
const codesOf = ({ limits }) => limits.map(({ code }) => code);

test("an empty engagement does not read as a clean one", async () => {
  const engagement = await newEngagement();
  expect(codesOf(await reportOn(engagement))).toEqual(["nothing-examined"]);
  await scan(engagement, "clean.sarif", logOf([]));
  expect(codesOf(await reportOn(engagement))).toEqual([]);
});

test("a failed scan is a limit in every file, and stays on record once a later one succeeds", async () => {
  const engagement = await newEngagement();
  await scan(engagement, "broken.sarif", logOf([], { invocations: [{ executionSuccessful: false }] }));
  const failed = await reportOn(engagement);
  expect(failed.predicate.limits).toMatchObject([{ code: "scan-failed", superseded: false }]);
  for (const file of [failed.markdown, failed.html, JSON.stringify(failed.sarif)]) {
    expect(file).toContain("The scan broken.sarif failed. scanner reports that its run failed.");
  }
  await scan(engagement, "again.sarif", logOf([]));
  expect((await reportOn(engagement)).predicate).toMatchObject({
    scans: [{ status: "failed" }, { status: "complete" }],
    limits: [{ code: "scan-failed", superseded: true }],
  });
});

test("results that the gate denied are a limit", async () => {
  const rule = 'forbid (principal, action == Action::"store_finding", resource) when { resource.severity == "low" };';
  const engagement = await newEngagement();
  addRule(engagement, rule);
  await scan(engagement, "scan.sarif", logOf([result("Kept"), result("Denied", undefined, { level: "note" })]));
  const { findings, limits } = await reportOn(engagement);
  expect([findings, limits[0]]).toEqual([
    1,
    { code: "results-denied", message: expect.stringContaining("has 1 result with no finding") },
  ]);
});

test("results that are not on pinned lines are handed over, marked, and shown without code", async () => {
  const engagement = await newEngagement();
  const results = [result("Nowhere"), result("Outside", at("host://db")), result("Whole file", at("src/app.js"))];
  await scan(engagement, "scan.sarif", logOf(results));
  const { predicate, sarif, markdown } = await reportOn(engagement);
  expect(predicate.findings.map(({ marks }) => marks)).toEqual([["no_location"], ["outside_tree"], ["no_line"]]);
  expect(sarif.runs[0].results.map(({ locations }) => locations[0].physicalLocation)).toEqual(
    [".", ".", "src/app.js"].map((uri) => ({ artifactLocation: { uri, uriBaseId: "%SRCROOT%" } })),
  );
  expect(markdown).toContain("Its file is not in the pinned tree.");
  expect(markdown).not.toContain("express");
});

test("findings.sarif imports into another engagement, with withheld findings as suppressions", async () => {
  const worked = await workedEngagement();
  const { sarif } = await reportOn(worked);
  expect(sarif.runs[0].results.map(({ suppressions }) => suppressions)).toEqual([
    [],
    [],
    [],
    [
      {
        kind: "external",
        status: "accepted",
        justification: expect.stringMatching(/dismissed by operator .*Only tests call it/),
      },
    ],
  ]);
  const other = await newEngagement();
  expect(await scan(other, "findings.sarif", sarif)).toMatchObject({ results: 4, stored: 4 });
  const essentials = async ({ engagement }) =>
    (await engagement.list()).findings
      .map(({ title, severity, cwes, location }) => [title, severity, cwes, location.start_line])
      .sort();
  expect(await essentials(other)).toEqual(await essentials(worked));
});

test("no secret in the tree reaches a report, whoever recognised it", async () => {
  const token = ["ghp", "Zq8".repeat(12)].join("_");
  const [byScanner, byAgent, somewhere] = ["maple", "cedar", "birch"].map((tree) => `${tree}-${"syrup"}`);
  const files = {
    "a.js": `connect("${token}");\nopen("${byScanner}");\nunlock(${JSON.stringify(byAgent)});\neval(input);\n`,
    "b.js": `run(input);\nlogin("${somewhere}");\n`,
  };
  const engagement = await newEngagement(files);
  await scan(
    engagement,
    "scan.sarif",
    logOf([
      result("A password", at("a.js", { startLine: 2 }), { ruleId: "hardcoded-password" }),
      result("A password somewhere", at("b.js"), { ruleId: "hardcoded-password" }),
      result("Beside secrets", at("a.js", { startLine: 4 })),
      result("Beside a secret", at("b.js", { startLine: 1 })),
    ]),
  );
  const location = { path: "a.js", start_line: 3 };
  await engagement
    .as("pattern_scout")
    .storeFinding(
      aFinding({ cwes: ["CWE-798"], location, citations: [{ type: "code", ...location, quote: "unlock(" }] }),
    );

  const { findings, html, markdown, sarif, statement } = await reportOn(engagement);
  expect([findings, html.includes("eval(input);")]).toEqual([5, true]);
  const everything = html + markdown + JSON.stringify([sarif, statement]);
  expect([token, byScanner, byAgent, somewhere].filter((secret) => everything.includes(secret))).toEqual([]);
});

testWithPublicData("the report on every public scan is valid SARIF with every finding", async () => {
  const engagement = await newEngagement();
  const folder = join(PUBLIC_DATA, "sarif");
  const logs = readdirSync(folder).filter((name) => name.endsWith(".sarif"));
  const { stored } = await importScans(
    engagement.as("static_hunter"),
    logs.map((name) => ({ name, sarif: readFileSync(join(folder, name)) })),
  );
  await engagement.as("operator").reviewFinding({ finding: "F-1", outcome: "duplicate", reason: "See F-2." });
  const { sarif } = await reportOn(engagement);
  expect(stored).toBeGreaterThan(400);
  expect(sarif.runs[0].results).toHaveLength(stored);
  expect(schemaErrors(sarif)).toEqual([]);
});

test("an agent's finding at a result outside the tree is marked, and exports no path that leaves it", async () => {
  const acme = await newEngagement();
  const { scans } = await importLogs(acme, aLog([aResult({ uri: "../../etc/passwd" })]));
  const citations = [{ type: "analyzer", evidence: scans[0].evidence, run: 0, result: 0 }];
  const location = { path: "../../etc/passwd", start_line: 5 };
  await acme.as("pattern_scout").storeFinding({ title: "Mine \ud800", severity: "low", location, citations });
  const { predicate, sarif, seed } = await reportOn(acme);
  expect(predicate.findings[1].marks).toEqual(["outside_tree"]);
  expect(sarif.runs[0].results[1].locations[0].physicalLocation.artifactLocation.uri).toBe(".");
  expect(await verifyReplay(acme.journal, { seed })).toMatchObject({ ok: true });
});
