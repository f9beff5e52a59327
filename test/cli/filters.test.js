import { expect, test } from "vitest";
import { aFinding, newEngagement } from "../support/engagement.js";

test("a filter that can match nothing is an error, not an empty answer", async () => {
  const { as, run } = await newEngagement();
  await as("pattern_scout").storeFinding(aFinding());
  expect(run(["list", "--cwe", "078", "--json"]).json.total).toBe(1);
  expect(run(["list", "--cwe", "injection"])).toMatchObject({ status: 2, stderr: expect.stringContaining("CWE-89") });
  expect(run(["log", "--finding", "F-2"])).toMatchObject({ status: 2, stderr: expect.stringContaining("no finding") });
});
