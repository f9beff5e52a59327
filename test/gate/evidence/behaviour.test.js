import { expect, onTestFinished, test } from "vitest";
import { openGate } from "../../../src/gate/open.js";
import { proveFix } from "../../../src/pipeline/evidence.js";
import { testInSandbox } from "../../support/sandbox.js";
import { casesOf, FIX, newTarget, patchTo, reproducedTarget, TEST } from "../../support/target.js";

const REMOVES_FEATURE = patchTo('""');

testInSandbox("a mismatch binds every later candidate, also after a restart, until a person retires it", async () => {
  const { as, workspace } = await reproducedTarget();
  const compare = async (request) => (await as("patcher").compareBehaviour({ finding: "F-1", ...request })).result;
  const first = await compare({ patch: REMOVES_FEATURE, cases: casesOf("Ada") });
  expect(first).toMatchObject({ ok: false, claim: "0 of 1 declared case" });
  expect(first.cases[0].detail).toBe('stdout line 1: "<p>Ada</p>" became "<p></p>"');

  const restarted = await openGate({ workspace });
  onTestFinished(() => restarted.close());
  const proof = await proveFix(restarted, { finding: "F-1", patch: REMOVES_FEATURE, test: TEST });
  expect(proof.answer.reasons).toEqual(["fix-regression-case-fails"]);
  expect(await compare({ patch: FIX })).toMatchObject({ ok: true, cases: [{ name: "Ada", regression: true }] });

  const retire = { finding: "F-1", case: first.cases[0].id, reason: "Names are no longer shown." };
  await as("operator").setPrincipal({ name: "bot", kind: "agent", roles: ["reviewer"] });
  expect((await as("patcher").retireRegressionCase(retire)).decision).toBe("deny");
  expect((await as("bot").retireRegressionCase(retire)).reasons).toEqual(["only-people-retire-cases"]);
  expect((await as("operator").retireRegressionCase(retire)).decision).toBe("allow");
  expect((await as("patcher").compareBehaviour({ finding: "F-1", patch: FIX })).message).toMatch(/nothing to compare/);
});

testInSandbox("a patch that was proved, and is then seen to change behaviour, is a fix no longer", async () => {
  const { as, prove, verdict } = await reproducedTarget();
  const { run } = await prove({ patch: REMOVES_FEATURE });
  expect(await verdict()).toBe("fixed");
  await as("patcher").compareBehaviour({ finding: "F-1", patch: REMOVES_FEATURE, cases: casesOf("Ada") });
  expect(await verdict()).toBe("verified");
  expect((await as("patcher").markFixed({ finding: "F-1", run })).reasons).toEqual(["fix-regression-case-fails"]);
});

testInSandbox("a regression case that lost a secret passes only when it is declared again", async () => {
  const cases = casesOf(["ghp", "Zq8kT3vN1xWb7Lm5Rc9Yd2Hs6Fj4Pg0AeUo1"].join("_"));
  const { as } = await newTarget();
  const compare = async (request) => (await as("patcher").compareBehaviour({ finding: "F-1", ...request })).result;
  expect(JSON.stringify(await compare({ patch: REMOVES_FEATURE, cases }))).not.toContain("Zq8kT3");
  expect(await compare({ patch: FIX })).toMatchObject({ ok: false, cases: [{ result: "unusable" }] });
  expect(await compare({ patch: FIX, cases })).toMatchObject({ ok: true, claim: "1 of 1 declared case" });
});

test("a comparison whose patch does not apply is no success", async () => {
  const { as } = await newTarget();
  const { result } = await as("patcher").compareBehaviour({ finding: "F-1", patch: "", cases: casesOf("Ada") });
  expect(result).toMatchObject({ ok: false, obstacle: { code: "patch-malformed" } });
});
