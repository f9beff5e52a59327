import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readPayload } from "../../src/journal/dsse.js";
import { writeReport } from "../../src/report/report.js";
import { aFinding, newEngagement } from "../support/engagement.js";
import { scratch } from "../support/scratch.js";

/** Writes a report, and reads its files back. */
export async function reportOn({ gate }, options) {
  const out = join(scratch(), "hand off é");
  const report = await writeReport(gate, { out, ...options });
  const [seed, sarif, markdown, html] = report.files.map((path) => readFileSync(path, "utf8"));
  const statement = JSON.parse(Buffer.from(readPayload(JSON.parse(seed))));
  return { ...report, out, seed, statement, predicate: statement.predicate, sarif: JSON.parse(sarif), markdown, html };
}

/** F-1 is untouched, F-2 dismissed, F-3 doubted after a denied rebuttal, and F-4 confirmed by a person. */
export async function workedEngagement() {
  const engagement = await newEngagement();
  const { as } = engagement;
  const stored = [
    ["Untouched", "low"],
    ["Dismissed", "critical"],
    ["Doubted", "medium"],
    ["Confirmed", "high"],
  ];
  for (const [title, severity] of stored) await as("pattern_scout").storeFinding(aFinding({ title, severity }));
  await as("operator").reviewFinding({ finding: "F-2", outcome: "dismissed", reason: "Only tests call it" });
  await as("devils_advocate").advocateFinding({ finding: "F-3", verdict: "rebutted", reason: "Trust me." });
  await as("devils_advocate").advocateFinding({
    finding: "F-3",
    verdict: "uncertain",
    reason: "A proxy may check the host.",
    witnesses: [{ type: "envelope", path: "src/app.js", start_line: 4, quote: 'app.get("/ping"' }],
  });
  await as("operator").reviewFinding({ finding: "F-4", outcome: "confirmed", reason: "I ran it." });
  return engagement;
}

/** Adds the rule "extra" to the policies in force, naming the invariant that it breaks, if any. */
export function addRule({ workspace, run }, rule, invariant) {
  writeFileSync(join(workspace, "policies/extra.cedar"), `@id("extra") ${rule}`);
  const { status, stderr } = run(["policy", "apply", ...(invariant ? ["--break-invariant", invariant] : [])]);
  if (status !== 0) throw new Error(stderr);
}

export const HOSTILE = [
  "</script><script>alert(1)</script>",
  "<!--<script><img src=x onerror=alert(2)>",
  '"><svg onload=alert(3)><iframe src="https://evil.example">',
  "[click](javascript:alert(4)) ![](https://evil.example/a.png) www.evil.example @someone",
  "| a | b | ``` **bold** _it_ ~~gone~~ $x$ &amp; {0} # heading",
  "admin\u202e gpj.exe \u001b[2J __proto__",
];

/** Each hostile string is a finding's title, and stands in its description, code, path and review too. */
export async function hostileEngagement() {
  const path = "src/<img src=x>[a](b).js";
  const engagement = await newEngagement({ [path]: HOSTILE.join("\n") });
  for (const [index, text] of HOSTILE.entries()) {
    const location = { path, start_line: index + 1 };
    const citations = [{ type: "code", ...location, quote: text }];
    const description = `${text}\n\n# Forged\n- item\n1. item\n===\n    code\n[ref]: https://evil.example`;
    await engagement.as("pattern_scout").storeFinding(aFinding({ title: text, description, location, citations }));
    await engagement.as("operator").reviewFinding({ finding: `F-${index + 1}`, outcome: "dismissed", reason: text });
    await engagement.as(text).submit({ action: text });
  }
  return engagement;
}
