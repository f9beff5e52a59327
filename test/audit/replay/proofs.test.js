import { cpSync } from "node:fs";
import { expect, test } from "vitest";
import { verifyReplay } from "../../../src/audit/replay/replay.js";
import { traceTree } from "../../../src/pipeline/trace.js";
import { triageFindings } from "../../../src/pipeline/triage.js";
import { APP, aFinding, newEngagement, readEntries } from "../../support/engagement.js";
import { scratch, writeFiles } from "../../support/scratch.js";
import { copiesOf, forge } from "../support.js";

const SAFE = APP["src/app.js"].replace("req.query.host", '"localhost"');

/** F-1 is false and rebutted; F-2 is real, and traced. */
const triaged = copiesOf(async () => {
  const made = await newEngagement({ ...APP, "src/safe.js": SAFE });
  const location = { path: "src/safe.js", start_line: 5 };
  await made
    .as("pattern_scout")
    .storeFinding(aFinding({ location, citations: [{ type: "code", ...location, quote: "exec" }] }));
  await traceTree(made.gate);
  await triageFindings(made.gate);
  return made;
});

const entryOf = (entries, action) => entries.find((entry) => entry.action === action);

/** The key holder presents the real finding as the false one, so that the recorded proof now covers it. */
function passOffRealFinding(entries) {
  const [stored, real] = entries.filter(({ action }) => action === "store_finding");
  const rebuttal = entryOf(entries, "advocate_finding");
  stored.input.location = real.observed.location;
  stored.observed.location = real.observed.location;
  stored.facts.resource.attrs.path = "src/app.js";
  Object.assign(rebuttal.facts.resource.attrs, { path: "src/app.js", has_taint_chain: true });
  return rebuttal;
}

test("proofs and taint chains are made again", async () => {
  const { journal, source } = await triaged();
  const { checked, from_record } = (await verifyReplay(journal, { sources: [source] })).replay;
  expect(checked).toMatchObject({ proofs: 1, taint_chains: 1 });
  expect(from_record.observations).toEqual({});
});

test.each([
  ["this version of the prover is a forgery", {}, "observation-differs"],
  ["another version fails too, but not as tampering", { prover: 0 }, "proof-outdated"],
])("a proof that does not hold, by %s", async (_, changes, code) => {
  const made = await triaged();
  await forge(made, (entries) => Object.assign(passOffRealFinding(entries).observed, changes));
  expect((await verifyReplay(made.journal)).error).toBeUndefined();
  const { seq } = entryOf(readEntries(made.journal), "advocate_finding");
  expect((await verifyReplay(made.journal, { sources: [made.source] })).error).toMatchObject({ code, seq });
});

test("a taint chain that the tracer does not find is a forgery", async () => {
  const made = await triaged();
  await forge(made, (entries) =>
    Object.assign(entryOf(entries, "record_taint_chain").observed.chain.source, { start_line: 1 }),
  );
  const { error } = await verifyReplay(made.journal, { sources: [made.source] });
  expect(error).toMatchObject({ code: "observation-differs", message: expect.stringContaining("no such chain") });
});

test("a rebuttal that a repin carried over is proved again in the new tree", async () => {
  const made = await triaged();
  const { journal, source } = made;
  const first = scratch();
  cpSync(source, first, { recursive: true });
  writeFiles(source, { "src/safe.js": `\n${SAFE}` });
  const { seq } = await (await made.open()).actor({ principal: "operator", via: "claimed" }).pinThreatModel({});
  expect((await verifyReplay(journal, { sources: [first, source] })).replay.checked.proofs).toBe(2);

  const real = { path: "src/app.js", start_line: 5 };
  await forge(made, (entries) => Object.assign(entries[seq].observed.repinning.moves[0], { location: real }));
  expect((await verifyReplay(journal, { sources: [source] })).error).toMatchObject({
    code: "observation-differs",
    seq,
  });
});
