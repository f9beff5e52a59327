import { expect, test } from "vitest";
import { repin } from "../../src/pipeline/repin.js";
import { readHistory } from "../../src/report/history.js";
import { APP } from "../support/engagement.js";
import { writeFiles } from "../support/scratch.js";
import { reportOn, workedEngagement } from "./handoff.js";

test("a timeline has what a repin did to the finding, and one event for repeated reports", async () => {
  const worked = await workedEngagement();
  const { gate, source, as } = worked;
  await reportOn(worked);
  await reportOn(worked);
  writeFiles(source, { "src/app.js": APP["src/app.js"].replace("-c 1", "-c 2") });
  await repin(gate.casebook, as("operator"));

  const { timelines, denials } = await readHistory(gate.casebook, gate.casebook.journal.size);
  expect(timelines.get("F-2")).toMatchObject([
    { what: "store_finding", outcome: "allowed" },
    { what: "review_finding: dismissed", who: "operator (name claimed)" },
    { what: "emit_to_seed", outcome: "withheld", times: 2 },
    { what: "pin_threat_model", why: expect.stringContaining("code") },
  ]);
  expect(denials).toMatchObject([{ principal: "devils_advocate", count: 1 }]);
  const { withheld, predicate } = await reportOn(worked);
  expect([withheld, predicate.findings[1].waiting]).toEqual([0, "reopened"]);
});
