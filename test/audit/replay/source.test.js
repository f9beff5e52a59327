import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verifyReplay } from "../../../src/audit/replay/replay.js";
import { importScans } from "../../../src/pipeline/import.js";
import { decodeBundle } from "../../../src/policy/bundle.js";
import { APP, aFinding, newEngagement, readEntries } from "../../support/engagement.js";
import { scratch, writeFiles } from "../../support/scratch.js";
import { copiesOf, forge } from "../support.js";

const PASSWORD = ["hunter2", "Zq81", "xK3"].join("-");
const FILES = { ...APP, "src/config.js": `const port = 80;\nconst password = "${PASSWORD}";\n` };

function scanOf(line) {
  const physicalLocation = { artifactLocation: { uri: "src/app.js" }, region: { startLine: line } };
  const results = [{ ruleId: "exec", message: { text: "Runs a shell." }, locations: [{ physicalLocation }] }];
  return JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: "lint" } }, results }] });
}

const cited = copiesOf(async () => {
  const made = await newEngagement(FILES);
  const location = { path: "./src/config.js", start_line: 2 };
  const secret = { cwes: ["CWE-798"], location, citations: [{ type: "code", ...location, quote: PASSWORD }] };
  const witnesses = [{ type: "envelope", path: "src/app.js", start_line: 3, quote: "express()" }];
  await made.as("pattern_scout").storeFinding(aFinding());
  await made.as("pattern_scout").storeFinding(aFinding(secret));
  await made.as("devils_advocate").advocateFinding({ finding: "F-1", verdict: "uncertain", reason: "Hm.", witnesses });
  await importScans(made.as("static_hunter"), [{ name: "lint", sarif: scanOf(5) }]);
  return made;
});

const scannerEntry = (entries) => entries.find(({ observed }) => observed?.scanner);

test("with the source, quotes and scanner results are looked up again, also where a secret was redacted", async () => {
  const { journal, source } = await cited();
  expect(readFileSync(join(journal, "audit.jsonl"), "utf8")).not.toContain(PASSWORD);
  const { checked, from_record } = (await verifyReplay(journal, { sources: [source] })).replay;
  expect(checked).toMatchObject({ quotes: 3, scanner_results: 1 });
  expect(from_record).toEqual({ invalid_requests: 0, recoveries: 0, observations: { import_scan: 1 }, trees: [] });
});

test.each([
  ["an invented quote", (entries) => [entries[1], entries[1].input.citations[0], { quote: "eval(input)" }]],
  ["another byte range", (entries) => [entries[1], entries[1].observed.citations[0], { bytes: [0, 5] }]],
  ["another file's hash", (entries) => [entries[1], entries[1].observed.citations[0], { sha256: "0".repeat(64) }]],
  ["a moved location", (entries) => [entries[1], entries[1].observed.location, { start_line: 3 }]],
  [
    "a redacted quote outside its lines",
    (entries) => [entries[2], entries[2].observed.citations[0], { bytes: [0, 5] }],
  ],
  ["an invented witness", (entries) => [entries[3], entries[3].input.witnesses[0], { quote: "validate(host)" }]],
  ["an invented result", (entries) => [scannerEntry(entries), scannerEntry(entries).input.citations[0], { result: 1 }]],
  [
    "a snippet that the scan never had",
    (entries) => [scannerEntry(entries), scannerEntry(entries).observed.citations[0], { placement: "confirmed" }],
  ],
  ["another title for a result", (entries) => [scannerEntry(entries), scannerEntry(entries).input, { title: "Nit" }]],
  ["another rule", (entries) => [scannerEntry(entries), scannerEntry(entries).observed.scanner, { rule: "R9" }]],
  [
    "a weakness that is easier to rebut",
    (entries) => {
      scannerEntry(entries).facts.resource.attrs.cwes = ["CWE-90"];
      return [scannerEntry(entries), scannerEntry(entries).input, { cwes: ["CWE-90"] }];
    },
  ],
])("%s takes the source to catch", async (_, choose) => {
  const made = await cited();
  let seq;
  await forge(made, (entries) => {
    const [entry, part, changes] = choose(entries);
    seq = entry.seq;
    Object.assign(part, changes);
  });
  expect((await verifyReplay(made.journal)).ok).toBe(true);
  const { error } = await verifyReplay(made.journal, { sources: [made.source] });
  expect(error).toMatchObject({ code: "observation-differs", seq });
});

