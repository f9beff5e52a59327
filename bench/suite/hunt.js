// A hunt without models on a real project: FINDGATE_BENCH_TREE=DIR npm run bench -- hunt
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hunt } from "../../dist/index.js";
import { languageOf } from "../../dist/pipeline/hunt/languages.js";
import { pinTree } from "../../dist/source/manifest.js";
import { row, scratch, seconds, whole } from "../support.js";

const MAX_SECONDS = 60;
const MAX_MEBIBYTES = 1536;

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

async function measure(source) {
  const workspace = scratch();
  let scanning = 0;
  let summary;
  const cpuAfter = [];
  const onEvent = (event) => {
    if (event.type === "scanner_ended") scanning += event.milliseconds / 1000;
    if (event.type === "stage_ended" && event.outcome !== "skipped") cpuAfter.push([event.stage, cpuSeconds()]);
  };
  const elapsed = await seconds(async () => {
    summary = await hunt({ source, workspace, models: { env: {} }, onEvent });
  });
  const mebibytes = process.resourceUsage().maxRSS / 1024;
  const cpu = cpuSeconds();
  const failed = summary.stages.find(({ outcome }) => outcome === "failed");
  if (failed) throw new Error(`The stage ${failed.stage} failed: ${failed.summary}`);

  const { manifest } = await pinTree(source, { workspace });
  const files = manifest.files.filter(({ path }) => languageOf(path));
  const lines = files.reduce((sum, { path }) => sum + readFileSync(join(source, path), "latin1").split("\n").length, 0);
  const own = elapsed - scanning;
  row({
    work: `hunt without models, ${whole(lines)} lines in ${whole(files.length)} source files`,
    figure: `${own.toFixed(1)} s (${cpu.toFixed(1)} s of CPU), ${whole(mebibytes)} MiB, scanners aside`,
    baseline: `the scanners alone: ${scanning.toFixed(1)} s`,
    result: `${whole(summary.report.findings)} findings handed over, ${whole(summary.report.withheld)} withheld`,
    reach: `within ${MAX_SECONDS} s and ${MAX_MEBIBYTES} MiB at 100,000 lines`,
    holds: own <= MAX_SECONDS && mebibytes <= MAX_MEBIBYTES,
  });
  const shares = cpuAfter.map(
    ([stage, total], index) => `${stage} ${(total - (cpuAfter[index - 1]?.[1] ?? 0)).toFixed(1)}`,
  );
  console.log(`  CPU, s    ${shares.join(", ")}`);
}

const source = process.argv[2] ?? process.env.FINDGATE_BENCH_TREE;
if (source) await measure(source);
else console.log("hunt: skipped. Set FINDGATE_BENCH_TREE to a project of about 100,000 lines.");
