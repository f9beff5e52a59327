import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verifyReplay } from "../../src/audit/replay/replay.js";
import { verifyChain, verifySeed } from "../../src/audit/verify-chain.js";
import { fold, openingState } from "../../src/gate/steps/fold.js";
import { repin } from "../../src/pipeline/repin.js";
import { writeReport } from "../../src/report/report.js";
import { seedContents, seedPayload } from "../../src/report/seed.js";
import { forge } from "../audit/support.js";
import { aFinding, newEngagement } from "../support/engagement.js";
import { scratch } from "../support/scratch.js";
import { addRule, reportOn, workedEngagement } from "./handoff.js";

const idsOf = (findings) => findings.map(({ id }) => id);

test("a seed is a signed statement about the manifest, which the journal extends", async () => {
  const worked = await workedEngagement();
  const { seed, statement, checkpoint } = await reportOn(worked);
  const { tree, specifierHash } = await worked.gate.current();
  expect(await verifySeed(seed, { key: worked.key })).toEqual(statement);
  expect(statement).toMatchObject({
    _type: "https://in-toto.io/Statement/v1",
    subject: [{ digest: { sha256: tree } }],
    predicateType: "urn:findgate:engagement-seed:v1",
    predicate: {
      engagement: "acme",
      specifier_hash: specifierHash,
      checkpoint,
      attack_chains: [],
      knowledge_triples: [],
    },
  });
  expect(checkpoint).toBe(readFileSync(join(worked.journal, "checkpoint"), "utf8"));
  await worked.as("pattern_scout").storeFinding(aFinding());
  expect(await verifyChain(worked.journal, { key: worked.key, seed })).toMatchObject({ ok: true });
});

test("every finding is in exactly one of findings and withheld, as list shows it, by one commit", async () => {
  const worked = await workedEngagement();
  const { findings, withheld, limits } = (await reportOn(worked)).predicate;
  const listed = (await worked.engagement.list()).findings;
  expect(findings).toMatchObject([listed[0], listed[2], listed[3]]);
  expect(findings[0].evidence).toMatchObject([{ type: "code", path: "src/app.js" }]);
  expect(withheld).toMatchObject([
    {
      ...listed[1],
      reasons: ["withhold-closed-by-review"],
      grounds: [{ kind: "review", principal: "operator", via: "claimed" }],
    },
  ]);
  expect(limits).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ code: "not-reviewed", findings: ["F-1"] }),
      expect.objectContaining({ code: "identity-claimed", findings: ["F-2"] }),
    ]),
  );
  const handoff = worked.entries().slice(-5);
  expect(handoff.map(({ action, resource, commit }) => [action, resource, commit])).toEqual([
    ["issue_seed", "engagement", handoff[0].seq],
    ...idsOf(listed).map((id) => ["emit_to_seed", id, handoff[0].seq]),
  ]);
});

test("a seed is a function of the journal alone", async () => {
  const worked = await workedEngagement();
  await worked.as("chain_builder").recordAttackChain({ title: "Both", findings: ["F-1", "F-4"] });
  await worked
    .as("reflector")
    .writeKnowledgeTriple({ subject: "a", predicate: "b", object: "c", confidence: 0.5, findings: ["F-1"] });
  rmSync(worked.source, { recursive: true });
  const { statement, predicate, checkpoint, markdown } = await reportOn(worked);
  expect(predicate).toMatchObject({ attack_chains: [{ title: "Both" }], knowledge_triples: [{ subject: "a" }] });
  expect(markdown).toContain("No code is shown from 1 file");

  const entries = worked.entries();
  const state = openingState(entries[0]);
  for (const entry of entries) fold(state, entry);
  const emissions = entries.filter(({ action }) => action === "emit_to_seed");
  expect(seedPayload(seedContents(state, emissions), checkpoint)).toBe(JSON.stringify(statement));
  expect(() => seedContents(state, emissions.slice(1))).toThrow(/neither allows nor forbids .* F-1/);
});

test("the seed and the reports name what could not be pinned", async () => {
  const engagement = await newEngagement();
  symlinkSync(scratch({ "lib.js": "" }), join(engagement.source, "linked"));
  await repin(engagement.gate.casebook, engagement.as("operator"));
  const { predicate, markdown, seed } = await reportOn(engagement);
  const paths = [{ path: "linked", reason: "outside-tree" }];
  expect(predicate.limits).toContainEqual({ code: "paths-not-pinned", count: 1, paths });
  expect(markdown).toContain("leaves out 1 path that could not be pinned, such as linked.");
  expect(await verifyReplay(engagement.journal, { seed })).toMatchObject({ ok: true });

  await forge(engagement, (entries) => delete entries[1].observed.repinning.pin.omitted);
  expect((await verifyReplay(engagement.journal)).error).toMatchObject({ code: "observation-differs", seq: 1 });
});

