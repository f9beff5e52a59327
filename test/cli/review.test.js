import { expect, test } from "vitest";
import { jsonLines, newEngagement } from "../support/engagement.js";
import { aLog, aResult, dismiss, importLogs } from "../support/scans.js";

const FILES = { "src/a.py": "eval(a)\neval(b)\n", "tests/b.py": "assert a\nassert b\n" };
const RESULTS = [
  aResult({ uri: "src/a.py", line: 1, ruleId: "eval", level: "note" }),
  aResult({ uri: "src/a.py", line: 2, ruleId: "eval" }),
  aResult({ uri: "tests/b.py", line: 1, ruleId: "assert" }),
  aResult({ uri: "tests/b.py", line: 2, ruleId: "assert" }),
];

async function triaged(options) {
  const acme = await newEngagement(FILES, options);
  await importLogs(acme, aLog(RESULTS));
  for (const [finding, recommendation] of [
    ["F-1", "Dismiss: a constant"],
    ["F-2", "Do not dismiss"],
  ]) {
    const witnesses = [{ type: "closed_set", path: "src/a.py", start_line: 1, quote: "eval(a)" }];
    await acme
      .as("devils_advocate")
      .advocateFinding({ finding, verdict: "uncertain", reason: "Unclear", recommendation, witnesses });
  }
  return acme;
}

const withheld = async ({ engagement }) => (await engagement.list({ withheld: true })).findings.map(({ id }) => id);

test("takes many findings by rule, path or recommendation, each as an entry of its own", async () => {
  const acme = await triaged();
  const review = (...args) => acme.run(["review", "--reason", "Looked at it", "--outcome", ...args]);
  const before = acme.entries().length;
  expect(review("dismissed", "--path", "tests", "--dry-run", "--json").json.total).toBe(2);
  expect(jsonLines(review("dismissed", "--rule", "assert", "--json").stdout)).toMatchObject([
    { resource: "F-3" },
    { resource: "F-4" },
  ]);
  expect(acme.entries()).toHaveLength(before + 2);

  review("dismissed", "--recommendation", "dismiss");
  review("reopened", "--path", "tests/*.py");
  expect(await withheld(acme)).toEqual(["F-1"]);
  await dismiss(acme, "F-3", { outcome: "confirmed" });
  expect(review("out_of_scope", "--path", "tests").stderr).toContain("verified; name them to close them: F-3");
  expect(await withheld(acme)).toEqual(["F-1", "F-4"]);
});

test("leaves it to the gate to deny a review, and refuses a call that names nothing", async () => {
  const acme = await triaged();
  expect(acme.run(["review", "F-1", "--outcome", "dismissed"]).status).toBe(3);
  expect(acme.run(["review", "F-1", "--outcome", "dismissed", "--reason", "No", "--as", "verifier"]).status).toBe(3);
  expect(acme.run(["review", "--outcome", "dismissed", "--reason", "All"]).status).toBe(2);
  expect(acme.run(["review", "--outcome", "dismissed", "--reason", "All", "--path", ""]).status).toBe(2);
  expect(await withheld(acme)).toEqual([]);
});

test("walks through what waits, most severe first, and keeps what was answered before the input ended", async () => {
  const acme = await triaged();
  const { stdout } = acme.run(["review"], {
    input: "what?\na\n\nInternal only\nsoon\na\nInternal only\n2999-01-01\nd\n",
  });
  expect(stdout).toMatch(
    /1 of 2.*F-2.*> 2 \| eval\(b\).*Do not dismiss.*located closed_set.*Expected a date.*2 of 2.*F-1/s,
  );
  expect(stdout).toContain("1 review recorded; 1 left.");
  expect((await acme.engagement.show("F-2")).reviews).toMatchObject([
    { outcome: "accepted_risk", expires: "2999-01-01" },
  ]);
  expect(acme.run(["status"]).stdout).toMatch(/Open +3 \(2 high, 1 low\); nobody has looked at 2.*1 uncertain: F-1/s);
});

test("status and diff show what came, went and reopened", async () => {
  let time = Date.now() + 60_000;
  const acme = await triaged({ now: () => new Date(time) });
  const { seq } = await dismiss(acme, "F-3", { expires: new Date(time + 1_000).toISOString() });
  time += 2_000;
  await importLogs(acme, aLog([...RESULTS.slice(0, 3), aResult({ uri: "src/a.py", line: 1, ruleId: "new" })]));
  await dismiss(acme, "F-1");

  const ids = (diff) => ["new", "reopened", "absent", "closed"].map((kind) => diff[kind].map(({ id }) => id).join());
  expect(ids(await acme.engagement.diff(seq))).toEqual(["F-5", "F-3", "F-4", "F-1"]);
  expect(ids(await acme.engagement.diff(0, seq))).toEqual(["F-1,F-2,F-3,F-4", "", "", "F-3"]);
  expect((await acme.engagement.diff(new Date(time - 1).toISOString())).from).toBe(seq);
  expect((await acme.engagement.status()).waiting.by_reason).toMatchObject({ reopened: 1, uncertain: 1, absent: 1 });
  expect(acme.run(["diff", String(seq)]).stdout).toMatch(/Reopened \(1\)\n {2}F-3.*\n.*dismissed expired on/);
  await expect(acme.engagement.diff("yesterday")).rejects.toThrow("is no point of this journal");
  await expect(acme.engagement.diff(seq, 1)).rejects.toThrow("Swap them");
});
