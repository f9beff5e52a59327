// The journal at size: verifying it, replaying it, and committing to it one request at a time.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { initEngagement, openEngagement } from "../../dist/index.js";
import { BIN, findingAt, measureNode, median, row, scratch, seconds, whole, writeTree } from "../support.js";

// Node reads extra certificates at start-up, which would flatter a figure that has `node -e 0` as its baseline.
delete process.env.NODE_EXTRA_CA_CERTS;

const FILES = 5_000;
const IN_FLIGHT = 2_048;
const LARGEST = Number(process.env.FINDGATE_BENCH_ENTRIES ?? 1_000_000);

const [workspace, source] = [scratch(), writeTree(scratch(), FILES)];
const folder = join(workspace, "journal", "bench");
const file = join(folder, "audit.jsonl");
await initEngagement({ workspace, name: "bench", source });
const engagement = await openEngagement({ workspace });
const scout = engagement.as("pattern_scout");
const advocate = engagement.as("devils_advocate");
const verify = [BIN, "verify", "--workspace", workspace, "--key", join(workspace, "keys", "bench.pub")];
let entries = 1;

async function storeFinding() {
  const answer = await scout.storeFinding(findingAt(entries++, FILES));
  if (answer.decision !== "allow") throw new Error(answer.message);
}

/** A denial is as long a line as a stored finding, and spares this process a million findings in memory. */
const beDenied = () => advocate.storeFinding(findingAt(entries++, FILES));

function growTo(size, ask = storeFinding) {
  const caller = async () => {
    while (entries < size) await ask();
  };
  return Promise.all(Array.from({ length: IN_FLIGHT }, caller));
}

/** The median seconds of each. They take turns, so that all meet the same machine. */
async function race(rounds, contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, work] of contenders.entries()) times[index].push(await seconds(work));
  }
  return times.map(median);
}

function runProgram(program, ...args) {
  const { status, error, stderr } = spawnSync(program, args);
  if (status !== 0) throw error ?? new Error(String(stderr));
}

async function startUp() {
  const node =
    (...args) =>
    () =>
      runProgram(process.execPath, ...args);
  const [bare, help, verifying] = await race(21, [node("-e", "0"), node(BIN, "--help"), node(...verify)]);
  for (const [work, time] of [
    ["--help", help],
    [`verify on a journal of ${entries} entries`, verifying],
  ]) {
    row({
      work: `${work}, from start to exit`,
      figure: `${whole(time * 1000)} ms`,
      baseline: `${whole(bare * 1000)} ms, node -e 0`,
      result: `${(time / bare).toFixed(1)} times as long`,
      reach: "at most 4 times",
      holds: time <= 4 * bare,
    });
  }
}

/** The writes, syncs and rename of a commit, and nothing else. */
function bareCommitter() {
  const place = scratch();
  const line = Buffer.alloc(Math.round(fs.statSync(file).size / entries), "x");
  const checkpoint = fs.readFileSync(join(folder, "checkpoint"));
  const [log, directory] = [fs.openSync(join(place, "log"), "a"), fs.openSync(place, "r")];
  return () => {
    fs.writeSync(log, line);
    fs.fdatasyncSync(log);
    const staging = fs.openSync(join(place, "staging"), "w");
    fs.writeSync(staging, checkpoint);
    fs.fdatasyncSync(staging);
    fs.closeSync(staging);
    fs.renameSync(join(place, "staging"), join(place, "checkpoint"));
    fs.fsyncSync(directory);
  };
}

/** Returns the gate's share of the bare rate. */
async function oneAtATime(earlierShare) {
  const size = entries;
  const fifty = (work) => async () => {
    for (let count = 0; count < 50; count++) await work();
  };
  const [bare, gated] = await race(21, [fifty(bareCommitter()), fifty(storeFinding)]);
  const share = bare / gated;
  row({
    work: `one gated, durable request at a time, at ${whole(size)} entries`,
    figure: `${whole(50 / gated)} a second`,
    baseline: `${whole(50 / bare)} a second, the same writes, syncs and rename in a bare loop`,
    result: `${share.toFixed(2)} times its rate`,
    reach: `at least 0.6 times${earlierShare ? `, and no less than the ${earlierShare.toFixed(2)} above` : ""}`,
    holds: share >= Math.max(0.6, earlierShare ?? 0),
  });
  return share;
}

async function replay() {
  const parseLines = `
    const lines = require("node:readline").createInterface(require("node:fs").createReadStream(process.argv[1]));
    lines.on("line", JSON.parse);`;
  const replaying =
    (...more) =>
    () =>
      runProgram(process.execPath, ...verify, "--replay", ...more);
  const parsing = () => runProgram(process.execPath, "-e", parseLines, file);
  const [parsed, replayed, withSource] = await race(3, [parsing, replaying(), replaying("--source", source)]);
  row({
    work: `verify --replay, ${whole(entries - 1)} findings in ${whole(FILES)} files`,
    figure: `${replayed.toFixed(2)} s; ${withSource.toFixed(2)} s with --source`,
    baseline: `${parsed.toFixed(2)} s, reading the lines with JSON.parse`,
    result: `${(replayed / parsed).toFixed(1)} times as long`,
    reach: "at most 10 times",
    holds: replayed <= 10 * parsed,
  });
}

async function chain() {
  let peak = 0;
  const verifying = () => {
    peak = Math.max(peak, measureNode(verify).mebibytes);
  };
  const [verified, summed, limit] = await race(3, [
    verifying,
    () => runProgram("sha256sum", file),
    () => runProgram("openssl", "dgst", "-sha256", file),
  ]);
  row({
    work: `verify, ${whole(entries)} entries in ${whole(fs.statSync(file).size / 2 ** 20)} MiB`,
    figure: `${verified.toFixed(2)} s, ${whole(peak)} MiB`,
    baseline: `${summed.toFixed(2)} s, sha256sum; ${limit.toFixed(2)} s, openssl dgst -sha256`,
    result: `${(summed / verified).toFixed(2)} times the speed of sha256sum`,
    reach: "at least 1.0 times, under 150 MiB",
    holds: verified <= summed && peak < 150,
  });
}

await growTo(20);
await startUp();
await growTo(1_000);
const share = await oneAtATime();
await growTo(Math.min(100_001, LARGEST));
await replay();
await growTo(LARGEST, beDenied);
await chain();
await oneAtATime(share);
await engagement.close();
