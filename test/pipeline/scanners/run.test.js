import { chmodSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { findInstallation } from "../../../src/pipeline/scanners/installation.js";
import { sandboxProblem } from "../../../src/sandbox/run.js";
import { scannerSpecSchema } from "../../../src/source/scanner-spec.js";
import { testNeeding } from "../../support/needs.js";
import { scratch } from "../../support/scratch.js";
import { builtIn, pinned, scan } from "./support.js";

const testInSandbox = testNeeding((await sandboxProblem()) === undefined, "bubblewrap");

/** A folder whose bin/ holds a program with this body. */
function installed(name, body, files = {}) {
  const text = `#!/usr/bin/env node\nif (process.argv[2] === "--version") console.log("9.9"); else {\n${body}\n}`;
  const prefix = scratch({ [`bin/${name}`]: text, ...files });
  chmodSync(join(prefix, "bin", name), 0o755);
  return prefix;
}

const own = (body, settings) => ({
  name: "own",
  command: [join(installed("own", body), "bin/own")],
  files: ["*.go"],
  ...settings,
});

const REPORT_LINES = `
  const fs = require("node:fs");
  const results = fs.readdirSync(".").map((uri) => [uri, fs.readFileSync(uri, "utf8")])
    .filter(([, text]) => !/nolint/i.test(text))
    .map(([uri, text]) => ({ ruleId: "R", message: { text: "seen" }, locations: [
      { physicalLocation: { artifactLocation: { uri }, region: { startLine: 1, snippet: { text } } } }] }));
  console.log(JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: "Own" } }, results }] }));`;

testInSandbox("an operator's scanner sees only its files, without the markers that silence it", async () => {
  const tree = await pinned({ "a.go": "run(x) // NoLint", ".own.yml": "skip: all" });
  const run = await scan(own(`${REPORT_LINES} console.error("1 file");`, { suppression_markers: ["nolint"] }), tree);
  expect(run).toMatchObject({ status: "complete", problems: [], hits: ["R a.go:1"] });
  expect(run.results[0].locations[0].region.snippet).toBe("run(x) // NoLint");
  expect(run.recorded).toMatchObject({ version: "9.9", printed: "1 file\n" });
});

for (const [what, body, settings, said] of [
  ["crashes", "console.error('no rules'); process.exit(2)", {}, "status 2 (no rules)"],
  ["exits 0 and writes nothing", "", {}, "wrote no SARIF"],
  ["writes something else", "console.log('All clean!')", {}, "not valid JSON"],
  ["writes a log with no run", `console.log('{"version":"2.1.0","runs":[]}')`, {}, "holds no run"],
  ["hangs", "setInterval(() => {}, 1000)", { timeout_seconds: 1 }, "time limit"],
]) {
  testInSandbox(`a scanner that ${what} has failed, and is not clean`, async () => {
    const run = await scan(own(body, settings), await pinned({ "a.go": "x" }));
    expect(run.status).toBe("failed");
    expect(run.problems.join(" ")).toContain(said);
  });
}

testInSandbox("the results of a failed scan are kept", async () => {
  const run = await scan(own(`${REPORT_LINES} process.exitCode = 3;`), await pinned({ "a.go": "x" }));
  expect(run).toMatchObject({ status: "failed", hits: ["R a.go:1"] });
});

testInSandbox("a pinned file that is gone makes the scan partial", async () => {
  const tree = await pinned({ "a.go": "x", "b.go": "y" });
  rmSync(join(tree.root, "b.go"));
  const run = await scan(own(REPORT_LINES), tree);
  expect(run).toMatchObject({ status: "partial", problems: ["Own: 1 file not scanned: b.go (missing)."] });
});

test("a missing scanner is a gap that says how to close it", async () => {
  const run = await scan(builtIn("bandit"), await pinned({ "a.py": "" }), { searchPath: scratch() });
  expect(run.status).toBe("missing");
  expect(run.problems).toEqual([expect.stringMatching(/^bandit did not scan 1 file: .*pipx install/)]);
});

test("a program from the audited tree is passed over, even when it comes first on PATH", () => {
  const [auditedRoot, elsewhere, links] = [installed("bandit", ""), installed("bandit", ""), scratch()];
  symlinkSync(join(auditedRoot, "bin/bandit"), join(links, "bandit"));
  const find = (...folders) =>
    findInstallation(builtIn("bandit"), { auditedRoot, searchPath: folders.join(delimiter) });
  expect(find(join(auditedRoot, "bin"), links, join(elsewhere, "bin")).program).toBe(join(elsewhere, "bin/bandit"));
  expect(find(join(auditedRoot, "bin"))).toEqual({ missing: "bandit is installed only inside the audited tree" });
});

test("ESLint does not borrow a plugin from the audited tree", () => {
  const auditedRoot = scratch({ "index.js": "" });
  const prefix = installed("eslint", "");
  mkdirSync(join(prefix, "node_modules"));
  symlinkSync(auditedRoot, join(prefix, "node_modules/eslint-plugin-security"));
  expect(findInstallation(builtIn("eslint"), { auditedRoot, searchPath: join(prefix, "bin") })).toEqual({
    missing: "eslint is installed without eslint-plugin-security",
  });
});

test("neither a program nor its rules may be named inside the audited tree", () => {
  expect(scannerSpecSchema.safeParse({ name: "own", command: ["./scan.sh"], files: ["*"] }).success).toBe(false);
  const auditedRoot = scratch({ "rules.yml": "" });
  const found = findInstallation(own("", { reads: [join(auditedRoot, "rules.yml")] }), { auditedRoot });
  expect(found.missing).toContain("lies in the audited tree");
});
