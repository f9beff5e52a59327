// node scripts/soak.js [KILLS]: kills concurrent `findgate submit` processes at random moments, then shows that every
// request that was acknowledged is in the journal, and that no checkpoint on the way was forked. Build first.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { BIN, findingAt, scratch, writeTree } from "../bench/support.js";
import { verifyReplay } from "../dist/audit/replay/replay.js";
import { initEngagement, openEngagement, verifyChain } from "../dist/index.js";

const WRITERS = 4;
const LONGEST_LIFE_MS = 60;
const kills = Number(process.argv[2] ?? 1_000);
assert(Number.isInteger(kills) && kills > 0, "Give the number of kills.");

const workspace = scratch();
const source = writeTree(scratch(), 1);
const folder = join(workspace, "journal", "soak");
const { key } = await initEngagement({ workspace, name: "soak", source });

/** The title that was acknowledged under each seq. */
const acknowledged = new Map();
let sent = 0;

/** Resolves once the writer has had its first answer, to the function that floods and kills it. */
async function startWriter() {
  const args = [BIN, "submit", "--as", "pattern_scout", "--workspace", workspace];
  const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  const answers = createInterface(child.stdout);
  const waiting = [];
  const send = () => {
    const request = { action: "store_finding", ...findingAt(sent++, 1) };
    waiting.push(request.title);
    child.stdin.write(`${JSON.stringify(request)}\n`);
  };
  // Requests that are on their way when the writer dies have nowhere to go.
  child.stdin.on("error", () => {});
  answers.on("line", (line) => {
    const { decision, seq } = JSON.parse(line);
    assert.equal(decision, "allow", line);
    assert(!acknowledged.has(seq), `Entry ${seq} was acknowledged twice: the journal forked.`);
    acknowledged.set(seq, waiting.shift());
  });
  send();
  await Promise.race([once(answers, "line"), closed]);

  return async () => {
    answers.on("line", send);
    for (let count = Math.ceil(Math.random() * 4); count > 0; count--) send();
    await sleep(Math.random() * LONGEST_LIFE_MS);
    child.kill("SIGKILL");
    assert.equal((await closed)[1], "SIGKILL", "A writer ended by itself.");
  };
}

let since = readFileSync(join(folder, "checkpoint"));
for (let killed = 0; killed < kills; killed += WRITERS) {
  const writers = await Promise.all(Array.from({ length: Math.min(WRITERS, kills - killed) }, startWriter));
  await Promise.all(writers.map((floodAndKill) => floodAndKill()));
  const { error } = await verifyChain(folder, { key, since });
  assert(!error || error.code === "unsigned-tail", error?.message);
  since = readFileSync(join(folder, "checkpoint"));
  if (process.stderr.isTTY) process.stderr.write(`\r${killed + writers.length} of ${kills} kills `);
}

const engagement = await openEngagement({ workspace });
await engagement.as("operator").closeEngagement({});
const titles = [];
for await (const { input } of engagement.log()) titles.push(input.title);
await engagement.close();

const lost = [...acknowledged].filter(([seq, title]) => titles[seq] !== title);
const { error, entries, replay } = await verifyReplay(folder, { key, since, sources: [source] });
assert.ifError(error);
console.log(
  `${kills} kills, ${acknowledged.size} acknowledged, ${lost.length} lost; ${entries} entries replay, ${replay.from_record.recoveries} of them recoveries`,
);
assert.deepEqual(lost, []);
