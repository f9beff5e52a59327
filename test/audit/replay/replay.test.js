import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { verifyReplay } from "../../../src/audit/replay/replay.js";
import { verifyChain } from "../../../src/audit/verify-chain.js";
import { findSigner } from "../../../src/journal/keys.js";
import { writeReport } from "../../../src/report/report.js";
import { aFinding, findgate, newEngagement, readEntries } from "../../support/engagement.js";
import { aLog, importLogs } from "../../support/scans.js";
import { scratch } from "../../support/scratch.js";
import { copiesOf, forge, plant, signSeed } from "../support.js";

const [STORED, UNCITED, LIE, MALFORMED, STRANGER, REVIEW, HYPOTHESIS] = [1, 3, 4, 5, 6, 7, 8];

/** An engagement with each kind of entry: the constants above are their places. */
const busyEngagement = copiesOf(async () => {
  const made = await newEngagement();
  const { as } = made;
  await as("pattern_scout").storeFinding(aFinding());
  await as("pattern_scout").storeFinding(aFinding({ title: "Another", idempotency_key: "k" }));
  await as("pattern_scout").storeFinding(aFinding({ citations: [] }));
  await as("devils_advocate").advocateFinding({ finding: "F-1", verdict: "rebutted", reason: "Trust me." });
  await as("pattern_scout").submit({ action: "store_finding", title: 7 });
  await as("nobody").storeFinding(aFinding());
  await as("operator").reviewFinding({ finding: "F-2", outcome: "duplicate", reason: "Same as F-1." });
  await as("pattern_scout").trackHypothesis({ statement: "The host is never checked." });
  expect(
    made
      .entries()
      .map(({ decision }) => decision[0])
      .join(""),
  ).toBe("aaaddddaa");
  return made;
});

const failureOf = async (...args) => (await verifyReplay(...args)).error;

test("an honest journal replays from its folder and key alone, and says what it believed", async () => {
  const { journal, key, open } = await busyEngagement();
  appendFileSync(join(journal, "audit.jsonl"), '{"seq":');
  await (await open()).actor({ principal: "operator", via: "claimed" }).closeEngagement({});
  const copy = join(scratch(), "copy");
  cpSync(journal, copy, { recursive: true });
  expect(await verifyReplay(copy, { key })).toMatchObject({
    ok: true,
    entries: 11,
    replay: {
      checked: { decisions: 9, evidence: 3, threat_models: 1, quotes: 0 },
      from_record: {
        invalid_requests: 1,
        recoveries: 1,
        observations: { store_finding: 2, track_hypothesis: 1 },
        trees: [expect.any(String)],
      },
      withdrawn: [],
    },
  });
});

test("every kind of request that the gate refuses unheard replays", async () => {
  const { journal, as } = await newEngagement();
  const scout = as("pattern_scout");
  await scout.storeFinding(aFinding({ idempotency_key: "k" }));
  const answers = await Promise.all([
    scout.storeFinding(aFinding({ idempotency_key: "k", title: "Another" })),
    as("operator").reviewFinding({ finding: "F-9", outcome: "dismissed", reason: "No such finding." }),
    as("devils_advocate").advocateFinding({ finding: "F-9", verdict: "rebutted", reason: "No such finding." }),
    as("reflector").submit({ findings: Array(200).fill("F-1"), action: "write_knowledge_triple" }),
    scout.submit("not an object"),
  ]);
  expect(answers.map(({ reasons }) => reasons)).toEqual(Array(5).fill(["invalid-request"]));
  expect(await failureOf(journal)).toBeUndefined();
});

