// `report` at two sizes, and how soon report.html answers with 10,000 findings.
import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { initEngagement, openEngagement } from "../../dist/index.js";
import { CHROMIUM, launchChromium } from "../../test/support/chromium.js";
import {
  BIN,
  findingAt,
  LINES_PER_FILE,
  measureNode,
  median,
  row,
  scratch,
  seconds,
  whole,
  writeTree,
} from "../support.js";

const BATCH = 5_000;

async function measureReport(findings) {
  const root = scratch();
  const files = findings / LINES_PER_FILE;
  const workspace = join(root, "workspace");
  await initEngagement({ workspace, name: "bench", source: writeTree(join(root, "tree"), files) });
  const engagement = await openEngagement({ workspace });
  const scout = engagement.as("pattern_scout");
  for (let start = 0; start < findings; start += BATCH) {
    await Promise.all(Array.from({ length: BATCH }, (_, index) => scout.storeFinding(findingAt(start + index, files))));
  }
  await engagement.close();

  const run = measureNode([BIN, "report", "--out", join(root, "handoff"), "--workspace", workspace, "--json"]);
  const report = JSON.parse(run.stdout);
  if (report.findings !== findings) throw new Error(`The report has ${report.findings} findings, not ${findings}.`);
  return { ...run, html: report.files.at(-1) };
}

/** From asking for the page until a search for its last finding shows that finding. */
async function untilInteractive(browser, html, findings) {
  const page = await browser.newPage();
  const elapsed = await seconds(async () => {
    await page.goto(pathToFileURL(html).href);
    await page.getByLabel("Search").fill(`F-${findings}`);
    await page.locator(".pane .id", { hasText: `F-${findings}` }).waitFor();
  });
  await page.close();
  return elapsed;
}

const small = await measureReport(10_000);
const large = await measureReport(100_000);
const ratio = large.seconds / small.seconds;
row({
  work: "report, 100,000 findings in 5,000 files",
  figure: `${large.seconds.toFixed(1)} s, ${whole(large.mebibytes)} MiB`,
  baseline: `${small.seconds.toFixed(1)} s, ${whole(small.mebibytes)} MiB for 10,000 findings`,
  result: `${ratio.toFixed(1)} times as long`,
  reach: "at most 12 times as long, under 1 GiB",
  holds: ratio <= 12 && large.mebibytes < 1024,
});

if (CHROMIUM) {
  const browser = await launchChromium();
  const times = [];
  for (let attempt = 0; attempt < 5; attempt += 1) times.push(await untilInteractive(browser, small.html, 10_000));
  const atTenTimes = await untilInteractive(browser, large.html, 100_000);
  await browser.close();
  row({
    work: `report.html, 10,000 findings (${whole(statSync(small.html).size / 2 ** 20)} MiB): open, search, show the match`,
    figure: `${median(times).toFixed(2)} s, the median of 5`,
    baseline: `${atTenTimes.toFixed(2)} s for 100,000 findings`,
    reach: "within 2 s",
    holds: median(times) <= 2,
  });
} else {
  console.log("report.html is skipped: there is no chromium on PATH.");
}
