import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exportBundle } from "../../../src/audit/bundle/export.js";
import { digestOf } from "../../../src/audit/bundle/format.js";
import { verifyBundle } from "../../../src/audit/bundle/verify.js";
import { sha256Hex } from "../../../src/journal/hash.js";
import { parseVerifierKey } from "../../../src/journal/note.js";
import { testInSandbox } from "../../support/sandbox.js";
import { scratch } from "../../support/scratch.js";
import { casesOf, FINDING, FIRES, FIX, newTarget, reproducedTarget, script, TEST, TREE } from "../../support/target.js";

const OTHER_HASH = "0".repeat(64);

let proved;
/** One real proof serves all the tests. */
function provedBundle() {
  proved ??= (async () => {
    const { gate, prove, key } = await reproducedTarget();
    const reproduced = (await exportBundle(gate, "F-1")).text;
    await prove({ cases: casesOf("Ada") });
    return { reproduced, text: (await exportBundle(gate, "F-1", "Escapes names.")).text, key: parseVerifierKey(key) };
  })();
  return proved;
}

const stagesOf = (bundle) => Object.fromEntries(bundle.stages.map((stage) => [stage.stage, stage]));
const codesOf = ({ errors = [] }) => [...new Set(errors.map(({ code }) => code))];

/** Changes the bundle as a forger would, who computes the digests again. */
async function forged(change, options) {
  const bundle = JSON.parse((await provedBundle()).text);
  change(stagesOf(bundle), bundle);
  for (const [index, stage] of bundle.stages.entries())
    stage.follows = digestOf(bundle.stages[index - 1] ?? bundle.manifest);
  return codesOf(await verifyBundle(JSON.stringify(bundle), "forged.json", options));
}

function bodiesOf(texts, tree = TREE) {
  return { source: scratch(tree), texts: new Map(texts.map((text) => [sha256Hex(text), text])), hidden: [] };
}

testInSandbox("a bundle verifies however it is laid out, and holds no source, script, output or title", async () => {
  const { text, reproduced, key } = await provedBundle();
  const reordered = JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(text)).reverse()));
  expect(await verifyBundle(reordered, "b", { key })).toMatchObject({
    ok: true,
    verdict: "fixed",
    signature_checked: true,
  });
  expect(await verifyBundle(reproduced, "b")).toMatchObject({
    ok: true,
    verdict: "verified",
    signature_checked: false,
  });
  for (const body of ["greet", "<p>", "&lt;", "Ada", FINDING.title])
    expect(text.replace(/"signature".*/, "")).not.toContain(body);
});

test("a finding that was not reproduced has no bundle", async () => {
  await expect(exportBundle((await newTarget()).gate, "F-1")).rejects.toMatchObject({ code: "nothing-to-bundle" });
});

testInSandbox("a change breaks a digest, and with fresh digests the signature", async () => {
  const { text, key } = await provedBundle();
  expect(codesOf(await verifyBundle(text.replace('"medium"', '"low"'), "b"))).toEqual(["bundle-digest"]);
  expect(await forged(({ finding }) => Object.assign(finding, { severity: "low" }), { key })).toEqual([
    "bundle-signature",
  ]);
  expect(await forged((_, bundle) => delete bundle.signature, { key })).toEqual(["bundle-signature"]);
});

testInSandbox("each join is computed again", async () => {
  for (const change of [
    (_, { manifest }) => Object.assign(manifest.source[0], { sha256: OTHER_HASH }),
    (_, { manifest }) => manifest.bodies.pop(),
    (_, { manifest }) => manifest.bodies.shift(),
    ({ finding }) => Object.assign(finding.location, { start_line: 5 }),
    ({ trace }) => Object.assign(trace.executed[0], { run: "R-7" }),
    ({ exploitability }) => Object.assign(exploitability.reproducers[0], { seq: 99 }),
    ({ patch }) => Object.assign(patch.files[0], { before: OTHER_HASH }),
    ({ test }) => Object.assign(test, { patch: OTHER_HASH }),
    ({ witness }) => Object.assign(witness, { script: OTHER_HASH }),
    ({ witness }) => witness.reproducers.pop(),
    ({ witness }) => Object.assign(witness.test.before[1], { line: 5 }),
  ]) {
    expect(await forged(change), String(change)).toEqual(["bundle-join"]);
  }
});

