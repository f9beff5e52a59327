// `import` at ten times the size, a very large log, and a repin that moves every finding.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BIN, findingAt, LINES_PER_FILE, measureNode, row, scratch, whole, writeTree } from "../support.js";

const MIB = 1024 * 1024;

function resultAt(index, files, padding) {
  const { title, location, citations } = findingAt(index, files);
  const region = { startLine: location.start_line, startColumn: 1, snippet: { text: citations[0].quote } };
  return {
    ruleId: "sql-concatenation",
    message: { text: title },
    locations: [{ physicalLocation: { artifactLocation: { uri: `file:///builds/acme/${location.path}` }, region } }],
    fingerprints: { "matchBasedId/v1": "requires login" },
    ...(padding && { properties: { advice: `${padding} (${index})` } }),
  };
}

function measureImport(results, padding) {
  const folder = scratch();
  const files = results / LINES_PER_FILE;
  const source = writeTree(join(folder, "tree"), files);
  const scan = join(folder, "scan.sarif");
  const rules = [{ id: "sql-concatenation", properties: { tags: ["CWE-89"], "security-severity": "8.8" } }];
  const run = {
    tool: { driver: { name: "bench", rules } },
    results: Array.from({ length: results }, (_, index) => resultAt(index, files, padding)),
  };
  writeFileSync(scan, JSON.stringify({ version: "2.1.0", runs: [run] }));

  const findgate = (...args) => measureNode([BIN, ...args, "--json", "--workspace", join(folder, "workspace")]);
  findgate("init", "bench", "--source", source);
  const measured = findgate("import", scan);
  expectAll(JSON.parse(measured.stdout).stored, results);
  return { ...measured, findgate, source, files, logMebibytes: statSync(scan).size / MIB };
}

function expectAll(count, expected) {
  if (count !== expected) throw new Error(`Expected ${expected} findings, and got ${count}.`);
}

const figureOf = ({ seconds, mebibytes }) => `${seconds.toFixed(1)} s, ${whole(mebibytes)} MiB`;

const small = measureImport(10_000);
const large = measureImport(100_000);
const ratio = large.seconds / small.seconds;
row({
  work: "import, 100,000 results",
  figure: figureOf(large),
  baseline: `10,000 results: ${figureOf(small)}`,
  result: `${ratio.toFixed(1)} times as long`,
  reach: "at most 12 times as long, under 1 GiB",
  holds: ratio <= 12 && large.mebibytes < 1024,
});

for (let file = 0; file < large.files; file += 1) {
  const path = join(large.source, findingAt(file * LINES_PER_FILE, large.files).location.path);
  writeFileSync(path, `"use strict";\n${readFileSync(path, "utf8")}`);
}
const opened = large.findgate("log", "--limit", "1");
const repinned = large.findgate("repin");
expectAll(JSON.parse(repinned.stdout).moved.length, 100_000);
row({
  work: "repin, 100,000 findings moved in 5,000 files",
  figure: figureOf(repinned),
  baseline: `opening the same engagement: ${figureOf(opened)}`,
});

const huge = measureImport(20_000, "Pass the value as a parameter of the statement instead. ".repeat(180));
row({ work: `import, a log of ${whole(huge.logMebibytes)} MiB with 20,000 results`, figure: figureOf(huge) });
