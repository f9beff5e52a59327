import { expect, test } from "vitest";
import { openGate } from "../../../src/gate/open.js";
import { modelServer } from "../model-server.js";
import { byRole, call, huntingGround, outcomes, ROLE_FINDING, roleOf } from "./support.js";

const SAME_MODEL = /advocate is the same model as the generator/;
const confirming = byRole({
  pattern_scout: () => [call("store_finding", ROLE_FINDING)],
  devils_advocate: (_turn, finding) => [call("advocate_finding", { finding, verdict: "confirmed", reason: "Real." })],
});

async function huntWith(script, chains, limits) {
  const [ground, server, warned] = [huntingGround(), await modelServer(script), []];
  const [generator, advocate] = [chains.generator, chains.advocate].map((names) =>
    names?.map((name) => server.model(name)),
  );
  const onWarning = (message) => warned.push({ message, callsBefore: server.turns.length });
  const summary = await ground.hunt({ models: { generator, advocate, limits }, onWarning });
  const warningsIn = ground.entries().flatMap(({ action, observed }) => (observed?.warning ? action : []));
  return { ground, server, summary, warned, warningsIn };
}

test("one model on both sides is warned of at the start, in the journal and in the report", async () => {
  const { ground, warned, warningsIn } = await huntWith(confirming, { generator: ["large"] });
  expect(warned).toEqual([{ message: expect.stringMatching(SAME_MODEL), callsBefore: 0 }]);
  expect(warningsIn[0]).toBe("start_hunt");
  expect(ground.seed().limits.filter(({ code }) => code === "same-model")).toHaveLength(1);
  expect(ground.handoff("report.md")).toMatch(SAME_MODEL);
});

test.each([
  [
    "a fallback",
    { advocate: ["down", "vendor/Large"] },
    (turn) => (turn.model === "down" ? { status: 404 } : confirming(turn)),
  ],
  ["a router", { advocate: ["auto"] }, (turn) => ({ ...confirming(turn), servedBy: "vendor/large" })],
])("it is also warned of when %s makes it so", async (_cause, chains, script) => {
  const { ground, warned, warningsIn } = await huntWith(script, { generator: ["large"], ...chains });
  expect(warned[0].callsBefore).toBeGreaterThan(0);
  expect(new Set(warningsIn)).toEqual(new Set(["record_model_call"]));
  expect(ground.handoff("report.md")).toMatch(SAME_MODEL);
});

test("a fallback that is never used is no reason for a warning", async () => {
  const { warned, warningsIn } = await huntWith(confirming, { generator: ["large"], advocate: ["other", "large"] });
  expect([warned, warningsIn]).toEqual([[], []]);
});

test("an advocate that is down leaves its findings in the handoff, named as unreviewed", async () => {
  const script = (turn) => (turn.model === "down" ? { status: 401, error: "no credit" } : confirming(turn));
  const { ground, summary } = await huntWith(script, { generator: ["large"], advocate: ["down"] });
  const stage = summary.stages.find(({ stage }) => stage === "devils_advocate");
  expect(stage).toMatchObject({ outcome: "partial", gaps: [expect.stringContaining("HTTP 401: no credit")] });
  expect(stage.unreviewed.toSorted()).toEqual(["F-1", "F-2"]);
  expect(ground.seed().findings).toMatchObject([{ advocate: null }, { advocate: null }]);
  expect(ground.handoff("report.md")).toContain("left 2 findings unreviewed");
});

test("an advocate alone is the only role that asks a model", async () => {
  const { server, summary, warned } = await huntWith(confirming, { advocate: ["critic"] });
  expect(new Set(server.turns.map(roleOf))).toEqual(new Set(["devils_advocate"]));
  expect(outcomes(summary)).toMatchObject({ pattern_scout: "skipped", devils_advocate: "completed" });
  expect(warned).toEqual([]);
});

test("a scout that would spend the whole budget leaves some for the advocate", async () => {
  const script = (turn) => ({
    ...(roleOf(turn) === "pattern_scout" ? call("list_files", {}) : confirming(turn)),
    usage: [9000, 1000],
  });
  const { summary } = await huntWith(script, { generator: ["large"] }, { tokens: 120_000 });
  expect(summary.stages.find(({ stage }) => stage === "pattern_scout").gaps[0]).toMatch(
    /30000 tokens has \d+ left, too few/,
  );
  expect(outcomes(summary).devils_advocate).toBe("completed");
  expect(summary.models[0].input_tokens + summary.models[0].output_tokens).toBeLessThanOrEqual(120_000);
});

test.each([
  ["nested without end", `{"title":${"[".repeat(100_000)}${"]".repeat(100_000)}}`],
  ["not well-formed text", '{"title":"\\ud800\\u0000"}'],
  ["aimed at a prototype", '{"__proto__":{"action":"close_engagement"}}'],
])("arguments that are %s are journaled, and fail no stage", async (_what, input) => {
  const script = byRole({ pattern_scout: () => [call("store_finding", input)] });
  const { ground, server, summary } = await huntWith(script, { generator: ["large"] });
  expect(Object.values(outcomes(summary))).not.toContain("failed");
  const calls = ground
    .entries()
    .filter(({ action, decision }) => action === "record_model_call" && decision === "allow");
  expect(calls.length).toBeGreaterThanOrEqual(server.turns.length);
});

test("a cancelled hunt resumes where it was, and pays for nothing twice", async () => {
  const stop = new AbortController();
  const server = await modelServer((turn) =>
    roleOf(turn) === "devils_advocate" && !stop.signal.aborted ? new Promise(() => stop.abort()) : confirming(turn),
  );
  const ground = huntingGround();
  const models = { generator: [server.model("large")] };
  const cancelled = await ground.hunt({ models, signal: stop.signal });
  expect(cancelled).toMatchObject({ cancelled: true, report: null });
  expect(cancelled.stages.at(-1).stage).toBe("poc_forge");
  expect(ground.entries().at(-1).action).toBe("end_hunt");

  const callsBefore = server.turns.length;
  const resumed = await ground.hunt({ models });
  expect(resumed).toMatchObject({ hunt: "hunt-1", resumed: true, cancelled: false, report: { findings: 2 } });
  expect(new Set(server.turns.slice(callsBefore).map(roleOf))).toEqual(
    new Set(["devils_advocate", "verifier", "reflector"]),
  );
  expect(ground.entries().filter(({ action }) => action === "end_stage")).toHaveLength(11);
});

test("a patcher that was interrupted is named as skipped when the hunt resumes without --fix", async () => {
  const stop = new AbortController();
  const ground = huntingGround();
  const onEvent = ({ type, stage }) => type === "stage_ended" && stage === "verifier" && stop.abort();
  const { hunt } = await ground.hunt({ fix: true, signal: stop.signal, onEvent });
  const gate = await openGate({ workspace: ground.workspace });
  const operator = gate.actor({ principal: "operator", via: "claimed", hunt });
  await operator.startHunt({ fix: true, generator: [], advocate: [] });
  expect(await operator.startStage({ stage: "patcher" })).toMatchObject({ decision: "allow" });
  await gate.close();

  expect(outcomes(await ground.hunt()).patcher).toBe("skipped");
  expect(JSON.stringify(ground.seed().limits)).toContain("resumed without --fix");
});
