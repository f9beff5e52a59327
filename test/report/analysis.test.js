import { expect, test } from "vitest";
import { traceTree } from "../../src/pipeline/trace.js";
import { triageFindings } from "../../src/pipeline/triage.js";
import { openPage, testInBrowser } from "../support/browser.js";
import { aFinding, newEngagement } from "../support/engagement.js";
import { scratch } from "../support/scratch.js";
import { reportOn } from "./handoff.js";

const SOURCE = `const { exec } = require("node:child_process");
const app = require("express")();
app.get("/ping", (req) => {
  const host = req.query.host;
  exec("ping " + host);
});
app.get("/list", (req) => {
  const flags = req.query.all ? "-a" : "-l";
  exec("ls " + flags);
});
`;

/** F-1 has a taint chain, and F-2 is proved false. */
async function analysedReport() {
  const engagement = await newEngagement({ "app.js": SOURCE });
  await traceTree(engagement.gate);
  const location = { path: "app.js", start_line: 9 };
  const citations = [{ type: "code", ...location, quote: 'exec("ls " + flags)' }];
  await engagement.as("pattern_scout").storeFinding(aFinding({ location, citations }));
  await triageFindings(engagement.gate);
  return reportOn(engagement);
}

test("a taint chain becomes a code flow, and a proved rebuttal a suppression", async () => {
  const { predicate, sarif, markdown } = await analysedReport();
  const [traced, rebutted] = sarif.runs[0].results;
  const steps = traced.codeFlows[0].threadFlows[0].locations.map(
    ({ location }) => location.physicalLocation.region.startLine,
  );
  expect([steps[0], steps.at(-1)]).toEqual([4, 5]);
  expect(rebutted.suppressions[0].justification).toContain("with a witness that the gate proved");
  expect(predicate.withheld).toMatchObject([
    { id: "F-2", reasons: ["withhold-rebutted"], grounds: [{ kind: "proof" }] },
  ]);
  expect(markdown).toContain("| Proved by the gate | 1 |");
});

test("findings at one sink name each other, and the mechanical verifier adds no card", async () => {
  const acme = await newEngagement();
  await acme.as("pattern_scout").storeFinding(aFinding());
  await traceTree(acme.gate);
  await acme.engagement.assess({ out: scratch() });
  const { markdown, predicate } = await reportOn(acme);
  expect(markdown.match(/(?<=Same place and weakness\*\*\s+- Findings: ).*/g)).toEqual(["F-1", "F-2"]);
  expect(predicate.findings[0].verification.attempt.outcome).toBe("completed");
  expect(markdown).not.toContain("**Verifier**");
});

testInBrowser("the page shows the path with its code, and the proof with its witness", async () => {
  const page = await openPage((await analysedReport()).files[3]);
  expect(await page.locator(".path pre").first().textContent()).toBe("const host = req.query.host;");
  await page.keyboard.press("j");
  expect(await page.locator(".pane").innerText()).toMatch(
    /Witness: closed set at app\.js:8, proved by the gate.*The gate's proof.*Assuming/s,
  );
});
