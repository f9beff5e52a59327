// What a second import, by an honest importer or a lying one, can do to the findings of the first.
import { expect, test } from "vitest";
import { importScans } from "../../src/pipeline/import.js";
import { reportOn } from "../report/handoff.js";
import { APP, newEngagement } from "../support/engagement.js";
import { aLog, aResult, dismiss, edit, importLogs, lastWord, places, repin, scanFile } from "../support/scans.js";

const WITH_DECOY = { ...APP, "app.js": APP["src/app.js"].replace("req.query.host", '"localhost"') };

const marksOf = async ({ engagement }, id) => (await engagement.show(id)).marks.map(({ code }) => code);

function importAsAgent({ gate }, sarif, options) {
  return importScans(gate.actor({ principal: "static_hunter", via: "launch" }), [{ name: "s", sarif, ...options }]);
}

test("a result that was read into another file does not swallow the real one", async () => {
  const acme = await newEngagement(WITH_DECOY);
  const log = aLog([aResult()]);
  await importAsAgent(acme, log, { stripPrefixes: ["src"] });
  await dismiss(acme, "F-1");
  expect(await importLogs(acme, log)).toMatchObject({ stored: 1 });
  expect(await places(acme)).toEqual(["F-1 app.js:5 withheld", "F-2 src/app.js:5"]);
  expect(await importLogs(acme, log)).toMatchObject({ stored: 0 });
});

test("a copy of a result without its other place does not make the real one provable", async () => {
  const acme = await newEngagement();
  const alsoAt = (line) => aLog([aResult({ locations: [...aResult().locations, ...aResult({ line }).locations] })]);
  await importLogs(acme, alsoAt(6));
  expect(await importAsAgent(acme, alsoAt(5))).toMatchObject({ stored: 1 });
  expect(await marksOf(acme, "F-1")).toContain("several_locations");
});

test("an importer can bring its finding into the tree by stripping a prefix", async () => {
  const acme = await newEngagement();
  const sarif = aLog([aResult({ uri: "acme/src/app.js" })]);
  await importLogs(acme, sarif);
  await acme.engagement.importScans([{ name: "s", sarif, stripPrefixes: ["acme"] }]);
  expect([await places(acme), await marksOf(acme, "F-1")]).toEqual([["F-1 src/app.js:5"], []]);
});

test.each([undefined, "exec("])("nobody else can move it onto other code (snippet: %s)", async (snippet) => {
  const acme = await newEngagement(WITH_DECOY);
  const sarif = aLog([aResult({ uri: "acme/src/app.js", snippet })]);
  await importLogs(acme, sarif);
  await importAsAgent(acme, sarif, { stripPrefixes: ["acme/src"] });
  expect(await places(acme)).toEqual(["F-1 acme/src/app.js:5", "F-2 app.js:5"]);
});

test("nor can its first importer, once another has reported it too", async () => {
  const acme = await newEngagement(WITH_DECOY);
  const sarif = aLog([aResult({ uri: "acme/src/app.js" })]);
  await importAsAgent(acme, sarif);
  await importLogs(acme, sarif);
  await importAsAgent(acme, sarif, { stripPrefixes: ["acme/src"] });
  expect(await places(acme)).toEqual(["F-1 acme/src/app.js:5", "F-2 app.js:5"]);
});

