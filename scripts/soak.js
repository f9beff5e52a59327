// node scripts/soak.js [KILLS] [--bare]: kills concurrent `findgate submit` processes at random moments, then shows
// that every acknowledged request is in the journal, and that no checkpoint on the way was forked. Build first.
// With --bare the writers have no gate, which spends the time on commits instead of on starting up.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { BIN, findingAt, scratch, writeTree } from "../bench/support.js";
import { verifyReplay } from "../dist/audit/replay/replay.js";
import { initEngagement, openEngagement, verifyChain } from "../dist/index.js";

const WRITERS = 4;
const { values, positionals } = parseArgs({ options: { bare: { type: "boolean" } }, allowPositionals: true });
const kills = Number(positionals[0] ?? 1_000);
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
  const args = values.bare
    ? [join(import.meta.dirname, "soak-writer.js"), workspace]
    : [BIN, "submit", "--as", "pattern_scout", "--workspace", workspace];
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
    const { seq } = JSON.parse(line);
    assert(!acknowledged.has(seq), `Entry ${seq} was acknowledged twice: the journal forked.`);
    acknowledged.set(seq, waiting.shift());
  });
  const nextAnswer = () => Promise.race([once(answers, "line"), closed]);
  send();
  await nextAnswer();

  return async () => {
    answers.on("line", send);
    for (let count = randomInt(1, 5); count > 0; count--) send();
    // Counting answers first puts the kill among commits, however slow the machine is.
    for (let count = randomInt(4); count > 0; count--) await nextAnswer();
    await sleep(randomInt(8));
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
// A bare writer's entries are no decisions, so there is nothing to replay.
const verify = values.bare ? verifyChain : verifyReplay;
const { error, entries } = await verify(folder, { key, since, sources: [source] });
assert.ifError(error);
console.log(
  `${kills} kills, ${acknowledged.size} acknowledged, ${lost.length} lost; ${entries} entries ${values.bare ? "verify" : "replay"}`,
);
assert.deepEqual(lost, []);