describe("a key holder who signs a fresh chain is caught", () => {
  const set = (seq, changes) => (entries) => Object.assign(entries[seq], changes);
  const allow = { decision: "allow", reasons: ["hunters-store"] };

  test.each([
    ["allowing a denial", set(UNCITED, allow), "decision-differs", UNCITED],
    ["denying what was allowed", set(STORED, { decision: "deny" }), "decision-differs", STORED],
    ["allowing a rebuttal", set(LIE, allow), "decision-differs", LIE],
    ["allowing a stranger", set(STRANGER, allow), "decision-differs", STRANGER],
    ["allowing a malformed request", set(MALFORMED, { decision: "allow" }), "decision-differs", MALFORMED],
    [
      "calling a decided request malformed",
      set(STORED, { decision: "deny", reasons: ["invalid-request"] }),
      "decision-differs",
      STORED,
    ],
    [
      "the same with its facts gone, and an excuse",
      set(REVIEW, { decision: "deny", reasons: ["invalid-request"], facts: null, problem: "Bad input." }),
      "facts-differ",
      REVIEW,
    ],
    ["giving other reasons", set(UNCITED, { reasons: ["default-deny"] }), "reasons-differ", UNCITED],
    ["storing one finding over another", set(2, { resource: "F-1" }), "resource-differs", 2],
    ["changing who asked", set(REVIEW, { principal: "devils_advocate" }), "facts-differ", REVIEW],
    [
      "bending the facts to fit",
      (entries) => {
        Object.assign(entries[LIE], allow).facts.context.proven_witnesses = 1;
      },
      "facts-differ",
      LIE,
    ],
    [
      "cutting out a finding that is used later",
      (entries) => {
        entries.splice(2, 1);
        for (const [seq, entry] of entries.entries()) entry.commit = seq;
      },
      "facts-differ",
      REVIEW - 1,
    ],
    ["naming other policies", set(STORED, { policies: "0".repeat(64) }), "policies-differ", STORED],
    ["inventing an action", set(HYPOTHESIS, { action: "erase" }), "decision-differs", HYPOTHESIS],
    [
      "opening twice",
      (entries) => entries.push({ ...entries[0], commit: 9, time: entries[8].time }),
      "decision-differs",
      9,
    ],
    ["passing a request off as a recovery", set(REVIEW, { action: "recover" }), "entry-malformed", REVIEW],
    [
      "allowing an input that the gate refuses",
      (entries) => delete entries[HYPOTHESIS].input.statement,
      "entry-malformed",
      HYPOTHESIS,
    ],
    [
      "allowing a weakness that there is not",
      (entries) => {
        Object.assign(entries[STORED].input, { cwes: ["none"], description: "[REDACTED]" });
        entries[STORED].facts.resource.attrs.cwes = ["none"];
      },
      "entry-malformed",
      STORED,
    ],
    ["going back to older rules", set(STORED, { rules: 0 }), "entry-malformed", STORED],
    ["dropping an observation", set(STORED, { observed: null }), "facts-differ", STORED],
    [
      "using another threat model's observation",
      (entries) => Object.assign(entries[STORED].observed, { specifier_hash: "" }),
      "observation-differs",
      STORED,
    ],
    [
      "misreporting the pinned tree",
      (entries) => Object.assign(entries[0].observed, { files: 9 }),
      "observation-differs",
      0,
    ],
    [
      "renaming the engagement",
      (entries) => Object.assign(entries[0].input, { engagement: "other" }),
      "entry-malformed",
      0,
    ],
    ["backdating", set(REVIEW, { time: "2001-01-01T00:00:00.000Z" }), "entry-malformed", REVIEW],
    ["giving no real date", set(HYPOTHESIS, { time: "2999-13-01T00:00:00.000Z" }), "entry-malformed", HYPOTHESIS],
    ["muddling commits", set(REVIEW, { commit: 1 }), "entry-malformed", REVIEW],
    ["claiming rules from the future", set(STORED, { rules: 99 }), "newer-journal", STORED],
  ])("%s", async (_, change, code, seq) => {
    const made = await busyEngagement();
    await forge(made, change);
    expect((await verifyChain(made.journal)).ok).toBe(true);
    expect(await failureOf(made.journal)).toMatchObject({ code, seq });
  });

  test.each([
    ['"decision":"deny"', '"decision":"allow","decision":"deny"'],
    ['"severity":"high"', '"sev\\u0065rity":"info","severity":"high"'],
  ])("writing %s twice", async (once, twice) => {
    const made = await busyEngagement();
    await forge(
      made,
      () => {},
      (line, seq) => (seq === UNCITED ? line.replace(once, twice) : line),
    );
    expect(await failureOf(made.journal)).toMatchObject({ seq: UNCITED, message: expect.stringContaining("twice") });
  });

  test("pinning a threat model that another key signed", async () => {
    const [made, other] = [await busyEngagement(), await newEngagement()];
    const foreign = readFileSync(join(other.journal, "evidence", other.entries()[0].observed.specifier_hash));
    await forge(made, ([opening]) => Object.assign(opening.observed, { specifier_hash: plant(made.journal, foreign) }));
    expect(await failureOf(made.journal)).toMatchObject({ code: "evidence-unusable", seq: 0 });
  });

  test("but not for spelling the same JSON differently", async () => {
    const made = await busyEngagement();
    await forge(
      made,
      () => {},
      (line) => line.replace('"input":', ' "\\u0069nput" : '),
    );
    expect((await verifyReplay(made.journal)).ok).toBe(true);
  });
});

test("an input that is recorded in another shape is held to that one", async () => {
  const made = await newEngagement();
  await importLogs(made, aLog([]));
  await forge(made, (entries) =>
    Object.assign(entries[1].input, { incomplete: { status: "complete", reason: "No." } }),
  );
  expect(await failureOf(made.journal)).toMatchObject({
    seq: 1,
    message: expect.stringContaining("incomplete.status"),
  });
});

test("an input that redaction made longer than a caller may send still replays", async () => {
  const { as, journal, entries } = await newEngagement();
  const title = `password="x7Kq2" ${"a".repeat(1_983)}`;
  await as("pattern_scout").storeFinding(aFinding({ title }));
  expect(entries()[1].input.title.length).toBeGreaterThan(2_000);
  expect((await verifyReplay(journal)).ok).toBe(true);
});

