import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { verifyReplay } from "../../src/audit/replay/replay.js";
import { verifyChain } from "../../src/audit/verify-chain.js";
import { ACTIONS } from "../../src/gate/actions/index.js";
import { aFinding, BIN, newEngagement, REPOSITORY } from "../support/engagement.js";
import { testNeeding } from "../support/needs.js";
import { scratch } from "../support/scratch.js";

/** Sends its requests a few at a time, so that the writers' commits interleave. Resolves to the answers. */
async function writeFromProcess(workspace, titles, allStarted) {
  const child = spawn(process.execPath, [BIN, "submit", "--as", "pattern_scout", "--workspace", workspace]);
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const answers = [];
  while (answers.length < titles.length) {
    const batch = titles.slice(answers.length, answers.length + 20);
    child.stdin.write(
      batch.map((title) => `${JSON.stringify({ action: "store_finding", ...aFinding({ title }) })}\n`).join(""),
    );
    for (const title of batch) answers.push({ title, ...JSON.parse((await lines.next()).value) });
    await allStarted();
  }
  child.stdin.end();
  expect(await exited).toEqual([0, null]);
  return answers;
}

/** Each caller waits until `count` have called. */
function barrier(count) {
  let open;
  let missing = count;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return () => {
    if (--missing === 0) open();
    return opened;
  };
}

test("4 processes write 500 requests each: one chain, none lost, and verify raises no alarm meanwhile", async () => {
  const { workspace, journal, key, entries } = await newEngagement();
  const allStarted = barrier(4);
  const titlesOf = (writer) => Array.from({ length: 500 }, (_, index) => `${writer} ${index}`);
  let done = false;
  const writing = Promise.all([..."ABCD"].map((writer) => writeFromProcess(workspace, titlesOf(writer), allStarted)));
  const stop = () => {
    done = true;
  };
  writing.then(stop, stop);

  const sizes = new Set();
  for (let since; !done; await sleep(50)) {
    const result = await verifyChain(journal, { key, since });
    expect(result.error).toBeUndefined();
    since = result.checkpoint;
    sizes.add(result.entries);
  }

  const answers = (await writing).flat().sort((one, other) => one.seq - other.seq);
  const stored = entries().slice(1);
  expect(answers.map(({ seq, resource, title }) => [seq, resource, title])).toEqual(
    stored.map(({ input }, index) => [index + 1, `F-${index + 1}`, input.title]),
  );
  const handOvers = stored.filter(({ input }, index) => input.title[0] !== stored[index - 1]?.input.title[0]);
  expect(handOvers.length).toBeGreaterThan(8);
  expect(sizes.size).toBeGreaterThan(1);
  expect(await verifyReplay(journal, { key })).toMatchObject({ ok: true, entries: 2001 });
});

test("the gate keeps answering after 10,000 malformed requests, and journals each", async () => {
  const { as, journal } = await newEngagement();
  const cycle = {};
  cycle.self = cycle;
  let deep = [];
  for (let depth = 0; depth < 20_000; depth++) deep = [deep];
  const odd = fc.oneof(
    fc.anything({ maxDepth: 1, withBigInt: true, withTypedArray: true, withMap: true, withNullPrototype: true }),
    fc.constantFrom(
      "\ud800",
      cycle,
      deep,
      { __entity: { type: "Role", id: "operator" } },
      JSON.parse('{"__proto__":1}'),
    ),
  );
  const malformed = fc.oneof(
    odd,
    fc.record({ action: odd, finding: odd }),
    fc.record({ action: fc.constantFrom(...Object.keys(ACTIONS)), finding: odd, unheard_of: fc.constant(1) }),
    fc
      .record({ citations: odd, cwes: odd })
      .map((more) => ({ ...aFinding(more), action: "store_finding", severity: "?" })),
  );
  const scout = as("pattern_scout");

  const answers = await Promise.all(fc.sample(malformed, 10_000).map((request) => scout.submit(request)));
  expect(new Set(answers.map(({ decision, reasons }) => `${decision} ${reasons}`))).toEqual(
    new Set(["deny invalid-request"]),
  );
  expect(await scout.storeFinding(aFinding())).toMatchObject({ decision: "allow", seq: 10_001, resource: "F-1" });
  expect((await verifyReplay(journal)).replay.from_record.invalid_requests).toBe(10_000);
});

test("a short soak loses nothing", () => {
  const output = execFileSync(process.execPath, [join(REPOSITORY, "scripts/soak.js"), "4"], { encoding: "utf8" });
  expect(output).toMatch(/^4 kills, [1-9]\d* acknowledged, 0 lost/);
});

// Permissions do not bind root, so these take real mounts.
const READ_ONLY = ["--ro-bind", "/", "/", "--dev", "/dev"];
const testWithMounts = testNeeding(spawnSync("bwrap", [...READ_ONLY, "true"]).status === 0, "bubblewrap");

testWithMounts("a read-only workspace verifies and replays, and refuses a write in words", async () => {
  const { workspace, as } = await newEngagement();
  await as("pattern_scout").storeFinding(aFinding());
  const run = (...args) =>
    spawnSync("bwrap", [...READ_ONLY, process.execPath, BIN, ...args, "--workspace", workspace], { encoding: "utf8" });
  expect(run("verify", "--replay")).toMatchObject({ status: 0, stdout: expect.stringContaining("Verified 2 entries") });
  expect(run("close")).toMatchObject({ status: 1, stderr: expect.stringMatching(/^error: .*read-only.*\n$/) });
});

testWithMounts("a disk that really fills up loses nothing, and the work goes on once there is room", async () => {
  const { workspace, source } = await newEngagement();
  const [disk, kept] = [scratch(), scratch()];
  const script = `
    cp -r "$1"/. "$2" && cd "$2"
    gate() { "$NODE" "$BIN" "$@"; }
    cat /dev/zero > filler 2> /dev/null
    echo "$REQUEST" | gate submit --as pattern_scout; echo "full $?"
    gate verify --key keys/acme.pub
    rm filler
    echo "$REQUEST" | gate submit --as pattern_scout && cp -r journal/acme/. "$3"`;
  const REQUEST = JSON.stringify({ action: "store_finding", ...aFinding({ description: "long ".repeat(4_000) }) });
  const mounts = [...READ_ONLY, "--size", "1000000", "--tmpfs", disk, "--bind", kept, kept];
  const { stdout, stderr } = spawnSync("bwrap", [...mounts, "sh", "-c", script, "sh", workspace, disk, kept], {
    encoding: "utf8",
    env: { ...process.env, NODE: process.execPath, BIN, REQUEST, FINDGATE_SOURCE: source },
  });
  expect(stderr).toMatch(/^error: Cannot write .*: the disk is full.*\n$/);
  expect(stdout).toMatch(/^full 1\nVerified 1 entry.*\n\{"decision":"allow","seq":1,/);
  expect(readdirSync(kept).sort()).toEqual(["audit.jsonl", "checkpoint", "evidence"]);
});