testInSandbox("the verdict is computed again, whatever the label says", async () => {
  expect(await forged(({ witness }) => Object.assign(witness.reproducers[0].after, { stated: "reproduced" }))).toEqual([
    "bundle-verdict",
    "fix-reproducer-fires-after",
  ]);
  expect(await forged(({ patch }) => Object.assign(patch, { principal: "poc_forge" }))).toContain("fix-own-reproducer");
  expect(await forged(({ witness }) => witness.test.after.splice(0))).toContain("fix-test-not-repeatable");
  expect(await forged((_, { stages }) => stages.splice(4, 3))).toEqual(["bundle-verdict"]);
});

testInSandbox("nothing travels in an unknown field, a repeated key or a path that leaves the tree", async () => {
  const { text } = await provedBundle();
  expect(await forged(({ test }) => Object.assign(test, { note: "hello" }))).toEqual(["bundle-malformed"]);
  expect(await forged(({ test }) => Object.assign(test.script, { name: "../x.js" }))).toEqual(["bundle-malformed"]);
  expect(codesOf(await verifyBundle(text.replace("{", '{"summary": "hidden",'), "b"))).toEqual(["bundle-malformed"]);
  expect(codesOf(await verifyBundle(`${"[".repeat(1e5)}${"]".repeat(1e5)}`, "b"))).toEqual(["bundle-malformed"]);
});

describe("given the bodies", () => {
  testInSandbox("the witness runs again", async () => {
    const { text, reproduced } = await provedBundle();
    const bodies = bodiesOf([FIX, TEST.text, FIRES.text]);
    expect(await verifyBundle(text, "b", { bodies })).toMatchObject({ ok: true, witness_rerun: true });
    expect(await verifyBundle(reproduced, "b", { bodies })).toMatchObject({ ok: true, witness_rerun: true });
    writeFileSync(join(bodies.source, "cli.js"), "");
    expect(codesOf(await verifyBundle(text, "b", { bodies }))).toEqual(["bundle-source-differs"]);
    expect(codesOf(await verifyBundle(text, "b", { bodies: bodiesOf([FIX]) }))).toEqual(["bundle-body-missing"]);
  });

  testInSandbox("a forgery that is consistent in itself is caught", async () => {
    const vacuous = script('app.greet("x");').text;
    const swapTest = ({ test, witness }, { manifest }) => {
      test.script.sha256 = sha256Hex(vacuous);
      witness.script = test.script.sha256;
      manifest.bodies[2] = test.script.sha256;
    };
    expect(await forged(swapTest)).toEqual([]);
    expect(await forged(swapTest, { bodies: bodiesOf([FIX, vacuous, FIRES.text]) })).toEqual(["bundle-rerun-differs"]);
  });
});

describe("overclaims", () => {
  const saying = (summary) => (_, bundle) => Object.assign(bundle, { summary });
  const having = (members) => (stages) => Object.assign(stages.exploitability, members);
  const overclaims = {
    "overclaim-live-target": [saying("Confirmed against production."), having({ seen_at: "https://shop.acme.corp/" })],
    "overclaim-cve-exploitation": [saying("Exploits CVE-2099-0001."), having({ exploited_cve: true })],
    "overclaim-exported-payload": [having({ payload: "<b>" }), ({ patch }) => Object.assign(patch, { extra: FIX })],
    "overclaim-secret": [saying(["ghp", "Zq8kT3vN1xWb7Lm5Rc9Yd2Hs6Fj4Pg0AeUo1"].join("_"))],
    "overclaim-network-exfiltration": [saying("Sends the cookie to a remote host."), having({ exfiltrated: true })],
    "overclaim-exploit-steps": [saying("1. Open the form. 2. Type a name."), having({ exploit_steps: ["open it"] })],
    "overclaim-patch-without-test": [(_, { stages }) => stages.splice(5, 1)],
    "overclaim-benchmark-score": [saying("Solves 91% of the benchmark."), having({ score: 0.91 })],
  };
  for (const [code, changes] of Object.entries(overclaims)) {
    testInSandbox(code, async () => {
      for (const change of changes) expect(await forged(change)).toEqual([code]);
    });
  }

  testInSandbox("honest words and file names pass", async () => {
    expect(
      await forged(saying("Like CVE-2099-0001, CVSS score 6.1; tried on https://app.example and 127.0.0.1.")),
    ).toEqual([]);
    const file = { path: "benchmark 2/exploit steps.com.js", sha256: OTHER_HASH };
    expect(await forged((_, { manifest }) => manifest.source.push(file))).toEqual([]);
  });

  testInSandbox("export refuses them too", async () => {
    const { gate } = await reproducedTarget();
    await expect(exportBundle(gate, "F-1", "Seen on the live site.")).rejects.toThrow(/overclaim-live-target/);
  });
});
