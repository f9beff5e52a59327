import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openEngagement, verifyChain } from "../../src/index.js";
import { APP, aFinding, newEngagement } from "../support/engagement.js";
import { PUBLIC_DATA, testWithPublicData } from "../support/needs.js";
import { aLog, aResult, dismiss, importLogs, places, scanFile } from "../support/scans.js";
import { writeFiles } from "../support/scratch.js";

const CODE = 'exec("ping -c 1 " + req.query.host);';
const marksOf = async ({ engagement }, id) => (await engagement.show(id)).marks.map(({ code }) => code);
const FAILED = { invocations: [{ executionSuccessful: false }] };

test("accounts for every result, and keeps and marks the awkward ones", async () => {
  const acme = await newEngagement();
  const twoPlaces = [...aResult().locations, ...aResult({ line: 6 }).locations];
  const marked = [
    [aResult({ snippet: CODE }), []],
    [aResult({ snippet: "other(code)" }), ["snippet_differs"]],
    [aResult({ line: 99 }), ["snippet_differs"]],
    [aResult({ uri: "../../etc/passwd" }), ["outside_tree"]],
    [aResult({ uri: null }), ["no_location"]],
    [aResult({ line: null }), ["no_line"]],
    [aResult({ locations: twoPlaces }), ["several_locations"]],
    [aResult({ line: 4, suppressions: [{ kind: "inSource" }] }), ["suppressed"]],
    [null, ["no_location", "malformed"]],
  ];
  const skipped = [aResult({ kind: "pass" }), aResult({ baselineState: "absent" })];
  const summary = await importLogs(acme, aLog([...marked.map(([result]) => result), marked[0][0], ...skipped]));

  expect(summary).toMatchObject({ results: 12, stored: 9, merged: 1, skipped: 2, denied: 0 });
  expect(summary.scans[0]).toMatchObject({ matching: 5, differing: 2, outside: 1, unlocated: 2, suppressed: 1 });
  for (const [index, [, marks]] of marked.entries()) expect(await marksOf(acme, `F-${index + 1}`)).toEqual(marks);
  expect((await acme.engagement.list({ withheld: true })).total).toBe(0);
});

test("never merges different results, and adds nothing when they come again in any form", async () => {
  const acme = await newEngagement();
  const differences = [
    {},
    { line: 4 },
    { column: 9 },
    { ruleId: "R2" },
    { text: "Another message" },
    { properties: { port: 443 } },
    { partialFingerprints: { flow: "2" } },
    { uri: null, text: "Package 1" },
    { uri: null, text: "Package 2" },
  ];
  const logAt = (root, run) => {
    const results = differences.map((rest) => ({ uri: `${root}src/app.js`, fingerprints: { id: "same" }, ...rest }));
    return aLog(
      results.map((result) => aResult({ ...result, guid: crypto.randomUUID() })),
      run,
    );
  };
  const log = logAt("");
  expect(await importLogs(acme, log)).toMatchObject({ stored: 9, merged: 0 });

  const pretty = JSON.stringify(JSON.parse(log), null, 2).replaceAll("\n", "\r\n");
  for (const again of [JSON.parse(log), Buffer.from(`\ufeff${pretty}`, "utf16le"), logAt("file:///C:/ci/acme/")]) {
    expect(await importLogs(acme, again)).toMatchObject({ stored: 0, merged: 9, absent: [] });
  }
  const elsewhere = aLog([aResult({ uri: null, text: "Package 1", properties: { port: 80 } })]);
  expect(await importLogs(acme, elsewhere)).toMatchObject({ stored: 1 });
});

test("a scanner's result never merges into an agent's finding, however alike", async () => {
  const acme = await newEngagement();
  const hunter = acme.as("static_hunter");
  const { evidence } = (await hunter.importScan({ sarif: aLog([aResult()]) })).result;
  const [request] = (await hunter.readScan({ evidence })).result.requests;
  for (const change of [{ severity: "info" }, { cwes: ["CWE-89"] }, { citations: aFinding().citations }]) {
    const { resource } = await acme.as("pattern_scout").submit({ ...request, ...change });
    expect((await acme.engagement.show(resource)).origin).toBe("agent");
  }
  expect(await hunter.submit(request)).toMatchObject({ resource: "F-4", result: { merged: false } });
  expect(await acme.engagement.show("F-4")).toMatchObject({ origin: "scanner", scanner: { tool: "Lint", rule: "R1" } });
});

test("a result that was planted with less severity, or another weakness, does not swallow the real one", async () => {
  const acme = await newEngagement();
  await importLogs(acme, aLog([aResult({ level: "note" }), aResult({ line: 4, properties: { cwe: "CWE-89" } })]));
  await importLogs(acme, aLog([aResult(), aResult({ line: 4, properties: { cwe: "CWE-79" } })]));
  await importLogs(acme, aLog([aResult({ level: "note", column: undefined })]));
  const { findings } = await acme.engagement.list();
  expect(findings.map(({ severity, cwes }) => [severity, ...cwes])).toEqual([
    ["high"],
    ["high", "CWE-89"],
    ["high", "CWE-79"],
  ]);
});