test("an edit without the key is reported as that, not as what replay trips over", async () => {
  const { journal } = await busyEngagement();
  const path = join(journal, "audit.jsonl");
  writeFileSync(path, readFileSync(path, "utf8").replace('"decision":"deny"', '"decision":"allow"'));
  expect(await failureOf(journal)).toMatchObject({ code: "entry-altered", seq: UNCITED });
});

describe("evidence", () => {
  const copy = copiesOf(async () => {
    const made = await newEngagement();
    appendFileSync(join(made.journal, "audit.jsonl"), "a secret");
    await made.as("pattern_scout").storeFinding(aFinding());
    return made;
  });

  async function withTailEvidence() {
    const made = await copy();
    const [opening, recovery] = readEntries(made.journal);
    const hashes = { bundle: opening.policies, model: opening.observed.specifier_hash, tail: recovery.evidence[0] };
    return { ...made, hashes, pathOf: (name) => join(made.journal, "evidence", hashes[name]) };
  }

  test.each([
    ["bundle", 0],
    ["model", 0],
    ["tail", 1],
  ])("that is changed or gone fails: the %s", async (name, seq) => {
    const { journal, pathOf } = await withTailEvidence();
    appendFileSync(pathOf(name), " ");
    expect(await failureOf(journal)).toMatchObject({ code: "evidence-altered", seq });
    rmSync(pathOf(name));
    expect(await failureOf(journal)).toMatchObject({ code: "evidence-missing", seq });
  });

  test("that was withdrawn is reported as withdrawn", async () => {
    const { journal, hashes, workspace } = await withTailEvidence();
    expect(findgate(["withdraw", hashes.tail, "--workspace", workspace, "--reason", "It holds a secret."]).status).toBe(
      0,
    );
    const { replay } = await verifyReplay(journal);
    expect(replay).toMatchObject({ checked: { evidence: 2 }, withdrawn: [{ evidence: hashes.tail, seq: 3 }] });
  });
});

describe("a seed", () => {
  const copy = copiesOf(async () => {
    const made = await busyEngagement();
    const gate = await made.open();
    await writeReport(gate, { out: made.workspace });
    await gate.actor({ principal: "pattern_scout", via: "claimed" }).storeFinding(aFinding({ title: "Afterwards" }));
    return made;
  });

  async function handedOff() {
    const made = await copy();
    const seed = readFileSync(join(made.workspace, "engagement-seed.json"), "utf8");
    const statement = JSON.parse(Buffer.from(JSON.parse(seed).payload, "base64"));
    return { ...made, seed, statement, signer: await findSigner(made.workspace, "acme") };
  }

  test("replays, also after the journal has grown", async () => {
    const { journal, seed } = await handedOff();
    expect(await verifyReplay(journal, { seed })).toMatchObject({ ok: true, entries: 13 });
  });

  test.each([
    [({ findings }) => findings.pop(), "F-1 is missing from its findings"],
    [({ withheld }) => withheld.pop(), "F-2 is missing from its withheld"],
    [({ findings, withheld }) => withheld.push(findings.pop()), "F-1 is missing from its findings"],
    [({ findings }) => findings.push({ ...findings[0], id: "F-9" }), "F-9 was added"],
    [({ findings }) => findings.push(findings[0]), "findings[1]"],
    [({ findings }) => Object.assign(findings[0], { severity: "low" }), 'F-1.severity is "low"'],
    [(predicate) => Object.assign(predicate, { limits: [] }), "limits[0] is nothing"],
    [({ limits }) => limits[0].findings.pop(), "limits[0].findings[0] is nothing"],
    [({ limits }) => Object.assign(limits[0], { message: "All is well." }), "limits[0].message"],
    [(predicate) => Object.assign(predicate, { rules: 0 }), "predicate.rules"],
    [(predicate) => Object.assign(predicate, { approved: true }), "predicate.approved"],
    [(predicate, now) => Object.assign(predicate, { checkpoint: now }), "no handoff"],
  ])("that its signer edited does not: case %#", async (edit, problem) => {
    const { journal, statement, signer } = await handedOff();
    edit(statement.predicate, readFileSync(join(journal, "checkpoint"), "utf8"));
    const seed = signSeed(signer, statement);
    expect((await verifyChain(journal, { seed })).ok).toBe(true);
    expect(await failureOf(journal, { seed })).toEqual({
      code: "seed-differs",
      message: expect.stringContaining(problem),
    });
  });

  test("does not if its commit skipped a finding", async () => {
    const { journal, open, statement, signer } = await handedOff();
    const gate = await open();
    const { checkpoint } = await gate.exclusively({ principal: "reporter", via: "claimed" }, ({ submit }) =>
      submit([{ action: "issue_seed" }, ...["F-1", "F-2"].map((finding) => ({ action: "emit_to_seed", finding }))]),
    );
    const seed = signSeed(signer, { ...statement, predicate: { ...statement.predicate, checkpoint } });
    expect(await failureOf(journal, { seed })).toEqual({
      code: "seed-differs",
      message: expect.stringContaining("F-3"),
    });
  });
});
