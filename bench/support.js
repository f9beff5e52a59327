// What the benchmarks share. They run against dist/, as users do.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../dist/cli/bin.js", import.meta.url));

/** Prints a figure beside its baseline, and whether it is within reach. */
export function row({ work, figure, baseline, result, reach, holds }) {
  console.log(`${work}\n  measured  ${figure}`);
  if (baseline) console.log(`  baseline  ${baseline}`);
  if (result) console.log(`  result    ${result}`);
  if (reach) console.log(`  reach     ${reach}: ${holds ? "holds" : "MISSED"}`);
}

export const whole = (number) => Math.round(number).toLocaleString("en");

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** A folder that is removed when the benchmark ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "findgate-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs Node with `args` to its end: wall time, peak resident memory and output. Any failure ends the benchmark. */
export function measureNode(args, options = {}) {
  const report = join(tmpdir(), `findgate-bench-rss-${process.pid}`);
  const hook = fileURLToPath(new URL("peak-memory.cjs", import.meta.url));
  const env = { ...process.env, ...options.env, FINDGATE_BENCH_RSS: report };
  const start = performance.now();
  const run = spawnSync(process.execPath, ["--require", hook, ...args], {
    encoding: "utf8",
    maxBuffer: 1 << 30,
    ...options,
    env,
  });
  const elapsed = (performance.now() - start) / 1000;
  if (run.status !== 0)
    throw new Error(`node ${args.join(" ")} ended with ${run.status ?? run.signal}:\n${run.stderr}`);
  const mebibytes = Number(readFileSync(report, "utf8")) / 1024;
  rmSync(report);
  return { seconds: elapsed, mebibytes, stdout: run.stdout };
}

export const LINES_PER_FILE = 20;

const pathOf = (file) => `src/module${file % 100}/handler${file}.js`;
const codeAt = (line) => `db.query("SELECT * FROM t${line} WHERE id = " + req.query.id);`;

/** Writes a tree in which every line is something to find. */
export function writeTree(root, files) {
  const text = Array.from({ length: LINES_PER_FILE }, (_, index) => `${codeAt(index + 1)}\n`).join("");
  for (let file = 0; file < files; file += 1) {
    mkdirSync(join(root, pathOf(file), ".."), { recursive: true });
    writeFileSync(join(root, pathOf(file)), text);
  }
  return root;
}

/** The input of `store_finding` for the `index`th line of such a tree. */
export function findingAt(index, files) {
  const line = (index % LINES_PER_FILE) + 1;
  const location = { path: pathOf(Math.floor(index / LINES_PER_FILE) % files), start_line: line };
  return {
    title: `SQL injection through id, case ${index}`,
    severity: "high",
    cwes: ["CWE-89"],
    location,
    citations: [{ type: "code", ...location, quote: codeAt(line) }],
  };
}