test("an analyzer citation resolves only for a real result at the finding's location, in any process", async () => {
  const acme = await newEngagement();
  const { scans } = await importLogs(acme, aLog([aResult(), aResult({ kind: "pass" }), aResult({ uri: null })]));
  const other = await openEngagement({ workspace: acme.workspace });
  const cite = async (citation, changes) => {
    const citations = [{ type: "analyzer", evidence: scans[0].evidence, run: 0, result: 0, ...citation }];
    return (await other.as("pattern_scout").storeFinding(aFinding({ citations, ...changes }))).message;
  };
  expect(await cite({})).toMatch(/^Stored/);
  expect(await cite({ result: 2 }, { location: undefined })).toMatch(/^Stored/);
  expect(await cite({ evidence: "0".repeat(64) })).toContain("no scan with the hash");
  expect(await cite({ result: 1 })).toContain("has no result 1 that reports a problem");
  expect(await cite({ run: 7 })).toContain("run 7 of that scan has no result");
  expect(await cite({}, { location: { path: "src/app.js", start_line: 4 } })).toContain("is at src/app.js:5");
  expect(await cite({}, { location: undefined })).toContain("is at src/app.js:5");
  await other.close();
});

test("a result that saw other code cannot be rebutted, and does not hide behind the triage of the pinned lines", async () => {
  const acme = await newEngagement();
  await importLogs(acme, aLog([aResult()]));
  await dismiss(acme, "F-1");
  writeFiles(acme.source, { "src/app.js": `\n${APP["src/app.js"]}` });
  const { scans } = await importLogs(acme, aLog([aResult()], { properties: { second: true } }));
  expect(scans[0]).toMatchObject({ stored: 1, differing: 1, advice: { edited_files: 1 } });

  writeFiles(acme.source, APP);
  const witnesses = [{ type: "closed_set", path: "src/app.js", start_line: 5, quote: "exec" }];
  const answer = await acme
    .as("devils_advocate")
    .advocateFinding({ finding: "F-2", verdict: "rebutted", reason: "Safe", witnesses });
  expect(answer).toMatchObject({ decision: "deny", message: expect.stringContaining("saw other code") });
});

test.each(["\u2028", "\u2029", "\r"])(
  "a finding below a line end that tools disagree on (%j) cannot be rebutted",
  async (end) => {
    const acme = await newEngagement({ "a.js": `run("above");\n/* ${end} */\nrun(input);\nrun("safe");\n` });
    await importLogs(acme, aLog([1, 4].map((line) => aResult({ uri: "a.js", line }))));
    const witnesses = [{ type: "closed_set", path: "a.js", start_line: 1, quote: "run" }];
    const rebut = (finding) =>
      acme.as("devils_advocate").advocateFinding({ finding, verdict: "rebutted", reason: "Safe", witnesses });
    expect((await rebut("F-1")).message).not.toContain("Tools disagree");
    expect(await rebut("F-2")).toMatchObject({
      decision: "deny",
      message: expect.stringContaining("(a.js:2): Tools disagree"),
    });
  },
);

test("refuses a log with too many results before it reads them", async () => {
  const { denials } = await importLogs(await newEngagement(), aLog(new Array(1_000_001).fill(0)));
  expect(denials).toEqual([expect.stringContaining("more than the limit of 1000000 results")]);
});

test("only a complete scan of the same series marks a finding absent, and that closes nothing", async () => {
  const acme = await newEngagement();
  const both = aLog([aResult(), aResult({ line: 4 })]);
  await importLogs(acme, both);
  const silent = [
    { sarif: aLog([], FAILED) },
    { sarif: aLog([]), incomplete: { status: "partial", reason: "Changed files only" } },
    { sarif: aLog([]), category: "frontend" },
    { sarif: aLog([], { tool: { driver: { name: "Other" } } }) },
  ];
  for (const scan of silent) expect((await acme.engagement.importScans([{ name: "s", ...scan }])).absent).toEqual([]);
  expect((await importLogs(acme, aLog([aResult()]), aLog([aResult({ line: 4 })]))).absent).toEqual([]);
  expect((await importLogs(acme, aLog([]), "not SARIF")).absent).toEqual([]);

  expect((await importLogs(acme, aLog([aResult()]))).absent).toEqual(["F-2"]);
  expect(await acme.engagement.show("F-2")).toMatchObject({
    withheld: false,
    verdict: "insufficient_evidence",
    waiting: { reason: "absent" },
  });
  await importLogs(acme, both);
  expect(await marksOf(acme, "F-2")).toEqual([]);
});

