import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { aFinding, BIN, jsonLines, newEngagement } from "../support/engagement.js";

const storing = (changes) => JSON.stringify({ action: "store_finding", ...aFinding(changes) });

function start(workspace, ...args) {
  const child = spawn(process.execPath, [BIN, ...args, "--workspace", workspace]);
  onTestFinished(() => child.kill());
  return child;
}

test("every request gets one line, in order, and a denial gives exit status 3", async () => {
  const { run } = await newEngagement();
  const input = [storing(), "not JSON", storing({ citations: [] }), storing()].join("\n");
  const { status, stdout } = run(["submit", "--as", "pattern_scout"], { input });

  expect(status).toBe(3);
  expect(jsonLines(stdout).map(({ decision, seq, resource }) => [decision, seq, resource])).toEqual([
    ["allow", 1, "F-1"],
    ["deny", 2, "engagement"],
    ["deny", 3, "engagement"],
    ["allow", 4, "F-2"],
  ]);
});

test("on an open pipe, each answer comes as soon as its entry is durable", async () => {
  const { workspace, entries } = await newEngagement();
  const child = start(workspace, "submit", "--as", "pattern_scout");
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();

  for (const seq of [1, 2]) {
    child.stdin.write(`${storing()}\n`);
    expect(JSON.parse((await answers.next()).value).seq).toBe(seq);
    expect(entries()).toHaveLength(seq + 1);
  }
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
});

test("a closed pipe is no error, and loses no request", async () => {
  const { workspace, entries } = await newEngagement();
  const child = start(workspace, "submit", "--as", "pattern_scout");
  child.stdout.destroy();
  child.stdin.end(`${storing()}\n`.repeat(3_000));

  const [[status], errors] = await Promise.all([once(child, "exit"), child.stderr.toArray()]);
  expect([status, errors]).toEqual([0, []]);
  expect(entries()).toHaveLength(3_001);
});

test.each([
  ["no input", [], /no request in standard input/],
  ["a missing file", ["nope.jsonl"], /Cannot read nope\.jsonl: there is no such file/],
  ["a folder", ["."], /it is a folder/],
])("%s is a wrong call, and writes nothing", async (_name, args, message) => {
  const { run, entries } = await newEngagement();
  const { status, stderr } = run(["submit", "--as", "pattern_scout", ...args], { input: "\n" });

  expect([status, entries().length]).toEqual([2, 1]);
  expect(stderr).toMatch(message);
});

test("text from a finding stays text on the terminal", async () => {
  const { as, run } = await newEngagement();
  const title = "a\u001b[2J\u009b31m\u202e\nF-2 fake";
  await as("pattern_scout").storeFinding(aFinding({ title, description: title }));
  await as(title).submit({ action: title });

  for (const args of [["list"], ["show", "F-1"], ["log"], ["list", "--json"], ["show", title]]) {
    const { stdout, stderr } = run(args);
    expect(stdout + stderr).toContain("\\u001b");
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e|^F-2/mu);
  }
  expect(run(["list", "--json"]).json.findings[0].title).toBe(title);
});
