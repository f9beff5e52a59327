import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DEFAULTS, forbid, policyFiles, withFile, withoutRule } from "../gate/policy/support.js";
import { aFinding, newEngagement } from "../support/engagement.js";
import { findgateHere } from "../support/in-process.js";
import { scratch, writeFiles } from "../support/scratch.js";

const FLOOR = forbid("floor", "emit_to_seed", "resource.severity_rank < 2");

/** Runs `findgate policy …` in a folder that has policies and no engagement. */
function reviewing(bundle, files = {}) {
  const cwd = scratch({ ...policyFiles(bundle), ...files });
  return { cwd, policy: (...args) => findgateHere(["policy", ...args, "--workspace", cwd]) };
}

describe("policy check", () => {
  test("needs no engagement, and says how each invariant was shown", async () => {
    const { status, stdout } = await reviewing(DEFAULTS).policy("check");
    expect(status).toBe(0);
    expect(stdout.match(/^holds .*\n +By (partial evaluation|enumerating the facts), in \d+ cases/gm)).toHaveLength(5);
  });

  test("names file, line and column of every mistake", async () => {
    const bundle = withFile(
      "permit (",
      "a b.cedar",
      withFile(`\n${forbid("typo", "store_finding", "context.citation == 0")}`),
    );
    const { status, stdout, stderr } = await reviewing(bundle).policy("check");
    expect([status, stderr]).toEqual([1, ""]);
    expect(stdout).toMatch(/policies.a b\.cedar:1:9: .*\n.*policies.zz-own\.cedar:8:8: .*did you mean `citations`/);
  });

  test.each([
    ['resource.severity == "Critical"', 'resource.severity is never "Critical"; use one of info, low'],
    ['["refuted", "reproducd"].contains(resource.poc)', 'resource.poc is never "reproducd"'],
    ['principal in Role::"devil_advocate"', 'nobody has the role "devil_advocate"'],
  ])("warns that %s is never true", async (condition, warning) => {
    const { stdout } = await reviewing(withFile(forbid("typo", "emit_to_seed", condition))).policy("check");
    expect(stdout).toContain(`warning: ${warning}`);
    expect(stdout).not.toContain("nothing is wrong");
  });

  test("gives a broken invariant's whole request as JSON", async () => {
    const { status, json } = await reviewing(withoutRule("rebuttal-needs-proof")).policy("check", "--json");
    expect([status, json.ok, json.problems]).toEqual([1, false, []]);
    expect(json.invariants[2].counterexample).toMatchObject({
      request: { action: "advocate_finding" },
      reasons: ["advocate-argues"],
    });
  });

  test("fails on layout, which --write mends", async () => {
    const { policy, cwd } = reviewing(
      withFile('// Ours.\n\n@id("a")\nforbid(principal,action==Action::"import_scan",resource);'),
    );
    expect((await policy("check", "--json")).json).toMatchObject({ ok: false, problems: [{ line: 4, column: 7 }] });
    expect((await policy("check", "--write")).status).toBe(0);
    expect(readFileSync(join(cwd, "policies/zz-own.cedar"), "utf8")).toMatch(/^\/\/ Ours\.\n\n@id\("a"\)\nforbid \(\n/);
  });
});

describe("policy test", () => {
  const CASE = "cases:\n  - name: scouts store\n    as: pattern_scout\n    action: store_finding\n";

  test("refuses a value that a fact never has, and warns of a role that no rule names", async () => {
    const run = (written) => {
      const cases = `cases: [{ name: a, action: emit_to_seed, expect: deny, ${written} }]`;
      return reviewing(DEFAULTS, { "policies/tests.yaml": cases }).policy("test");
    };
    expect((await run("as: reporter, resource: { severity: Low }")).stderr).toContain('is never "Low"');
    expect((await run("as: { kind: agent, roles: [reportr] }")).stderr).toContain('no rule names the role "reportr"');
  });

  test("runs findgate's own cases when there are no others, and shows what an edit changed", async () => {
    const { status, stdout } = await reviewing(
      withoutRule("review-needs-reason", withFile(forbid("new", "read_scan", "true"))),
    ).policy("test");
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /tests\.yaml:\d+:5: a dismissal with no reason\n {2}expected deny\n {2}but got {2}allow \(reviewer-reviews\)/,
    );
    expect(stdout).toMatch(/1 failed.*\nNo case is decided by: new\./);
  });

  test("reads YAML and JSON however they were saved, and holds a case to its reasons", async () => {
    const json = { name: "ada", as: { kind: "person", roles: ["reviewer"] }, action: "review_finding", expect: "deny" };
    const { policy, cwd } = reviewing(DEFAULTS, {
      "mes règles.yaml": Buffer.from(`\ufeff${CASE}    expect: deny\n`.replaceAll("\n", "\r\n"), "utf16le"),
      "b.json": JSON.stringify({ cases: [json, { ...json, reasons: ["default-deny"] }] }),
    });
    const { status, json: result } = await policy("test", join(cwd, "mes règles.yaml"), join(cwd, "b.json"), "--json");
    expect([status, result.cases.map(({ ok }) => ok)]).toEqual([1, [true, true, false]]);
  });
});

