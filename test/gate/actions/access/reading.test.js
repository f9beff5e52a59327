import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pathMatcher } from "../../../../src/gate/actions/access/patterns.js";
import { initEngagement } from "../../../../src/gate/init.js";
import { openGate } from "../../../../src/gate/open.js";
import { importScans } from "../../../../src/pipeline/import.js";
import { matcherOf } from "../../../../src/source/threat-model.js";
import { APP, aFinding, newEngagement } from "../../../support/engagement.js";

const PASSWORD = ["hunt", "er2", "Xy"].join("");
const FILES = {
  ...APP,
  "src/config.js": `const user = "ann";\r\nconst password = "${PASSWORD}";\r\nconnect("db", "sesame");\r\n`,
  "docs/café notes.md": Buffer.from("\ufeffEXEC in a heading\n", "utf16le"),
  "long.txt": "line\n".repeat(600),
  "empty.js": "",
  "logo.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0x65, 0x78, 0x65, 0x63]),
};

const ids = ({ result }) => result.findings.map(({ id }) => id);

async function withFindings(...severities) {
  const opened = await newEngagement();
  await Promise.all(severities.map((severity) => opened.as("pattern_scout").storeFinding(aFinding({ severity }))));
  return opened;
}

test("source is read with line numbers, in pages, without secrets, and each read is journaled", async () => {
  const { as, entries } = await newEngagement(FILES);
  const read = async (input) => (await as("verifier").readSource(input)).result;
  expect(await read({ path: "./src/config.js", end_line: 2 })).toEqual({
    path: "src/config.js",
    start_line: 1,
    end_line: 2,
    total_lines: 3,
    text: '1\tconst user = "ann";\n2\tconst password = "[REDACTED]";',
  });
  expect(await read({ path: "long.txt" })).toMatchObject({ end_line: 500, total_lines: 600 });
  expect(await read({ path: "long.txt", start_line: 600, end_line: 9_999 })).toMatchObject({ text: "600\tline" });
  expect(await read({ path: "empty.js" })).toMatchObject({ text: "", total_lines: 0 });
  expect(entries()[1]).toMatchObject({ action: "read_source", observed: { path: "src/config.js" } });
  expect(JSON.stringify(entries())).not.toContain("const user");
});

test("only pinned text can be read", async () => {
  const { as, source } = await newEngagement(FILES);
  writeFileSync(join(source, "src/app.js"), "changed");
  for (const [input, problem] of [
    [{ path: "../workspace/keys/acme.key" }, "leaves the tree"],
    [{ path: "nothing.js" }, "not a file of the pinned tree"],
    [{ path: "src/app.js" }, "has changed"],
    [{ path: "logo.png" }, "not a text file"],
    [{ path: "long.txt", start_line: 601 }, "past the end"],
    [{ path: "long.txt", start_line: 5, end_line: 4 }, "ends before it starts"],
  ]) {
    const answer = await as("verifier").readSource(input);
    expect(answer).toMatchObject({ decision: "deny", message: expect.stringContaining(problem) });
    expect(answer.result).toBeUndefined();
  }
  expect((await as("verifier").searchSource({ query: "x" })).result.gaps).toEqual([expect.stringContaining("app.js")]);
});

test("a search takes wildcards, alternatives and paths, and cannot probe a secret", async () => {
  const { as } = await newEngagement(FILES);
  const search = async (input) =>
    (await as("verifier").searchSource(input)).result.matches.map(({ path, line }) => `${path}:${line}`);
  expect(await search({ query: "exec" })).toEqual(["docs/café notes.md:1", "src/app.js:2", "src/app.js:5"]);
  expect(await search({ query: "EXEC", case_sensitive: true })).toEqual(["docs/café notes.md:1"]);
  expect(await search({ query: ["exec(*req.", "connect("], path: "*.js" })).toEqual([
    "src/app.js:5",
    "src/config.js:3",
  ]);
  expect(await search({ query: "password" })).toEqual(["src/config.js:2"]);
  expect(await search({ query: `password = "${PASSWORD[0]}` })).toEqual([]);
});

test("a line where a scanner saw a secret is blanked for all, but an agent cannot hide code that way", async () => {
  const { as } = await newEngagement(FILES);
  const region = { startLine: 3 };
  const locations = [{ physicalLocation: { artifactLocation: { uri: "src/config.js" }, region } }];
  const run = { tool: { driver: { name: "gitleaks" } }, results: [{ ruleId: "x", message: { text: "m" }, locations }] };
  await importScans(as("static_hunter"), [{ name: "leaks", sarif: { version: "2.1.0", runs: [run] } }]);
  await as("pattern_scout").storeFinding(aFinding({ cwes: ["CWE-798"] }));

  const { result } = await as("verifier").readSource({ path: "src/config.js", start_line: 3 });
  expect(result.text).toBe('3\tconnect("[REDACTED]", "[REDACTED]");');
  expect((await as("verifier").readSource({ path: "src/app.js" })).result.text).toContain('"ping -c 1 "');
});

