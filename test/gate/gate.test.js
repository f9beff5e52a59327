import { expect, onTestFinished, test } from "vitest";
import { ACTIONS } from "../../src/gate/actions/index.js";
import { openEngagement, verifyChain } from "../../src/index.js";
import { aFinding, newEngagement } from "../support/engagement.js";

async function openAgain(workspace) {
  const engagement = await openEngagement({ workspace });
  onTestFinished(() => engagement.close());
  return engagement;
}

test("the schema declares exactly the actions that the gate has", async () => {
  const { gate } = await newEngagement();
  const declared = [...(await gate.casebook.policies()).actions.keys()];
  expect(declared.sort()).toEqual([...Object.keys(ACTIONS), "open_engagement"].sort());
});

test("an unknown principal and a missing role are journaled denials", async () => {
  const { as, entries } = await newEngagement();
  const stranger = await as("mallory").storeFinding(aFinding());
  const verifier = await as("verifier").storeFinding(aFinding());

  expect(stranger).toMatchObject({ decision: "deny", reasons: ["default-deny"] });
  expect(stranger.message).toMatch(/not a principal/);
  expect(verifier.message).toMatch(/no policy permits store_finding for verifier.*hunting roles/);
  expect(entries().map(({ principal }) => principal)).toEqual(["operator", "mallory", "verifier"]);
});

const cyclic = { action: "store_finding" };
cyclic.title = cyclic;
const deep = JSON.parse(`${"[".repeat(50_000)}${"]".repeat(50_000)}`);

test.each([
  ["nothing", undefined],
  ["a number", 7],
  ["an array", [aFinding()]],
  ["no action", aFinding()],
  ["a name from the prototype", { action: "constructor" }],
  ["the opening entry's action", { action: "open_engagement" }],
  ["the recovery entry's action", { action: "recover" }],
  ["a claim to be someone else", { action: "store_finding", ...aFinding(), principal: "operator" }],
  ["facts of its own", { action: "store_finding", ...aFinding(), facts: { citations: 1 } }],
  ["a BigInt", { action: "store_finding", ...aFinding({ title: 1n }) }],
  ["a cycle", cyclic],
  ["deep nesting", { action: "store_finding", title: deep }],
  ["ten megabytes", { action: "store_finding", ...aFinding({ description: "a ".repeat(5_000_000) }) }],
  ["a finding that does not exist", { action: "emit_verdict", finding: "F-9" }],
  ["an idempotency key that is no text", { action: "store_finding", ...aFinding(), idempotency_key: 1 }],
])("a request with %s is a small journaled denial, and the gate goes on", async (_name, request) => {
  const { as, entries, journal, key } = await newEngagement();
  const answer = await as("pattern_scout").submit(request);

  expect(answer).toMatchObject({ decision: "deny", seq: 1, reasons: ["invalid-request"] });
  expect(JSON.stringify(entries()[1]).length).toBeLessThan(4_000);
  expect((await as("pattern_scout").storeFinding(aFinding())).resource).toBe("F-1");
  expect(await verifyChain(journal, { key })).toMatchObject({ ok: true, entries: 3 });
});

test("requests that wait together share a commit, and keep their order", async () => {
  const { as, entries } = await newEngagement();
  const titles = Array.from({ length: 50 }, (_, index) => `Finding ${index + 1}`);
  const answers = await Promise.all(titles.map((title) => as("pattern_scout").storeFinding(aFinding({ title }))));

  expect(answers.map(({ resource }) => resource)).toEqual(titles.map((_, index) => `F-${index + 1}`));
  expect(
    entries()
      .slice(1)
      .map(({ input }) => input.title),
  ).toEqual(titles);
  expect(
    new Set(
      entries()
        .slice(1)
        .map(({ commit }) => commit),
    ),
  ).toEqual(new Set([1]));
});

test("a request sees what an unawaited one before it did", async () => {
  const { as } = await newEngagement();
  const scout = as("pattern_scout");
  const [, stored] = await Promise.all([
    scout.trackHypothesis({ statement: "Hosts are never validated." }),
    scout.storeFinding(aFinding({ citations: [{ type: "hypothesis", id: "H-1" }] })),
  ]);
  expect(stored.decision).toBe("allow");
});

test("an observation is made again if another writer changed what it rests on", async () => {
  const { as, workspace } = await newEngagement();
  await (await openAgain(workspace)).as("pattern_scout").storeFinding(aFinding());

  const witnesses = [{ ...aFinding().citations[0], type: "closed_set" }];
  const answer = await as("devils_advocate").advocateFinding({
    finding: "F-1",
    verdict: "rebutted",
    reason: "r",
    witnesses,
  });
  expect(answer).toMatchObject({ seq: 2, resource: "F-1", reasons: ["rebuttal-needs-proof"] });
  expect(answer.message).toMatch(/Witness 1 is located/);
});

test("an idempotency key gives the first answer again: in one commit, later, and after a restart", async () => {
  const { as, entries, workspace } = await newEngagement();
  const request = aFinding({ idempotency_key: "k1" });
  const [first, twin] = await Promise.all([request, request].map(as("pattern_scout").storeFinding));

  expect(twin).toEqual(first);
  expect(await as("pattern_scout").storeFinding(request)).toEqual(first);
  expect(await (await openAgain(workspace)).as("pattern_scout").storeFinding(request)).toEqual(first);
  expect(entries()).toHaveLength(2);
});

test("an idempotency key belongs to one principal and one request", async () => {
  const { as } = await newEngagement();
  const request = aFinding({ idempotency_key: "k1" });
  const first = await as("pattern_scout").storeFinding(request);

  expect((await as("taint_tracer").storeFinding(request)).resource).toBe("F-2");
  const reused = await as("pattern_scout").storeFinding({ ...request, title: "Another" });
  expect(reused).toMatchObject({ decision: "deny", reasons: ["invalid-request"] });
  expect(await as("pattern_scout").storeFinding(request)).toEqual(first);
});

test("changing a request or a listed finding afterwards changes no state", async () => {
  const { as, engagement } = await newEngagement();
  const request = aFinding();
  await as("pattern_scout").storeFinding(request);
  const before = JSON.stringify(await engagement.list());

  request.cwes.push("CWE-1");
  (await engagement.list()).findings[0].location.start_line = 1;
  (await engagement.show("F-1")).cwes.push("CWE-2");
  expect(JSON.stringify(await engagement.list())).toBe(before);
});

test("close waits for the requests that are under way, and refuses later ones", async () => {
  const { as, engagement, entries } = await newEngagement();
  const pending = as("pattern_scout").storeFinding(aFinding());
  await engagement.close();

  expect(entries()).toHaveLength(2);
  expect((await pending).decision).toBe("allow");
  await expect(as("pattern_scout").storeFinding(aFinding())).rejects.toMatchObject({ code: "closed" });
});

test("a commit that is abandoned leaves no trace in the journal or the state", async () => {
  const { gate, engagement, entries } = await newEngagement();
  const abandoned = gate.exclusively({ principal: "pattern_scout", via: "claimed" }, async ({ submit }) => {
    await submit([{ action: "store_finding", ...aFinding() }]);
    throw new Error("abandoned");
  });

  await expect(abandoned).rejects.toThrow("abandoned");
  expect(entries()).toHaveLength(1);
  expect((await engagement.list()).total).toBe(0);
});
