import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { verifyReplay } from "../../../src/audit/replay/replay.js";
import { initEngagement } from "../../../src/gate/init.js";
import { openGate } from "../../../src/gate/open.js";
import { reproduce } from "../../../src/pipeline/evidence.js";
import { repin } from "../../../src/pipeline/repin.js";
import { traceTree } from "../../../src/pipeline/trace.js";
import { newEngagement } from "../../support/engagement.js";
import { testInSandbox } from "../../support/sandbox.js";
import { scratch } from "../../support/scratch.js";
import { diff, FINDING, FIRES, newTarget, SILENT, SOURCE, script, TREE } from "../../support/target.js";

const SAYS_SO = 'console.log("findgate: reproduced");';

testInSandbox("a run that executes the line is taken at its word, and nothing undoes reproduced", async () => {
  const { poc, verdict, journal } = await newTarget();
  expect(await poc(SILENT)).toMatchObject({ run: "R-1", status: "refuted", answer: { decision: "allow" } });
  expect(await verdict()).toBe("not_verified");
  expect(await poc(FIRES)).toMatchObject({ run: "R-2", status: "reproduced", answer: { decision: "allow" } });
  expect((await poc(SILENT)).answer.reasons).toEqual(["fired-is-never-refuted", "reproduced-is-final"]);
  expect(await verdict()).toBe("verified");
  expect((await verifyReplay(journal)).ok).toBe(true);
});

