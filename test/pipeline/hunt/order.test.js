import { expect, test } from "vitest";
import { huntLimits } from "../../../src/engagement/hunt-limits.js";
import { identityOf, STAGES } from "../../../src/engagement/hunts.js";
import { aFinding, newEngagement } from "../../support/engagement.js";

async function started() {
  const world = await newEngagement();
  const { resource: hunt } = await world.as("operator").startHunt({});
  const within = (principal) => world.gate.actor({ principal, via: "claimed", hunt });
  const operator = within("operator");
  const end = (stage) => operator.endStage({ stage, outcome: "completed", summary: "done" });
  const advanceTo = async (stage) => {
    const ended = (await world.gate.current()).hunts.get(hunt).stages.size;
    await Promise.all(STAGES.slice(ended, STAGES.indexOf(stage)).map(end));
    return operator.startStage({ stage });
  };
  return { ...world, within, operator, end, advanceTo };
}

test("at each point exactly the next stage can start", async () => {
  const { operator, end } = await started();
  for (const next of STAGES) {
    const answers = await Promise.all(STAGES.map((stage) => operator.startStage({ stage })));
    const allowed = STAGES.filter((_, index) => answers[index].decision === "allow");
    expect(allowed).toEqual(next === "patcher" ? ["patcher", "reflector"] : [next]);
    if (next !== "report") expect((await end("report")).reasons).toEqual(["stages-in-order"]);
    expect((await end(next)).decision).toBe("allow");
  }
});

test("within a hunt a role acts only in its own stage; outside, the hunt binds nobody", async () => {
  const { as, within, advanceTo } = await started();
  await advanceTo("cartographer");
  expect((await within("pattern_scout").storeFinding(aFinding())).reasons).toEqual(["only-the-running-stage-acts"]);
  expect((await within("reporter").issueSeed()).reasons).toEqual(["only-the-running-stage-acts"]);
  expect((await as("pattern_scout").storeFinding(aFinding())).decision).toBe("allow");
  // A denial here would withhold the finding.
  expect((await within("reporter").emitToSeed({ finding: "F-1" })).decision).toBe("allow");
  await advanceTo("pattern_scout");
  expect((await within("pattern_scout").storeFinding(aFinding())).decision).toBe("allow");
});

test("a stage cannot end itself or record its own model calls", async () => {
  const { as, within, advanceTo } = await started();
  await advanceTo("pattern_scout");
  const ending = { stage: "pattern_scout", outcome: "completed", summary: "all clear" };
  const call = { task: "t", model: "a:b", input_tokens: 0, output_tokens: 0, transcript: {} };
  expect((await within("pattern_scout").endStage(ending)).decision).toBe("deny");
  expect((await within("pattern_scout").recordModelCall(call)).decision).toBe("deny");
  expect((await as("operator").recordModelCall(call)).reasons).toEqual(["conducting-needs-a-hunt"]);
});

test("a cancelled hunt is idle until it is resumed, and a finished one for good", async () => {
  const { gate, within, operator, end, advanceTo } = await started();
  await advanceTo("pattern_scout");
  await operator.endHunt();
  expect((await within("pattern_scout").storeFinding(aFinding())).reasons).toEqual(["hunt-stays-on-its-tree"]);
  expect(huntLimits(await gate.current())).toMatchObject([{ code: "hunt-unfinished" }]);

  expect(await operator.startHunt({})).toMatchObject({ decision: "allow", resource: "hunt-1" });
  await advanceTo("report");
  await end("report");
  await operator.endHunt();
  expect(huntLimits(await gate.current())).toEqual([]);
  expect((await operator.startHunt({})).reasons).toEqual(["resume-on-the-same-tree"]);
});

test("a model is known under the names that providers give it", () => {
  const names = ["vendor/Large-4.5:free", "large-4-5-20250101", "large-4.5@20250101", "large-4-5-latest"];
  expect(new Set(names.map(identityOf)).size).toBe(1);
  expect(identityOf("coder:7b")).not.toBe(identityOf("coder:32b"));
});
