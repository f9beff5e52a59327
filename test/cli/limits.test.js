// Past a limit, the refusal is clear and needs little memory.
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newEngagement } from "../support/engagement.js";
import { scratch } from "../support/scratch.js";

const CAPPED = { env: { NODE_OPTIONS: "--max-old-space-size=128" } };

/** Eight gibibytes that take no room on disk. */
function hugeFile(path) {
  writeFileSync(path, "{");
  truncateSync(path, 8 * 2 ** 30);
  return path;
}

test.each([
  ["a request", (huge) => ["submit", "--as", "pattern_scout", huge]],
  ["a scan", (huge) => ["import", huge]],
  ["a threat model", (huge) => ["init", "other", "--threat-model", huge]],
  ["a reproducer", (huge) => ["poc", "F-1", "--script", huge]],
  ["a seed", (huge) => ["verify", "--seed", huge]],
])("%s past its limit is refused, and nothing is written", async (_name, argsFor) => {
  const { run, entries } = await newEngagement();
  const { status, stderr } = run(argsFor(hugeFile(join(scratch(), "huge.js"))), CAPPED);

  expect(stderr).toMatch(/huge\.js is larger than the limit of \d+ MiB/);
  expect([status, entries().length]).toEqual([2, 1]);
});

test("policies past their limit are refused", async () => {
  const { run, workspace } = await newEngagement();
  hugeFile(join(workspace, "policies/huge.cedar"));
  expect(run(["policy", "apply"], CAPPED)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/larger than the limit/),
  });
});

test("a scan nested past its limit is refused", async () => {
  const { run } = await newEngagement();
  const nested = `${"[".repeat(5_000_000)}${"]".repeat(5_000_000)}`;
  const folder = scratch({ "deep.sarif": `{"version":"2.1.0","runs":[{"properties":${nested}}]}` });
  expect(run(["import", join(folder, "deep.sarif")], CAPPED)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/nest/),
  });
});

test("a request nested far too deeply is a journaled denial", async () => {
  const { run } = await newEngagement();
  const input = `{"action":"store_finding","title":${"[".repeat(5_000_000)}${"]".repeat(5_000_000)}}\n`;
  const { status, json } = run(["submit", "--as", "pattern_scout"], { ...CAPPED, input });
  expect([status, json.reasons]).toEqual([3, ["invalid-request"]]);
});
