import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSarif } from "../../src/sarif/parse.js";
import { mapPaths } from "../../src/sarif/paths.js";
import { readScan } from "../../src/sarif/read.js";
import { writeSarif } from "../../src/sarif/write.js";
import { testWithPublicData } from "../support/needs.js";
import { schemaErrors } from "./logs.js";

const place = { path: "src/a b#1?é%20:.js", start_line: 3, end_line: 4 };
const base = { rule: "CWE-89", title: "SQL injection", cwes: ["CWE-89"], location: place, flows: [], properties: {} };
const RESULTS = [
  {
    ...base,
    id: "F-1",
    severity: "info",
    cwes: ["CWE-89", "CWE-564"],
    flows: [[{ ...place, note: "req.query" }, place]],
  },
  { ...base, id: "F-2", severity: "critical", suppression: "Dismissed by ana: test code." },
  { ...base, id: "F-3", severity: "low", rule: "Trivy/CVE-1", cwes: [], location: "host://db" },
  { ...base, id: "F-4", severity: "medium", location: undefined, description: "No place." },
  { ...base, id: "F-5", severity: "high", location: { path: "Dockerfile" } },
];

function write(results) {
  const run = { toolVersion: "1.0.0", engagement: "acme", notices: ["A scan failed."], properties: {}, results };
  return parseSarif(Buffer.from([...writeSarif(run)].join("")), "findings.sarif");
}

testWithPublicData("a log is valid under the official schema, also with no results", () => {
  expect(schemaErrors(write(RESULTS))).toEqual([]);
  expect(schemaErrors(write([]))).toEqual([]);
  expect(schemaErrors(write([{ ...RESULTS[0], location: { ...place, start_line: 0 } }]))).not.toEqual([]);
});

test("a log reads back with the same severities, CWEs, places, flows and suppressions", () => {
  const [run] = readScan(write(RESULTS)).runs;
  const { pathOf } = mapPaths(run, [place.path, "Dockerfile"]);
  expect(run).toMatchObject({ status: "complete", category: "findgate/acme" });
  expect(run.results).toMatchObject(
    RESULTS.map(({ rule, title, severity, cwes }) => ({ rule, title, severity, cwes, flaws: [] })),
  );
  expect(run.results.map(({ locations }) => pathOf(locations[0].file))).toEqual([
    place.path,
    place.path,
    undefined,
    undefined,
    "Dockerfile",
  ]);
  expect(run.results.map(({ suppressed }) => suppressed)).toEqual([
    undefined,
    "Dismissed by ana: test code.",
    undefined,
    undefined,
    undefined,
  ]);
  expect(run.results[0].flows).toMatchObject([[{ message: "req.query" }, { region: { startLine: 3, endLine: 4 } }]]);
});

test("a log has what GitHub code scanning asks for", () => {
  const [{ tool, results }] = write(RESULTS).runs;
  expect(tool.driver.rules[0]).toMatchObject({
    shortDescription: { text: "SQL injection" },
    fullDescription: { text: expect.any(String) },
    help: { text: expect.any(String) },
    properties: { tags: ["security", "external/cwe/cwe-089"], "security-severity": "9.5" },
  });
  const renamed = write([RESULTS[0], { ...RESULTS[1], title: "Another" }]);
  expect(renamed.runs[0].tool.driver.rules[0].shortDescription.text).toBe("CWE-89");
  for (const { ruleId, ruleIndex, locations } of results) {
    expect(tool.driver.rules[ruleIndex].id).toBe(ruleId);
    expect(locations[0].physicalLocation.artifactLocation.uri).toMatch(/^[^:/][^:]*$/);
  }
});

test("braces and links in a title come back as the text they were", () => {
  const piece = fc.constantFrom("{", "}", "{0}", "[a]", "(1)", "(https://a.example)", "x");
  fc.assert(
    fc.property(fc.string({ unit: piece, minLength: 1, maxLength: 8 }), (title) => {
      expect(readScan(write([{ ...RESULTS[0], title }])).runs[0].results[0].message).toBe(title);
    }),
  );
});
