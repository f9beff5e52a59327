// Gated, durable requests in bulk, beside preparsed Cedar asked once for each of the same requests.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { preparsePolicySet, preparseSchema, statefulIsAuthorized } from "@cedar-policy/cedar-wasm/nodejs";
import { initEngagement, openEngagement } from "../../dist/index.js";
import { readBundle } from "../../dist/policy/bundle.js";
import { findingAt, row, scratch, seconds, whole, writeTree } from "../support.js";

const FILES = 5_000;
const IN_FLIGHT = 2_048;
const CEDAR_SAMPLE = 10_000;

// No default rule reads a new finding's CWEs, so without this one Cedar would be asked the same thing every time.
const READS_CWES = `@id("not-that-weakness")
@rule("No finding is of CWE-1.")
forbid (principal, action == Action::"store_finding", resource) when { resource.cwes.contains("CWE-1") };
`;

const source = writeTree(scratch(), FILES);

/** Requests a second through the library, and the first entries that they left. */
async function gateRate(count, requestAt, ownRule) {
  const workspace = scratch();
  cpSync(new URL("../../policies", import.meta.url), join(workspace, "policies"), { recursive: true });
  if (ownRule) writeFileSync(join(workspace, "policies", "own.cedar"), ownRule);
  await initEngagement({ workspace, name: "bench", source });
  const engagement = await openEngagement({ workspace });
  const scout = engagement.as("pattern_scout");
  let next = 0;
  async function caller() {
    while (next < count) {
      const answer = await scout.storeFinding(requestAt(next++));
      if (answer.decision !== "allow") throw new Error(answer.message);
    }
  }
  const elapsed = await seconds(() => Promise.all(Array.from({ length: IN_FLIGHT }, caller)));

  const entries = [];
  for await (const entry of engagement.log(1)) if (entries.push(entry) === CEDAR_SAMPLE) break;
  await engagement.close();
  return { rate: count / elapsed, entries, bundle: await readBundle(join(workspace, "policies")) };
}

async function cedarRate({ entries, bundle }) {
  preparseSchema("bench", bundle.schema);
  preparsePolicySet("bench", { staticPolicies: bundle.files.map(({ text }) => text).join("\n") });
  const calls = entries.map(({ principal: name, action, facts }) => {
    const principal = { type: facts.principal.type, id: name };
    const resource = { type: facts.resource.type, id: "" };
    const entities = [
      { uid: principal, attrs: {}, parents: facts.principal.roles.map((id) => ({ type: "Role", id })) },
      { uid: resource, attrs: facts.resource.attrs, parents: [] },
    ];
    const preparsed = { preparsedSchemaName: "bench", preparsedPolicySetId: "bench", validateRequest: true };
    return {
      principal,
      action: { type: "Action", id: action },
      resource,
      context: facts.context,
      entities,
      ...preparsed,
    };
  });
  const ask = (call) => {
    if (statefulIsAuthorized(call).response?.decision !== "allow") throw new Error("Cedar disagrees with the gate.");
  };
  calls.slice(0, 1_000).forEach(ask);
  return calls.length / (await seconds(() => calls.forEach(ask)));
}

const usual = await gateRate(100_000, (index) => findingAt(index, FILES));
const cedar = await cedarRate(usual);
row({
  work: "gated, durable requests in bulk: 100,000 findings in 5,000 files",
  figure: `${whole(usual.rate)} a second`,
  baseline: `${whole(cedar)} a second, preparsed Cedar alone`,
  result: `${(usual.rate / cedar).toFixed(1)} times`,
  reach: "at least 4 times",
  holds: usual.rate >= 4 * cedar,
});

const withOwnCwe = (index) => ({ ...findingAt(index, FILES), cwes: [`CWE-${2_000 + index}`] });
const unlike = await gateRate(20_000, withOwnCwe, READS_CWES);
row({
  work: "the same when no two Cedar requests are alike: 20,000 findings, each with a CWE of its own that a rule reads",
  figure: `${whole(unlike.rate)} a second`,
  result: `${(unlike.rate / cedar).toFixed(1)} times Cedar alone`,
});