test("findings are filtered, totalled over all pages, and paged", async () => {
  const { as } = await withFindings("low", "high", "high", "high");
  await as("operator").reviewFinding({ finding: "F-3", outcome: "dismissed", reason: "Test code." });
  const reader = as("verifier");

  const first = await reader.listFindings({ severity: ["high"], limit: 2 });
  expect(first.result).toMatchObject({
    total: 3,
    by_severity: { high: 3 },
    by_verdict: { insufficient_evidence: 2, false_positive: 1 },
    findings: [
      { id: "F-2", withheld: false },
      { id: "F-3", withheld: true },
    ],
  });
  const second = await reader.listFindings({ severity: ["high"], limit: 2, cursor: first.result.next_cursor });
  expect([ids(second), second.result.next_cursor]).toEqual([["F-4"], null]);
  expect(ids(await reader.listFindings({ withheld: true }))).toEqual(["F-3"]);
  expect(ids(await reader.listFindings({ path: "test" }))).toEqual([]);
});

test("the next findings come most severe first, fit the role, and page on while work is recorded", async () => {
  const { as } = await withFindings("low", "critical", "high", "high");
  const advocate = as("devils_advocate");
  const first = await advocate.nextFindings({ limit: 2 });
  expect(first.result).toMatchObject({ work: "advocate", total: 4, findings: [{ id: "F-2" }, { id: "F-3" }] });
  expect(first.result.findings[0].code.lines).toContain('  exec("ping -c 1 " + req.query.host);');

  await advocate.advocateFinding({ finding: "F-2", verdict: "confirmed", reason: "It is real." });
  expect(ids(await advocate.nextFindings({ cursor: first.result.next_cursor }))).toEqual(["F-4", "F-1"]);
  expect(ids(await advocate.nextFindings())).toEqual(["F-3", "F-4", "F-1"]);
  expect(ids(await as("poc_forge").nextFindings())).toEqual(["F-2", "F-3", "F-4", "F-1"]);
});

test("reading adds nothing to a finding's history, is decided afresh, and hands out copies", async () => {
  const { as } = await withFindings("high");
  const show = () => as("verifier").showFinding({ finding: "F-1", idempotency_key: "same" });
  const [first, second] = [await show(), await show()];
  expect(second.seq).toBe(first.seq + 1);
  expect(second.result.history.map(({ action }) => action)).toEqual(["store_finding"]);

  (await as("verifier").listFindings()).result.findings[0].cwes.push("CWE-1");
  expect((await show()).result.cwes).toEqual(["CWE-78"]);
  expect((await as("stranger").listFindings()).result).toBeUndefined();
});

test("knowledge is recalled from the workspace's other journals, if they verify", async () => {
  const { as, workspace, source, journal } = await withFindings("high");
  const triple = { subject: "ping", predicate: "passes input to", object: "a shell", confidence: 1, findings: ["F-1"] };
  await as("reflector").writeKnowledgeTriple(triple);
  await as("verifier").writeKnowledgeTriple({ ...triple, subject: "denied" });
  await initEngagement({ workspace, name: "later", source });
  const later = await openGate({ workspace, name: "later" });
  const recall = async (input) =>
    (await later.actor({ principal: "verifier", via: "claimed" }).recallKnowledge(input)).result;

  expect((await recall({ query: "SHELL input" })).triples).toMatchObject([{ engagement: "acme", ...triple }]);
  expect((await recall({ query: "database" })).triples).toEqual([]);
  expect((await recall({ other_engagements: false })).triples).toEqual([]);
  appendFileSync(join(journal, "checkpoint"), "x");
  expect(await recall()).toMatchObject({ triples: [], gaps: [expect.stringContaining("acme")] });
  await later.close();
});

test.each([
  ["src", ["src/a.js", "src/x/b.js"]],
  ["./src/a.js", ["src/a.js"]],
  ["src\\x\\", ["src/x/b.js"]],
  ["src/**/*.js", ["src/a.js", "src/x/b.js"]],
  ["*.ts", ["app/[id]/page.ts"]],
  ["app/[id]", ["app/[id]/page.ts"]],
  ["src/*.js", ["src/a.js"]],
  ["a.js", []],
])("the path pattern %s picks %j", (pattern, picked) => {
  expect(["src/a.js", "src/x/b.js", "srcs/c.json", "app/[id]/page.ts"].filter(pathMatcher(pattern))).toEqual(picked);
});

test("a path pattern picks what the same glob picks locally", () => {
  const joined = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 4 }).map((all) => all.join("/"));
  fc.assert(
    fc.property(
      joined("a", "ab", "*", "a*", "*.js", "a*b*"),
      joined("a", "ab", "b.js", ".a", "a.js"),
      fc.nat(5),
      (glob, path, at) => {
        const steps = glob.split("/");
        const pattern = (at < steps.length ? steps.toSpliced(at, 0, "**") : steps).join("/");
        expect(pathMatcher(pattern)(path)).toBe(matcherOf([pattern])(path));
      },
    ),
    { numRuns: 1_000 },
  );
});
