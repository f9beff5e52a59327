import { appendFileSync } from "node:fs";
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

test("one that does not verify cannot", async () => {
  const { workspace, paths } = await fileJournal();
  appendFileSync(paths.entries, "x");
  await expect(checkPredecessor("acme", { workspace })).rejects.toMatchObject({ code: "predecessor-invalid" });
});
