import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { APP, aFinding, newEngagement } from "../../support/engagement.js";
import { scratch } from "../../support/scratch.js";

const citing = (changes) => aFinding({ citations: [{ ...aFinding().citations[0], ...changes }] });

test("a cited finding is stored, and its citation is recorded as a file hash and byte range", async () => {
  const { as, entries, engagement } = await newEngagement();
  const answer = await as("pattern_scout").storeFinding(aFinding());

  expect(answer).toMatchObject({ decision: "allow", seq: 1, resource: "F-1", reasons: ["hunters-store-findings"] });
  const [{ bytes, sha256 }] = entries()[1].observed.citations;
  expect(APP["src/app.js"].slice(...bytes)).toBe(aFinding().citations[0].quote);
  expect(sha256).toMatch(/^[0-9a-f]{64}$/);
  expect((await engagement.list()).findings).toEqual([
    {
      id: "F-1",
      title: "Command injection in /ping",
      severity: "high",
      cwes: ["CWE-78"],
      location: { path: "src/app.js", start_line: 5 },
      advocate: null,
      poc: null,
      verdict: "insufficient_evidence",
      withheld: false,
    },
  ]);
});

test("white space in a quote does not matter", async () => {
  const { as } = await newEngagement();
  const answer = await as("pattern_scout").storeFinding(citing({ quote: 'exec( "ping -c 1 "\n\t+ req.query.host )' }));
  expect(answer.decision).toBe("allow");
});

test("an uncited finding is denied by the citation policy, which says what would satisfy it", async () => {
  const { as, entries } = await newEngagement();
  const answer = await as("pattern_scout").storeFinding(aFinding({ citations: undefined }));

  expect(answer.reasons).toContain("finding-needs-citation");
  expect(answer.message).toMatch(/citation\.cedar.*Add to `citations`/);
  expect(entries()[1]).toMatchObject({ decision: "deny", action: "store_finding", resource: "engagement" });
});

test.each([
  ["an invented file", citing({ path: "src/nope.js" }), /not a file of the pinned tree/],
  ["an invented line", citing({ start_line: 99 }), /the file has 7 lines/],
  ["another line", citing({ start_line: 4 }), /does not stand at src\/app\.js:4/],
  ["a range that runs backwards", citing({ end_line: 4 }), /ends before it starts/],
  ["an invented quote", citing({ quote: "eval(req.body)" }), /does not stand/],
  ["a blank quote", citing({ quote: " \n" }), /blank/],
  ["a path out of the tree", citing({ path: "../tree/src/app.js" }), /leaves the tree/],
  ["an absolute path", citing({ path: "/src/app.js" }), /leaves the tree/],
  ["an invented hypothesis", aFinding({ citations: [{ type: "hypothesis", id: "H-1" }] }), /no hypothesis "H-1"/],
  ["an invented chain", aFinding({ citations: [{ type: "taint_chain", id: "constructor" }] }), /no taint chain/],
  [
    "one bad citation beside a good one",
    aFinding({ citations: [...aFinding().citations, { type: "hypothesis", id: "H-9" }] }),
    /Citation 2/,
  ],
])("%s is denied", async (_name, finding, message) => {
  const { as, engagement } = await newEngagement();
  const answer = await as("pattern_scout").storeFinding(finding);

  expect(answer.reasons).toContain("citations-must-resolve");
  expect(answer.message).toMatch(message);
  expect((await engagement.list()).total).toBe(0);
});

test("an invented location is denied although the citation is real", async () => {
  const { as } = await newEngagement();
  const answer = await as("pattern_scout").storeFinding(aFinding({ location: { path: "src/app.js", start_line: 70 } }));
  expect(answer.reasons).toEqual(["location-must-resolve"]);
});

test("a file that changed since it was pinned cannot be cited, even if it was cited before", async () => {
  const { as, source } = await newEngagement();
  expect((await as("pattern_scout").storeFinding(aFinding())).decision).toBe("allow");

  writeFileSync(join(source, "src/app.js"), `${APP["src/app.js"]}// edited\n`);
  const answer = await as("pattern_scout").storeFinding(aFinding());
  expect(answer.decision).toBe("deny");
  expect(answer.message).toMatch(/changed since it was pinned/);
});

test("a symbolic link out of the tree is not followed, even to the same bytes", async () => {
  const { as, source } = await newEngagement();
  rmSync(join(source, "src"), { recursive: true });
  symlinkSync(join(scratch(APP), "src"), join(source, "src"));

  expect((await as("pattern_scout").storeFinding(aFinding())).message).toMatch(/leaves the tree/);
});

test("a tracked hypothesis can be cited", async () => {
  const { as, engagement } = await newEngagement();
  const { resource: id } = await as("pattern_scout").trackHypothesis({ statement: "Hosts are never validated." });
  const answer = await as("pattern_scout").storeFinding(aFinding({ citations: [{ type: "hypothesis", id }] }));

  expect(answer.decision).toBe("allow");
  expect((await engagement.show("F-1")).evidence).toEqual([{ type: "hypothesis", id: "H-1" }]);
});

test("a finding must be made under the pinned threat model", async () => {
  const { as, entries } = await newEngagement();
  const store = (specifier_hash) => as("pattern_scout").storeFinding(aFinding({ specifier_hash }));

  expect((await store("0".repeat(64))).reasons).toEqual(["finding-needs-pinned-specifier"]);
  expect((await store(entries()[0].observed.specifier_hash)).decision).toBe("allow");
});