test("a result that only a bare file name ties to the tree is in doubt until its importer names the root", async () => {
  const acme = await newEngagement(WITH_DECOY);
  const sarif = aLog([aResult({ uri: "file:///opt/other/app.js" })]);
  const { stdout, stderr } = acme.run(["import", scanFile(sarif)]);
  expect(stdout + stderr).toMatch(/0 match the pinned lines, 1 differ.*--strip-prefix \/opt\/other\//s);
  const witnesses = [{ type: "closed_set", path: "app.js", start_line: 5, quote: '"localhost"' }];
  const rebuttal = { finding: "F-1", verdict: "rebutted", reason: "A constant", witnesses };
  expect((await acme.as("devils_advocate").advocateFinding(rebuttal)).reasons).toContain("no-rebuttal-of-other-code");

  expect(acme.run(["import", scanFile(sarif), "--strip-prefix", "/opt/other", "--json"]).json.merged).toBe(1);
  expect(await marksOf(acme, "F-1")).toEqual([]);
});

test.each([
  ["a snippet", [aResult({ uri: "/ci/app.js", snippet: "exec(" })], {}],
  ["another file", [aResult({ uri: "/ci/app.js" }), aResult({ uri: "/ci/src/app.js" })], {}],
  [
    "a declared base",
    [
      aResult({
        locations: [
          { physicalLocation: { artifactLocation: { uri: "app.js", uriBaseId: "SRC" }, region: { startLine: 5 } } },
        ],
      }),
    ],
    { originalUriBaseIds: { SRC: { uri: "file:///ci/" } } },
  ],
])("%s bears a bare file name out", async (_, results, run) => {
  const { scans } = await importLogs(await newEngagement(WITH_DECOY), aLog(results, run));
  expect(scans[0]).toMatchObject({ matching: results.length, differing: 0 });
});

test("a scan that was called partial stays a limit when it is imported again as complete", async () => {
  const acme = await newEngagement();
  const sarif = aLog([]);
  await acme.engagement.importScans([{ name: "s", sarif, incomplete: { status: "partial", reason: "Timed out." } }]);
  await importAsAgent(acme, sarif);
  expect((await reportOn(acme)).predicate).toMatchObject({
    limits: [{ code: "scan-partial", problems: ["Timed out."], superseded: true }],
    scans: [{ principal: "static_hunter", via: "launch" }],
  });
});

test("a scan of an earlier tree is a limit until its tool has scanned again", async () => {
  const acme = await newEngagement();
  await importLogs(acme, aLog([]));
  edit(acme, "src/app.js", "res.end()", "res.send(req.query.host)");
  await repin(acme);
  expect((await reportOn(acme)).predicate.limits).toMatchObject([{ code: "scan-outdated", tools: ["Lint"] }]);
  await importLogs(acme, aLog([], { properties: { second: true } }));
  expect((await reportOn(acme)).predicate.limits).toEqual([]);
});

test("another importer cannot lift the doubt about a bare file name", async () => {
  const acme = await newEngagement(WITH_DECOY);
  const sarif = aLog([aResult({ uri: "file:///opt/other/app.js" })]);
  await importLogs(acme, sarif);
  await importAsAgent(acme, sarif, { stripPrefixes: ["/opt/other"] });
  expect(await marksOf(acme, "F-1")).toEqual(["snippet_differs"]);
});

test.each([
  ["accepted_risk", "F-1 src/app.js:5"],
  ["dismissed", "F-1 src/app.js:5 withheld"],
])("a scan that raises the severity of a finding closed as %s leaves it as %s", async (outcome, expected) => {
  const made = await newEngagement();
  await importLogs(made, aLog([aResult({ level: "note" })]));
  await dismiss(made, "F-1", { outcome });
  await importLogs(made, aLog([aResult({ level: "error" })]));
  expect(await places(made)).toEqual([expected]);
  expect(await lastWord(made, "F-1")).toContain("from low to high");
});

test.each([
  ["holds", "  shell=True,", "confirmed"],
  ["lacks", "  check=True,", "differs"],
])("a snippet from another line of the call, counts if the context has it: it %s it", async (_, snippet, placement) => {
  const code = 'subprocess.call(\n  "ls",\n  cwd="/",\n  shell=True,\n)\n';
  const made = await newEngagement({ "a.py": code });
  const result = aResult({ uri: "a.py", line: 1, snippet });
  result.locations[0].physicalLocation.contextRegion = { startLine: 1, endLine: 5, snippet: { text: code } };
  await importLogs(made, aLog([result]));
  expect(made.entries().find(({ observed }) => observed?.scanner).observed.scanner.placement).toBe(placement);
});