testInSandbox("anything less is inconclusive, is kept, and cannot be claimed as more", async () => {
  const { poc, as, gate } = await newTarget();
  for (const [body, why] of [
    [SAYS_SO, /did not execute the finding's line/],
    [`try { app.greet(""); } catch {} ${SAYS_SO}`, /did not execute the finding's line/],
    [`app.greet("x"); ${SAYS_SO} throw new Error("late");`, /crashed/],
    [`app.greet("x"); ${SAYS_SO} require("not-installed");`, /could not load a module/],
    [`app.greet("x"); ${SAYS_SO} console.log("or not");`, /did not end its output/],
    [`app.greet("x"); ${SAYS_SO} setInterval(() => {}, 1000);`, /time limit/],
  ]) {
    const result = await poc(script(body), why.source === "time limit" ? { timeout_seconds: 1 } : {});
    expect(result).toMatchObject({ status: "inconclusive", why: expect.stringMatching(why) });
    const claim = await as("poc_forge").markPocStatus({ finding: "F-1", status: "reproduced", run: result.run });
    expect(claim.reasons).toEqual(["poc-status-needs-run"]);
  }
  const crash = JSON.parse(
    Buffer.from(await gate.casebook.evidence(gate.casebook.state.runs.get("R-3").execution.capture)),
  );
  expect(crash).toMatchObject({
    command: ["node", "/tree/poc.cjs"],
    status: 1,
    stderr: expect.stringContaining("late"),
  });
  expect(crash.trace.loaded.map(({ path }) => path)).toEqual(["app.js", "poc.cjs"]);
  expect(crash.interpreter).toMatchObject({
    version: process.versions.node,
    sha256: expect.stringMatching(/^\w{64}$/),
  });
});

testInSandbox("a run counts for no other finding and no other tree, and a firing one cannot be hushed up", async () => {
  const { as, gate, source } = await newTarget();
  await as("pattern_scout").storeFinding({ ...FINDING, title: "Another" });
  const mark = async (finding, status, run) => (await as("poc_forge").markPocStatus({ finding, status, run })).reasons;
  await as("poc_forge").runReproducer({ finding: "F-1", script: FIRES });
  await as("poc_forge").runReproducer({ finding: "F-1", script: SILENT });
  expect(await mark("F-2", "reproduced", "R-1")).toEqual(["poc-status-needs-run"]);
  expect(await mark("F-1", "refuted", "R-2")).toEqual(["fired-is-never-refuted"]);
  writeFileSync(join(source, "new.js"), "");
  await repin(gate.casebook, as("operator"));
  expect(await mark("F-1", "reproduced", "R-1")).toEqual(["poc-status-needs-run"]);
});

test("nothing runs for a principal without the role, on a changed tree, or at a line that was lost", async () => {
  const { as, poc, gate, source, entries } = await newTarget();
  expect((await as("patcher").runReproducer({ finding: "F-1", script: FIRES })).reasons).toEqual(["default-deny"]);
  expect(entries().at(-1).observed).toBeNull();
  writeFileSync(join(source, "app.js"), "other();\ncode();\naltogether();\n");
  expect(await poc(FIRES)).toMatchObject({ status: "inconclusive", why: expect.stringMatching(/app.js is no longer/) });
  await repin(gate.casebook, as("operator"));
  expect((await poc(FIRES)).why).toMatch(/no line in the pinned tree/);
});

test("without a sandbox the result is inconclusive, and says how to get one", async () => {
  const { poc } = await newTarget();
  const outside = scratch();
  vi.stubEnv("PATH", outside);
  onTestFinished(() => vi.unstubAllEnvs());
  const result = await poc(script(`require("node:fs").writeFileSync(${JSON.stringify(join(outside, "ran"))}, "")`));
  expect(result).toMatchObject({ status: "inconclusive", why: expect.stringMatching(/apt-get install bubblewrap/) });
  expect(readdirSync(outside)).toEqual([]);
});

test("a finding in another language falls back on its taint chain", async () => {
  const servlet = [
    "import javax.servlet.http.*;",
    "public class Ping extends HttpServlet {",
    "  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws Exception {",
    '    Runtime.getRuntime().exec("ping " + request.getParameter("host"));',
    "  }",
    "}",
  ];
  const { gate, as } = await newEngagement({ "Ping.java": servlet.join("\n") });
  const location = { path: "Ping.java", start_line: 2 };
  const citations = [{ type: "code", ...location, quote: "Ping" }];
  await as("pattern_scout").storeFinding({ ...FINDING, location, citations });
  await traceTree(gate);
  expect((await reproduce(gate, { finding: "F-1", script: FIRES })).status).toBe("inconclusive");
  const traced = await reproduce(gate, { finding: "F-2", script: FIRES });
  expect(traced).toMatchObject({ status: "reproduced_by_citation", answer: { decision: "allow" } });
});

testInSandbox("a script sees no key and no journal, even when the workspace is the tree", async () => {
  const root = scratch(TREE);
  await initEngagement({ workspace: root, name: "acme", source: root });
  const gate = await openGate({ workspace: root });
  onTestFinished(() => gate.close());
  await gate.actor({ principal: "pattern_scout", via: "claimed" }).storeFinding(FINDING);
  const look = `const fs = require("node:fs");
    console.log(fs.readdirSync(".", { recursive: true }).sort().join(), fs.existsSync(${JSON.stringify(root)}));`;
  const { output } = await reproduce(gate, { finding: "F-1", script: script(look) });
  expect(output.stdout.replace(/\.git\w+,/g, "")).toBe("app.js,cli.js,poc.cjs false\n");
});

testInSandbox("secrets in scripts, patches, cases and output reach neither the journal nor the answer", async () => {
  const token = ["ghp", "Zq8kT3vN1xWb7Lm5Rc9Yd2Hs6Fj4Pg0AeUo1"].join("_");
  const { poc, prove, workspace } = await newTarget();
  const needsToken = script(`console.log("${token}");
    const fires = app.greet("<b>").includes("<b>") && "${token}".length === 40;
    console.log("findgate:", fires ? "reproduced" : "refuted");`);
  const answers = [await poc(needsToken)];
  const patch = diff(
    "app.js",
    SOURCE,
    `${SOURCE.replace("+ name +", '+ name.replaceAll("<", "&lt;") +')}// ${token}\n`,
  );
  const cases = { command: ["node", "cli.js"], cases: [{ name: "token", args: [token] }] };
  answers.push(await prove({ patch, cases }));
  expect(answers[1].fixed).toBe(true);
  const files = readdirSync(workspace, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));

  // As on another host, which has only the journal's redacted copy of the reproducer.
  const [originals] = readdirSync(join(workspace, "keys")).filter((name) => name.endsWith(".originals"));
  rmSync(join(workspace, "keys", originals), { recursive: true });
  answers.push(await prove({ patch }), await prove({ patch, reproducers: [needsToken.text] }));
  expect(answers[2].broken).toEqual([{ code: "fix-proof-incomplete", message: expect.stringContaining("original") }]);
  expect(answers[3].fixed).toBe(true);
  expect(written.filter((text) => text.includes("app.greet"))).not.toEqual([]);
  expect([...written, JSON.stringify(answers)].filter((text) => text.includes(token))).toEqual([]);
});

testInSandbox("a line in which a scanner found a secret is blanked from patches and output", async () => {
  const line = 'exports.door = "open sesame";';
  const { engagement, poc, as, gate } = await newTarget({ files: { "config.js": `${line}\n` } });
  const physicalLocation = { artifactLocation: { uri: "config.js" }, region: { startLine: 1 } };
  const results = [{ ruleId: "generic-api-key", message: { text: "A secret." }, locations: [{ physicalLocation }] }];
  const log = { version: "2.1.0", runs: [{ tool: { driver: { name: "gitleaks" } }, results }] };
  await engagement.importScans([{ name: "scan.sarif", sarif: JSON.stringify(log) }]);
  const { output } = await poc(script('console.log(require("node:fs").readFileSync("config.js", "utf8"));'));
  expect(output.stdout).toMatch(/^exports.door = "(?!open)/);
  await as("patcher").runFixProof({ finding: "F-1", patch: diff("config.js", `${line}\n`, "\n"), test: FIRES });
  const patch = Buffer.from(await gate.casebook.evidence(gate.casebook.state.runs.get("R-2").patch.evidence));
  expect(String(patch)).toMatch(/-exports.door = "(?!open)/);
});