test("a review that has expired withholds nothing", async () => {
  let now = new Date("2100-01-01T00:00:00Z");
  const engagement = await newEngagement(undefined, { now: () => now });
  await engagement.as("pattern_scout").storeFinding(aFinding());
  await engagement
    .as("operator")
    .reviewFinding({ finding: "F-1", outcome: "accepted_risk", reason: "Soon.", expires: "2100-02-01T00:00:00Z" });
  expect(await reportOn(engagement)).toMatchObject({ findings: 0, withheld: 1 });
  now = new Date("2100-02-01T00:00:00Z");
  expect(await reportOn(engagement)).toMatchObject({
    findings: 1,
    withheld: 0,
    markdown: expect.stringContaining("Expired"),
  });
});

test("a finding that a policy alone withholds is listed as that, with the invariant that this breaks", async () => {
  const rule = 'forbid (principal, action == Action::"emit_to_seed", resource) when { resource.severity == "low" };';
  const worked = await workedEngagement();
  addRule(worked, rule, "nothing-withheld-without-cause");
  const { predicate, markdown } = await reportOn(worked);
  expect(markdown).toContain(
    "The policies in force since entry 9 break the invariant nothing-withheld-without-cause: Nothing",
  );
  expect(predicate.withheld[0]).toMatchObject({ id: "F-1", reasons: ["extra"], grounds: [] });
  expect(predicate.limits).toContainEqual(
    expect.objectContaining({ code: "withheld-without-proof", findings: ["F-1"] }),
  );
  expect(markdown).toContain("| Policy alone: extra | 1 |");
});

test("a policy error aborts the report, leaves the last one alone, and is journaled", async () => {
  const overflow = 'resource.severity == "low" && 9223372036854775807 + 1 > 0';
  const worked = await workedEngagement();
  addRule(
    worked,
    `forbid (principal, action == Action::"emit_to_seed", resource) when { ${overflow} };`,
    "nothing-withheld-without-cause",
  );
  const out = scratch({ "report.md": "the last report" });
  await expect(writeReport(worked.gate, { out })).rejects.toMatchObject({
    code: "denied",
    message: expect.stringContaining("policy-error"),
  });
  expect(readdirSync(out)).toEqual(["report.md"]);
  expect(readFileSync(join(out, "report.md"), "utf8")).toBe("the last report");
  expect(worked.entries().at(-4)).toMatchObject({ action: "emit_to_seed", reasons: ["policy-error"] });
});

test("the command writes four files and says what they leave open", async () => {
  const { run } = await workedEngagement();
  const out = join(scratch(), "new/folder");
  const { status, stdout } = run(["report", "--out", out]);
  expect([status, readdirSync(out)]).toEqual([
    0,
    ["engagement-seed.json", "findings.sarif", "report.html", "report.md"],
  ]);
  expect(stdout).toMatch(/Handed over 3 findings, and withheld 1\..*has judged 1 finding/s);
  expect(run(["report", "--out", out, "--json"]).json).toMatchObject({ engagement: "acme", findings: 3, withheld: 1 });
});

test("a default denial exits 3 and leaves no folder behind", async () => {
  const { run, entries } = await workedEngagement();
  const root = scratch();
  const { status, stderr } = run(["report", "--out", join(root, "new/folder"), "--as", "pattern_scout"]);
  expect([status, existsSync(root), readdirSync(root)]).toEqual([3, true, []]);
  expect(stderr).toContain("No report was written");
  expect(entries().at(-1)).toMatchObject({ action: "issue_seed", reasons: ["default-deny"] });
});

test("a folder that cannot take the files is refused before the gate is asked", async () => {
  const { gate, entries } = await newEngagement();
  const root = scratch();
  writeFileSync(join(root, "file"), "");
  mkdirSync(join(root, "report.html"));
  await expect(writeReport(gate, { out: join(root, "file") })).rejects.toThrow(
    /Cannot write .*file: a file stands where/,
  );
  await expect(writeReport(gate, { out: root })).rejects.toThrow(/report\.html: it is a folder/);
  expect([entries().length, readdirSync(root)]).toEqual([1, ["file", "report.html"]]);
});
