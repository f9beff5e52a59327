import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { assess } from "../../../src/pipeline/assess/assess.js";
import { assessInto } from "../../../src/pipeline/assess/files.js";
import { jsonLines } from "../../support/engagement.js";
import { testInSandbox } from "../../support/sandbox.js";
import { scratch } from "../../support/scratch.js";
import { FINDING, newTarget, reproducedTarget } from "../../support/target.js";

const ANSWER = {
  triggerable: true,
  bug_description: "A name becomes markup.",
  root_cause: "It is not escaped.",
  strategy: "Read the code.",
  evidence: ["Line 3 joins strings."],
  confidence: 0.9,
};

const verifierOf = (verify) => ({ name: "scripted", verify });
const statuses = ({ results }) => results.map(({ status }) => status);

/** F-1, and further findings that are no duplicates of it. */
async function targetWith(count, options) {
  const target = await newTarget(options);
  const others = Array.from({ length: count - 1 }, (_, index) => ({ ...FINDING, cwes: [`CWE-${1000 + index}`] }));
  await Promise.all(others.map((finding) => target.as("pattern_scout").storeFinding(finding)));
  return target;
}

testInSandbox("duplicates share one verification, and each keeps its own state", async () => {
  const { gate, as } = await reproducedTarget();
  await as("pattern_scout").storeFinding({ ...FINDING, title: "The same, said again", cwes: ["CWE-80"] });
  await as("pattern_scout").storeFinding({ ...FINDING, cwes: ["CWE-89"] });
  const groups = [];
  const verifier = verifierOf(async ({ findings }) => groups.push(findings.map(({ id }) => id)) && ANSWER);
  const summary = await assess(gate, { verifier });
  expect(groups).toEqual([["F-1", "F-2"], ["F-3"]]);
  expect(statuses(summary)).toEqual(["verified", "insufficient_evidence", "insufficient_evidence"]);
  expect(summary.verified).toEqual(["F-1"]);
  expect(summary.results[1]).toMatchObject({
    triggerable: null,
    metadata: { duplicates: ["F-1"], verifier_triggerable: true },
  });
});

test("the mechanical verifier writes results and events", async () => {
  const { gate, as } = await newTarget();
  await as("operator").reviewFinding({ finding: "F-1", outcome: "confirmed", reason: "I tried it." });
  const folder = join(scratch(), "out");
  await assessInto(folder, gate);
  const { results } = JSON.parse(readFileSync(join(folder, "verify-results.json"), "utf8"));
  expect(Object.keys(results[0]).join()).toBe(
    "finding_id,status,triggerable,bug_description,root_cause,strategy,evidence,confidence,metadata",
  );
  expect(results[0]).toMatchObject({
    status: "verified",
    evidence: ["operator reviewed it as confirmed: I tried it."],
  });
  expect(jsonLines(readFileSync(join(folder, "verify-events.jsonl"), "utf8"))).toMatchObject([
    { event: "verification_evidence_created", finding_id: "F-1" },
    { event: "finding_verified", finding_id: "F-1", status: "verified" },
  ]);
});

test.each([
  ["throws", () => Promise.reject(new Error("down")), "not_verified"],
  ["never answers", () => new Promise(() => {}), "not_verified"],
  ["answers in prose", async () => "verified, surely", "insufficient_evidence"],
  ["leaves a field out", async () => ({ ...ANSWER, root_cause: undefined }), "insufficient_evidence"],
  ["claims a verdict", async () => ({ ...ANSWER, status: "verified" }), "insufficient_evidence"],
])("a verifier that %s raises nothing, lowers nothing and stops nothing", async (_, verify, status) => {
  const { gate, as } = await targetWith(3);
  await as("operator").reviewFinding({ finding: "F-2", outcome: "confirmed", reason: "I tried it." });
  const summary = await assess(gate, { verifier: verifierOf(verify), timeoutMs: 20, workers: 1 });
  expect(statuses(summary)).toEqual([status, "verified", status]);
});

test("no more groups are in flight than there are workers", async () => {
  const { gate } = await targetWith(9);
  let [inFlight, most] = [0, 0];
  const verifier = verifierOf(async () => {
    most = Math.max(most, ++inFlight);
    await nextTurn();
    inFlight -= 1;
    return ANSWER;
  });
  expect((await assess(gate, { verifier, workers: 3 })).results).toHaveLength(9);
  expect(most).toBe(3);
});

test("cancelling ends the work in flight without blaming it, and a rerun does the rest", async () => {
  const { gate, as } = await targetWith(4);
  const controller = new AbortController();
  const [asked, events] = [[], []];
  const verifier = verifierOf(({ findings: [{ id }], signal }) => {
    asked.push(id);
    if (id !== "F-3" || controller.signal.aborted) return Promise.resolve(ANSWER);
    controller.abort();
    expect(signal.aborted).toBe(true);
    return new Promise(() => {});
  });
  const first = await assess(gate, {
    verifier,
    workers: 1,
    signal: controller.signal,
    onEvent: (event) => events.push(event),
  });
  expect(first).toMatchObject({ cancelled: true, remaining: 2 });
  expect(events.at(-1)).toEqual({ event: "stage_cancelled", assessed: 2, remaining: 2 });

  await as("operator").reviewFinding({ finding: "F-2", outcome: "confirmed", reason: "I tried it." });
  const second = await assess(gate, { verifier, workers: 1 });
  expect(asked).toEqual(["F-1", "F-2", "F-3", "F-2", "F-3", "F-4"]);
  expect(second).toMatchObject({ cancelled: false, resumed: 1, verified: ["F-2"] });
  expect(second.results[0]).toEqual(first.results[0]);
});

test("a verifier gets the code and only the part of the threat model that bears on its finding", async () => {
  const sinks = [
    { function: "acme.page.raw", weakness: "xss" },
    { function: "acme.db.raw", weakness: "sql" },
  ];
  const { gate } = await newTarget({ threatModel: { sinks, test_command: ["true"] } });
  let seen;
  const verifier = verifierOf(async (task) => {
    seen = { threatModel: task.threatModel, code: await task.code() };
    return ANSWER;
  });
  await assess(gate, { verifier });
  expect(seen.threatModel).toEqual({ sources: [], sinks: [sinks[0]], sanitizers: [] });
  expect(seen.code).toContain('3:   return "<p>" + name');
});

test("a denial is reported, not passed off as a result", async () => {
  const summary = await assess((await newTarget()).gate, { caller: { principal: "patcher", via: "claimed" } });
  expect(summary).toMatchObject({ results: [], denied: [{ finding_id: "F-1" }] });
});
