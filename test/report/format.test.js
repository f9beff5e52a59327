// Replay builds every old seed again. Whatever fails here needs a new version of the rules, not a new expectation.
import { expect, test } from "vitest";
import { newEngagement } from "../support/engagement.js";
import { aLog, aResult, dismiss, edit, importLogs, repin } from "../support/scans.js";
import { reportOn } from "./handoff.js";

/** Every text in a value that has more than one word. */
function phrasesIn(value) {
  if (typeof value === "string") return /\s/.test(value) ? [value] : [];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(phrasesIn) : [];
}

async function troubledHandoff() {
  const acme = await newEngagement();
  const results = [aResult(), aResult({ uri: "elsewhere.js" }), aResult({ line: 1 })];
  await importLogs(acme, aLog(results, { invocations: [{ executionSuccessful: false }] }));
  await dismiss(acme, "F-1");
  await dismiss(acme, "F-3");
  edit(acme, "src/app.js", "-c 1", "-c 2");
  await repin(acme);
  return { ...acme, ...(await reportOn(acme)) };
}

test("a seed has no sentence but those that entries recorded", async () => {
  const { predicate, entries } = await troubledHandoff();
  expect(predicate.findings).toMatchObject([
    { waiting: "reopened", reviews: [{ lapsed: "edited" }] },
    { marks: ["outside_tree"] },
  ]);
  expect(predicate.limits.map(({ code }) => code)).toEqual([
    "scan-failed",
    "scan-outdated",
    "not-reviewed",
    "identity-claimed",
  ]);
  const { checkpoint: _, ...rest } = predicate;
  expect(phrasesIn(entries())).toEqual(expect.arrayContaining(phrasesIn(rest)));
});

test("a seed under version 1 of the rules has these keys", async () => {
  const { predicate } = await troubledHandoff();
  const keysOf = (value) => Object.keys(value).join(" ");
  expect([
    predicate.rules,
    ...[predicate, predicate.scans[0], predicate.withheld[0], predicate.limits[0]].map(keysOf),
  ]).toEqual([
    1,
    "engagement specifier_hash checkpoint rules time tree policies scans findings withheld attack_chains knowledge_triples limits",
    "name evidence tools status results seq time principal via",
    "id title severity cwes location advocate poc verdict withheld description stored scanner marks in_scope reviewed waiting evidence taint_chains advocacy reviews verification runs fix reasons grounds",
    "code problems scan name tools superseded",
  ]);
});
