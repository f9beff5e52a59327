import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openEngagement, verifyChain } from "../../src/index.js";
import { APP, aFinding, newEngagement } from "../support/engagement.js";
import { aLog, aResult, dismiss, importLogs } from "../support/scans.js";
import { writeFiles } from "../support/scratch.js";

/** Two copies of one engagement that has two findings. */
async function twoCopies() {
  const ours = await newEngagement();
  for (const title of ["First", "Second"]) await ours.as("pattern_scout").storeFinding(aFinding({ title }));
  const workspace = join(ours.workspace, "../copy");
  cpSync(ours.workspace, workspace, { recursive: true });
  const engagement = await openEngagement({ workspace });
  onTestFinished(() => engagement.close());
  return { ours, theirs: { workspace, engagement, as: (principal) => engagement.as(principal) } };
}

const titles = async ({ engagement }) =>
  (await engagement.list()).findings.map(({ title, withheld }) => title + (withheld ? " (withheld)" : ""));

test("asks the other copy's requests again, under the ids that things get here, and only once", async () => {
  const { ours, theirs } = await twoCopies();
  await ours.as("pattern_scout").storeFinding(aFinding({ title: "Ours" }));
  await ours.as("pattern_scout").trackHypothesis({ statement: "Our idea" });
  await dismiss(ours, "F-2", { outcome: "confirmed" });

  await theirs.as("pattern_scout").trackHypothesis({ statement: "Their idea" });
  const citations = [{ type: "hypothesis", id: "H-1" }, ...aFinding().citations];
  await theirs.as("pattern_scout").storeFinding(aFinding({ title: "Theirs", cwes: ["CWE-798"], citations }));
  await importLogs(theirs, aLog([aResult({ text: "Scanned" }), aResult({ text: "Also scanned" })]));
  for (const id of ["F-1", "F-2", "F-3", "F-5"]) await dismiss(theirs, id);
  await theirs.as("operator").setPrincipal({ name: "kim", kind: "person", roles: ["reviewer"] });

  const { stdout, status } = ours.run(["resubmit", theirs.workspace]);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /two copies have diverged after entry 2.*F-2 was reviewed in both.*set_principal.*9 allowed.*2 skipped/s,
  );
  const expected = ["First (withheld)", "Second", "Ours", "Theirs (withheld)", "Scanned", "Also scanned (withheld)"];
  expect(await titles(ours)).toEqual(expected);
  expect((await ours.engagement.show("F-4")).evidence[0]).toEqual({ type: "hypothesis", id: "H-2" });
  expect((await ours.engagement.show("F-5")).origin).toBe("scanner");

  const { length } = ours.entries();
  expect(ours.run(["resubmit", join(theirs.workspace, "journal/acme")]).stdout).toContain(
    "0 allowed, 9 resubmitted before",
  );
  expect(await verifyChain(ours.journal, { key: ours.key })).toMatchObject({ ok: true, entries: length });
});

test("does not pass on a dismissal of code that has changed here", async () => {
  const { ours, theirs } = await twoCopies();
  await dismiss(theirs, "F-1");
  writeFiles(ours.source, { "src/app.js": APP["src/app.js"].replace("query.host", "body.host") });
  await ours.as("operator").pinThreatModel();
  expect(ours.run(["resubmit", theirs.workspace]).stdout).toContain("The code at F-1 may differ");
  expect(await titles(ours)).toEqual(["First", "Second"]);
});

test("says so when the copies have not diverged, and takes no journal that another key signed", async () => {
  const { ours, theirs } = await twoCopies();
  expect(ours.run(["resubmit", theirs.workspace])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("not diverged"),
  });
  await dismiss(theirs, "F-1");
  expect(ours.run(["resubmit", theirs.workspace])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("simply ahead"),
  });
  expect(ours.run(["resubmit", (await newEngagement()).journal]).status).toBe(1);
  expect(ours.entries()).toHaveLength(3);
});