test("an import that was cut short marks nothing absent", async () => {
  const acme = await newEngagement();
  await importLogs(acme, aLog([aResult()]));
  const { evidence } = (await acme.as("static_hunter").importScan({ sarif: aLog([aResult(), aResult({ line: 4 })]) }))
    .result;
  expect((await acme.as("static_hunter").finishImport({ scans: [evidence] })).result).toEqual({ absent: [] });
  expect((await acme.engagement.status()).scans).toMatchObject([{ unrecorded: 2 }]);
});

test("a large log is read on a thread, while other callers are answered", async () => {
  const acme = await newEngagement();
  const results = Array.from({ length: 2_100 }, (_, index) => aResult({ text: `Problem ${index}` }));
  const importing = importLogs(acme, aLog(results));
  expect((await acme.as("pattern_scout").storeFinding(aFinding())).seq).toBe(1);
  expect(await importing).toMatchObject({ stored: 2_100 });
  expect((await importLogs(acme, `${aLog(results)},`)).denials).toEqual([
    expect.stringMatching(/scan.sarif:1:\d+: not valid JSON/),
  ]);
});

test("no secret of a scan reaches the journal, and two secrets on one line stay two findings", async () => {
  const [token, password] = [["gh", "p_", "aB3dE5gH7j".repeat(3), "K9mN1p"].join(""), ["tr0ub", "4dor"].join("")];
  const acme = await newEngagement({ "a.py": `db = connect("${password}")\n` });
  const secret = (value) => aResult({ uri: "a.py", line: 1, ruleId: "hardcoded-password", snippet: value });
  const log = aLog([secret(password), secret(`${password}2`), aResult({ text: `Leaks ${token}` })]);
  expect(await importLogs(acme, log)).toMatchObject({ stored: 3 });
  expect(await importLogs(acme, log)).toMatchObject({ stored: 0 });

  const files = ["audit.jsonl", ...readdirSync(join(acme.journal, "evidence")).map((name) => `evidence/${name}`)];
  const written = files.map((file) => readFileSync(join(acme.journal, file), "utf8")).join();
  expect(written + JSON.stringify(await acme.engagement.show("F-1"))).not.toMatch(new RegExp(`${token}|${password}`));
});

test("the command writes nothing on a dry run or if any file is bad, and says how the scan fits", async () => {
  const acme = await newEngagement();
  const scan = scanFile(aLog([aResult({ uri: "acme/src/app.js" })], FAILED), "résultats du scan.sarif");
  const dry = acme.run(["import", "--dry-run", scan]);
  expect(dry.stdout).toContain("0 match the pinned lines, 0 differ from them, 1 lie outside the tree.");
  expect(dry.stderr).toMatch(/the scan failed.*--strip-prefix acme\//s);
  const old = acme.run(["import", scan, scanFile('{"version": "1.0.0", "runs": []}')]);
  expect(old).toMatchObject({ status: 2, stderr: expect.stringContaining("SARIF version 1.0.0") });
  expect(acme.entries()).toHaveLength(1);

  expect(acme.run(["import", scan, "--as", "verifier"]).status).toBe(3);
  const real = acme.run(["import", scan, "--strip-prefix", "acme", "--json"]);
  expect(real.json).toMatchObject({ results: 1, stored: 1, scans: [{ status: "failed", matching: 1 }] });
  expect(await places(acme)).toEqual(["F-1 src/app.js:5"]);
});

testWithPublicData("every public file imports whole and only once, or is refused by its version", async () => {
  const acme = await newEngagement();
  const rows = readFileSync(join(PUBLIC_DATA, "sarif/manifest.tsv"), "utf8").trim().split("\n").slice(1);
  const logs = rows.map((row) => row.split("\t")).filter(([name]) => name.endsWith(".sarif"));
  expect(logs.length).toBeGreaterThan(30);
  for (const [name, count] of logs) {
    const sarif = readFileSync(join(PUBLIC_DATA, "sarif", name));
    const first = await importLogs(acme, sarif);
    if (/v1|v2\.0/.test(name)) {
      expect(first.denials, name).toEqual([expect.stringMatching(/SARIF version [12]\.0\.0/)]);
      continue;
    }
    expect(first, name).toMatchObject({ results: Number(count), denied: 0, denials: [] });
    expect(await importLogs(acme, sarif), name).toMatchObject({ stored: 0, merged: first.stored + first.merged });
  }
  expect(await verifyChain(acme.journal, { key: acme.key })).toMatchObject({ ok: true });
});

test("a rule that its tool files under the wrong weakness claims the real one too", async () => {
  const acme = await newEngagement();
  const result = aResult({ ruleId: "B607", properties: { cwe: "CWE-78" } });
  await importLogs(acme, aLog([result], { tool: { driver: { name: "Bandit" } } }));
  const { cwes } = await acme.engagement.show("F-1");
  expect([cwes.includes("CWE-78"), cwes.length]).toEqual([true, 2]);
});