test("a result whose path made sense only in the gate's checkout is believed, not called a forgery", async () => {
  const { journal, source, as } = await newEngagement({
    "src/app.js": FILES["src/app.js"],
    "app.js": FILES["src/app.js"],
  });
  await importScans(as("static_hunter"), [{ name: "lint", sarif: scanOf(5).replace("src/", `file://${source}/src/`) }]);
  expect(scannerEntry(readEntries(journal)).observed.location.path).toBe("src/app.js");
  const elsewhere = scratch();
  cpSync(source, elsewhere, { recursive: true });
  const { replay } = await verifyReplay(journal, { sources: [elsewhere] });
  expect(replay.from_record.observations.store_finding).toBe(1);
});

test("the results of a withdrawn scan are taken from the record", async () => {
  const { journal, source, open } = await cited();
  const [{ evidence }] = scannerEntry(readEntries(journal)).input.citations;
  await (await open())
    .actor({ principal: "operator", via: "claimed" })
    .withdrawEvidence({ evidence, reason: "A secret." });
  const { checked, from_record, withdrawn } = (await verifyReplay(journal, { sources: [source] })).replay;
  expect([checked.scanner_results, from_record.observations.store_finding, withdrawn.length]).toEqual([0, 1, 1]);
});

test.each([
  ["differs", (path) => writeFileSync(path, "edited")],
  ["is missing", (path) => rmSync(path)],
])("a source in which a file %s is not passed over in silence", async (problem, damage) => {
  const { journal, source } = await cited();
  damage(join(source, "src/config.js"));
  const { error } = await verifyReplay(journal, { sources: [source] });
  expect(error).toEqual({ code: "source-differs", message: expect.stringContaining(`src/config.js ${problem}`) });
});

test("each pinned tree takes its own source, in any order", async () => {
  const { journal, source, open } = await cited();
  const first = scratch();
  cpSync(source, first, { recursive: true });
  writeFiles(source, { "src/config.js": "" });
  const gate = await open();
  await gate.actor({ principal: "operator", via: "claimed" }).pinThreatModel({});
  await gate.actor({ principal: "pattern_scout", via: "claimed" }).storeFinding(aFinding());
  const replayWith = async (...sources) => {
    const { checked, from_record } = (await verifyReplay(journal, { sources })).replay;
    return [checked.threat_models, checked.quotes, from_record.trees.length];
  };
  expect(await replayWith(source, first)).toEqual([2, 4, 0]);
  expect(await replayWith(first)).toEqual([2, 3, 1]);
  expect(await replayWith(source)).toEqual([2, 1, 1]);
});

test("each entry is replayed under the policies of its time, which must own up to what they break", async () => {
  const made = await cited();
  const gate = await made.open();
  const bundle = decodeBundle(await gate.casebook.evidence(gate.casebook.state.policies));
  const lax = {
    ...bundle,
    files: bundle.files.filter(({ name }) => !["citation.cedar", "evidence.cedar"].includes(name)),
  };
  const uncited = () =>
    gate.actor({ principal: "pattern_scout", via: "claimed" }).storeFinding(aFinding({ citations: [] }));
  const operator = gate.actor({ principal: "operator", via: "claimed" });
  const answers = [
    await uncited(),
    await operator.applyPolicies({ bundle: lax, break_invariants: ["no-uncited-finding"] }),
    await uncited(),
  ];
  expect(
    answers.map(({ decision }) => decision),
    answers[1].message,
  ).toEqual(["deny", "allow", "allow"]);
  expect((await verifyReplay(made.journal)).ok).toBe(true);

  const { seq } = answers[1];
  await forge(made, (entries) => Object.assign(entries[seq].observed, { broken_invariants: [] }));
  expect((await verifyReplay(made.journal)).error).toMatchObject({ code: "observation-differs", seq });
});