test("policy explain tabulates the rules themselves and the facts on offer", async () => {
  const sly =
    '@id("sly") @rule("Nothing when { it matters }.")\npermit (principal is Person in Role::"x", action == Action::"issue_seed", resource)\n// when { false }\nunless { context.call.via == "a  // b" };';
  const { policy } = reviewing(withFile(sly));
  const { stdout } = await policy("explain");
  expect(stdout).toMatch(
    /^store_finding +permit +hunters-store-findings +role static_hunter, taint_tracer, pattern_scout$/m,
  );
  expect(stdout).toMatch(/permit +sly +any person with role x unless \{ context.call.via == "a {2}\/\/ b" \}$/m);
  expect(stdout).toMatch(/^store_finding +Candidate +citations: Long, /m);
  expect(stdout).toMatch(/^Finding +.*rebuttal_stands: Bool/m);
  expect((await policy("explain", "--action", "store")).stderr).toMatch(/no action store\. It has: .*store_finding/);
});

test("a reviewer edits, compares, applies and asks why", async () => {
  const { as, workspace, entries } = await newEngagement();
  const run = (args) => findgateHere([...args, "--workspace", workspace]);
  const policy = (...args) => run(["policy", ...args]);
  await as("pattern_scout").storeFinding(aFinding({ severity: "low" }));
  await as("pattern_scout").storeFinding(aFinding({ title: "Another", cwes: ["CWE-20"] }));
  await as("operator").reviewFinding({ finding: "F-2", outcome: "duplicate", reason: "Same as F-1." });
  await as("operator").reviewFinding({ finding: "F-1", outcome: "regraded", severity: "info" });
  await as("reporter").emitToSeed({ finding: "F-1" });
  await as("reporter").submit({ action: "nonsense" });
  expect((await policy("check", "--pinned")).status).toBe(0);

  rmSync(join(workspace, "policies/review.cedar"));
  writeFiles(workspace, { "policies/handoff.cedar": FLOOR });
  const stale = await policy("check", "--pinned", "--json");
  expect([stale.status, stale.json.pinned]).toEqual([
    1,
    { in_force: false, differing_files: ["handoff.cedar", "review.cedar"] },
  ]);
  const diff = await policy("diff", "--json");
  expect(diff.json).toMatchObject({
    compared: 6,
    flips: [
      { seq: 4, recorded: { decision: "deny", reasons: ["review-needs-reason"] }, edited: { decision: "allow" } },
      { seq: 5, recorded: { decision: "allow" }, edited: { decision: "deny", reasons: ["floor"] } },
    ],
    entering: [{ id: "F-2", reasons: ["withhold-closed-by-review"] }],
    leaving: [{ id: "F-1", severity: "low", reasons: ["floor"] }],
  });
  expect([diff.stderr, entries().length]).toEqual(["", 7]);

  const flags = diff.json.broken_invariants.flatMap((id) => ["--break-invariant", id]);
  const refused = await policy("apply");
  expect([refused.status, refused.stdout]).toEqual([3, expect.stringContaining(flags.join(" "))]);
  expect((await policy("apply", ...flags)).status).toBe(0);
  expect((await run(["list", "--json"])).json.findings.map(({ withheld }) => withheld)).toEqual([true, false]);
  expect((await run(["verify", "--replay"])).status).toBe(0);

  const { stdout } = await policy("explain", "4");
  expect(stdout).toMatch(/^Entry 4, .*review_finding on F-1 by operator \(claimed\) was denied/);
  expect(stdout).toMatch(/Decided by\n {2}forbid review-needs-reason \(review\.cedar:\d+\)/);
  expect(stdout).toMatch(/context\.has_reason +false\n[\s\S]*\(replaced since\)/);
  expect(await policy("explain", "99")).toMatchObject({ status: 2, stderr: expect.stringContaining("no entry 99") });
});

test("policy apply leaves the journal alone when the files do not load", async () => {
  const { run, workspace, entries } = await newEngagement();
  writeFiles(workspace, { "policies/new.cedar": "forbid" });
  expect(run(["policy", "apply"])).toMatchObject({ status: 2, stderr: expect.stringContaining("new.cedar:1:7") });
  expect(entries()).toHaveLength(1);
});
