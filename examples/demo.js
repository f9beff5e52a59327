// npm start: a whole engagement on examples/app, through the command line, in a scratch folder.
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "findgate-demo-"));
for (const part of ["app", "scans"]) cpSync(here(part), join(folder, part), { recursive: true });

// The demo must not pick up a key or database that is meant for real work.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("FINDGATE_")));

/** Runs findgate, and stops the demo unless it ends with the exit status that the story expects. */
function findgate(command, { expect = 0, input } = {}) {
  const args = command.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""));
  const run = spawnSync(process.execPath, [here("../dist/cli/bin.js"), ...args], {
    cwd: folder,
    env,
    input,
    encoding: "utf8",
  });
  if (run.status !== expect)
    throw new Error(`findgate ${command} ended with ${run.status}:\n${run.stdout}${run.stderr}`);
  return run;
}

function show(command, options) {
  const { stdout, stderr } = findgate(command, options);
  console.log(`$ findgate ${command}\n${stdout}${stderr}`.trimEnd());
}

function submit(principal, request, expect) {
  const input = JSON.stringify(request);
  const { decision, message } = JSON.parse(findgate(`submit --as ${principal}`, { input, expect }).stdout);
  console.log(`$ findgate submit --as ${principal} <<< '${input}'\n${decision.toUpperCase()}  ${message}`);
}

function findingAt(path, line) {
  const { findings } = JSON.parse(findgate("list --json").stdout);
  return findings.find(({ location }) => location.path === path && location.start_line === line).id;
}

const step = (title) => console.log(`\n\n== ${title}\n`);
const DENIED = 3;

step("Pin the application, and import what ESLint and Bandit say about it");
show("init demo --source app");
show("import scans/eslint.sarif scans/bandit.sarif");

step("An agent claims a finding and cites nothing");
submit("pattern_scout", { action: "store_finding", title: "Remote code execution", severity: "critical" }, DENIED);

step("An advocate rebuts a real command injection: first on its word, then with a guard that only logs");
const rebuttal = { action: "advocate_finding", finding: findingAt("web/printers.js", 8), verdict: "rebutted" };
submit("devils_advocate", { ...rebuttal, reason: "The host is validated." }, DENIED);
const guard = { type: "envelope", path: "web/printers.js", start_line: 5, quote: "/^[a-z0-9][a-z0-9.]*$/.test(host)" };
submit("devils_advocate", { ...rebuttal, reason: "See the regular expression.", witnesses: [guard] }, DENIED);

step("The gate proves the false alarms false, and only those");
show("triage");
console.log();
show(`show ${findingAt("web/documents.js", 22)}`);

step("A person accepts one risk, and the reporter signs the handoff");
show(
  `review ${findingAt("reports/accounts.py", 11)} --outcome accepted_risk --reason "These accounts are being retired."`,
);
show("list");
show("report --out handoff");

step("An auditor checks the chain and the seed, and derives every decision again");
show("verify --key keys/demo.pub --seed handoff/engagement-seed.json --replay --source app");

step("Someone turns a denial into an approval, in a copy of the journal");
cpSync(join(folder, "journal"), join(folder, "tampered/journal"), { recursive: true });
const journal = join(folder, "tampered/journal/demo/audit.jsonl");
writeFileSync(journal, readFileSync(journal, "utf8").replace('"decision":"deny"', '"decision":"allow"'));
show("verify --workspace tampered --key keys/demo.pub", { expect: 1 });

console.log(`\nEverything is in ${folder}. Open handoff/report.html there.`);
