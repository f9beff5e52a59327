import { expect, test } from "vitest";
import { APP, aFinding, newEngagement } from "../support/engagement.js";

/** An engagement with one finding, and a clock that the test moves. */
async function oneFinding() {
  const clock = { time: new Date() };
  const opened = await newEngagement(APP, { now: () => clock.time });
  await opened.as("pattern_scout").storeFinding(aFinding());
  return {
    ...opened,
    inDays: (days) => new Date(clock.time.getTime() + days * 86_400_000).toISOString(),
    pass: (days) => clock.time.setTime(clock.time.getTime() + days * 86_400_000),
    review: (outcome, rest) =>
      opened.as("operator").reviewFinding({ finding: "F-1", outcome, reason: "Seen.", ...rest }),
    listed: async () => (await opened.engagement.list()).findings[0],
  };
}

test.each([
  [["dismissed"], "false_positive", true],
  [["accepted_risk"], "insufficient_evidence", true],
  [["remediated"], "insufficient_evidence", true],
  [["duplicate"], "insufficient_evidence", true],
  [["out_of_scope"], "insufficient_evidence", true],
  [["confirmed"], "verified", false],
  [["dismissed", "reopened"], "insufficient_evidence", false],
  [["dismissed", "confirmed"], "verified", false],
  [["confirmed", "dismissed"], "false_positive", true],
  [["confirmed", "accepted_risk"], "verified", true],
  [["dismissed", "regraded"], "false_positive", true],
])("after the reviews %j the verdict is %s, and withheld is %s", async (outcomes, verdict, withheld) => {
  const { review, listed, as } = await oneFinding();
  for (const outcome of outcomes) await review(outcome, outcome === "regraded" ? { severity: "low" } : {});

  expect(await listed()).toMatchObject({ verdict, withheld });
  expect((await as("reporter").emitToSeed({ finding: "F-1" })).decision).toBe(withheld ? "deny" : "allow");
});

test("a review stands until it expires, and no earlier one takes its place", async () => {
  const { review, listed, inDays, pass, as } = await oneFinding();
  await review("dismissed");
  await review("accepted_risk", { expires: inDays(30) });

  pass(29);
  expect((await listed()).withheld).toBe(true);
  pass(1);
  expect((await listed()).withheld).toBe(false);
  expect((await as("reporter").emitToSeed({ finding: "F-1" })).decision).toBe("allow");
});

test("a regrade changes the severity for as long as it stands", async () => {
  const { review, listed, inDays, pass } = await oneFinding();
  expect((await review("regraded")).reasons).toEqual(["invalid-request"]);

  await review("regraded", { severity: "low", expires: inDays(1) });
  expect((await listed()).severity).toBe("low");
  pass(2);
  expect((await listed()).severity).toBe("high");
});

test.each([[undefined], [""], [" \n"], ["\u200b"]])(
  "a review with the reason %j is denied by policy",
  async (reason) => {
    const { review } = await oneFinding();
    expect((await review("dismissed", { reason })).reasons).toEqual(["review-needs-reason"]);
  },
);

test("nothing that an agent says without evidence withholds a finding or raises its verdict", async () => {
  const { as, listed } = await oneFinding();
  const finding = "F-1";
  const answers = [
    await as("devils_advocate").advocateFinding({ finding, verdict: "rebutted", reason: "closed_set" }),
    await as("poc_forge").markPocStatus({ finding, status: "refuted" }),
    await as("poc_forge").markPocStatus({ finding, status: "reproduced", run: "R-1" }),
    await as("poc_forge").markPocStatus({ finding, status: "reproduced_by_citation" }),
    await as("verifier").emitVerdict({ finding, verdict: "false_positive" }),
    await as("verifier").emitVerdict({ finding, verdict: "fixed" }),
  ];

  expect(answers.map(({ decision }) => decision)).toEqual(answers.map(() => "deny"));
  await as("devils_advocate").advocateFinding({ finding, verdict: "confirmed", reason: "Plain to see." });
  expect(await listed()).toMatchObject({ advocate: "confirmed", verdict: "insufficient_evidence", withheld: false });
});

test("an uncertain advocate puts its located witnesses and advice before a person", async () => {
  const { as, engagement } = await oneFinding();
  const real = { ...aFinding().citations[0], type: "envelope" };
  const witnesses = [real, { ...real, quote: "validate(host)" }];
  await as("devils_advocate").advocateFinding({
    finding: "F-1",
    verdict: "uncertain",
    reason: "r",
    witnesses,
    recommendation: "dismiss",
  });

  expect(await engagement.show("F-1")).toMatchObject({
    withheld: false,
    advocacy: { recommendation: "dismiss", witnesses: [{ ...real, grade: "located" }] },
  });
});

test("a verifier that tried and failed gives not_verified, unless the evidence shows more", async () => {
  const { as, listed, review } = await oneFinding();
  const attempt = { strategy: "Sent a crafted host.", outcome: "failed" };

  expect((await as("verifier").emitVerdict({ finding: "F-1", verdict: "not_verified", attempt })).decision).toBe(
    "allow",
  );
  expect(await listed()).toMatchObject({ verdict: "not_verified", withheld: false });
  await review("confirmed");
  await as("verifier").emitVerdict({ finding: "F-1", attempt });
  expect((await listed()).verdict).toBe("verified");
});
