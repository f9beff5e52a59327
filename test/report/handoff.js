import { readFileSync } from "node:fs";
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
export async function workedEngagement(options) {
  const engagement = await newEngagement(undefined, options);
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
