import { appendFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { checkPredecessor } from "../../src/audit/predecessor.js";
import { fileJournal } from "../journal/support.js";

test("an engagement whose key was lost can be a predecessor, with a warning that it is open", async () => {
  const { workspace, key, checkpoints } = await fileJournal([["a"]]);
  const warnings = [];
  const predecessor = await checkPredecessor("acme", { workspace, onWarning: (text) => warnings.push(text) });
  expect(predecessor).toEqual({ engagement: "acme", key, checkpoint: checkpoints[1] });
  expect(warnings).toEqual([expect.stringContaining("not closed")]);
});

test("what a crash left after the checkpoint is left out, since nobody may have the key to recover it", async () => {
  const { workspace, paths, checkpoints } = await fileJournal([["a"]]);
  appendFileSync(paths.entries, '{"seq":2,"prev":"ab');
  const warnings = [];
  const predecessor = await checkPredecessor("acme", { workspace, onWarning: (text) => warnings.push(text) });
  expect(predecessor.checkpoint).toBe(checkpoints[1]);
  expect(warnings[0]).toContain("19 bytes that nobody signed");
});

test("one that does not verify cannot be a predecessor", async () => {
  const { workspace, paths } = await fileJournal();
  truncateSync(paths.entries, 10);
  await expect(checkPredecessor("acme", { workspace })).rejects.toMatchObject({ code: "predecessor-invalid" });
});
