import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { expect, test } from "vitest";
import { readInputText } from "../../../src/files.js";
import { isSecretFinding, REDACTED, redactScan, registerSecret } from "../../../src/gate/secrets/redact.js";
import { PUBLIC_DATA, testWithPublicData } from "../../support/needs.js";

// No rule knows this by its shape, and no name stands beside it.
const CANARY = ["c4nary", "Zx81", "q"].join("-");

const at = (text, uri = "app.py") => [
  { physicalLocation: { artifactLocation: { uri }, region: { startLine: 3, snippet: { text } } } },
];
const scanBy = (name, results, rules = []) => ({
  version: "2.1.0",
  runs: [{ tool: { driver: { name, rules } }, results }],
});
const neighbour = { ruleId: "other", message: { text: `near ${CANARY}` }, locations: at(`run(cmd, "${CANARY}")`) };
const call = at(`connect("db", "${CANARY}")\n`);

test.each([
  ["Bandit", { ruleId: "B105", message: { text: `Possible hardcoded password: '${CANARY}'` } }, []],
  ["gitleaks", { ruleId: "generic", message: { text: "generic has detected a secret" }, locations: at(CANARY) }, []],
  ["Checkov", { ruleId: "CKV_SECRET_6", message: { text: "High entropy" }, locations: at(`x: ${CANARY}\n`) }, []],
  [
    "Semgrep",
    { ruleId: "r", message: { text: `Found ${CANARY} in a call` }, locations: call },
    [{ id: "r", properties: { tags: ["CWE-798: Use of Hard-coded Credentials"] } }],
  ],
  [
    "Trivy",
    { ruleIndex: 0, message: { text: `Artifact: app.py\nMatch: x = "${CANARY}"` } },
    [{ id: "custom", properties: { tags: ["secret"] } }],
  ],
  ["gosec", { ruleId: "X1", locations: call }, [{ id: "X1", relationships: [{ target: { id: "798" } }] }]],
  ["vendor", { ruleId: "hardcoded-key", properties: { match: CANARY } }, []],
])("what a secret rule of %s matched leaves the whole scan", async (tool, result, rules) => {
  const scan = scanBy(tool, [neighbour, result], rules);
  const before = structuredClone(scan);
  const redacted = await redactScan(scan);
  expect(JSON.stringify(redacted)).not.toContain(CANARY);
  expect(redacted.runs[0].results.map((each) => each.ruleId)).toEqual(["other", result.ruleId]);
  expect(redacted.runs[0].results[0].message.text).toBe(`near ${REDACTED}`);
  expect(await redactScan(redacted)).toEqual(redacted);
  expect(scan).toEqual(before);
});

test("a password that is a common word leaves literals, but not prose, paths or rule ids", async () => {
  const secret = { ruleId: "B105", message: { text: "Possible hardcoded password: 'admin'" } };
  const other = { ruleId: "admin", message: { text: "The admin page" }, locations: at("f('admin')", "admin") };
  const { runs } = await redactScan(scanBy("Bandit", [secret, other]));
  expect(runs[0].results).toEqual([
    { ruleId: "B105", message: { text: `Possible hardcoded password: '${REDACTED}'` } },
    { ...other, locations: at(`f('${REDACTED}')`, "admin") },
  ]);
});

test("a registered value also leaves a scan that is redacted on another thread", async () => {
  const value = ["a", "registered", "phrase"].join(" ");
  registerSecret(value);
  const redact = new URL("../../../dist/gate/secrets/redact.js", import.meta.url);
  const script = `import("${redact}").then(({ redactScan }) => redactScan({ text: "${value}" }))
    .then((log) => require("node:worker_threads").parentPort.postMessage(log))`;
  expect(await once(new Worker(script, { eval: true, execArgv: [] }), "message")).toEqual([{ text: REDACTED }]);
});

test("embedded bytes are dropped", async () => {
  const scan = { runs: [{ artifacts: [{ contents: { binary: btoa(CANARY) } }] }] };
  expect(atob((await redactScan(scan)).runs[0].artifacts[0].contents.binary)).toBe(REDACTED);
});

test.each([null, 3, { runs: null }, { runs: [null, { results: [null, { message: 1 }] }] }])(
  "a log of the wrong shape, %j, passes through",
  async (log) => expect(await redactScan(log)).toEqual(log),
);

test("rules about other hard-coded things are not secret rules", () => {
  const rules = ["hardcoded_sql_expressions", "hardcoded_tmp_directory", "B104", "hardcoded_password_string", "S106"];
  expect(rules.map((rule) => isSecretFinding({ cwes: ["CWE-89"], rule }))).toEqual([false, false, false, true, true]);
});

testWithPublicData("real scans keep every result's rule and place", async () => {
  const folder = join(PUBLIC_DATA, "sarif");
  const outline = (log) =>
    log.runs?.map((run) =>
      run.results?.map(({ ruleId, locations }) => [ruleId, locations?.[0]?.physicalLocation?.artifactLocation]),
    );
  for (const name of readdirSync(folder).filter((each) => each.endsWith(".sarif"))) {
    const log = JSON.parse(await readInputText(join(folder, name)));
    expect(outline(await redactScan(log)), name).toEqual(outline(log));
  }
});
