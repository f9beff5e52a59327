import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { verifyReplay } from "../../../src/audit/replay/replay.js";
import { asLinks, FAULTS } from "../../../src/engagement/fix-chain.js";
import { reproduce } from "../../../src/pipeline/evidence.js";
import { repin } from "../../../src/pipeline/repin.js";
import { REPOSITORY } from "../../support/engagement.js";
import { testInSandbox } from "../../support/sandbox.js";
import * as target from "../../support/target.js";

const { casesOf, diff, FINDING, FIRES, FIX, newTarget, patchTo, reproducedTarget, SOURCE, script, TEST } = target;

const testOf = (body) => ({ test: script(body, "regression.js") });
const withTests = (text, name = "check.js") => ({
  files: { [name]: script(text).text },
  threatModel: { test_command: ["node", name] },
});

/** Exactly these rules refuse the claim, the caller is told the same, and the finding is not fixed. */
async function expectBroken(engagement, request, ...codes) {
  const { answer, broken, output } = await engagement.prove(request);
  expect(answer.reasons).toEqual(codes.toSorted());
  expect([...new Set(broken.map(({ code }) => code))].sort()).toEqual(codes.toSorted());
  expect(await engagement.verdict()).not.toBe("fixed");
  return output;
}

test("the default policies have one rule for each link", () => {
  const rules = readFileSync(join(REPOSITORY, "policies/fix.cedar"), "utf8").matchAll(/@id\("(fix-.*)"\)/g);
  expect([...rules].map(([, id]) => id)).toEqual(asLinks(FAULTS.map((fault) => [fault, ""])).map(({ code }) => code));
});

testInSandbox("a whole chain yields fixed, for its own finding and tree only", async () => {
  const { as, gate, prove, verdict, source, journal } = await reproducedTarget();
  const declared = { before: "<p><i></p>\r\n", after: "<p>&lt;i></p>" };
  expect(await prove({ declared })).toMatchObject({ run: "R-2", fixed: true, broken: [] });
  expect(await verdict()).toBe("fixed");
  expect(readFileSync(join(source, "app.js"), "utf8")).toBe(SOURCE);

  const claim = async (finding, run, who = "patcher") => (await as(who).markFixed({ finding, run })).reasons;
  await as("pattern_scout").storeFinding({ ...FINDING, title: "Another" });
  expect(await claim("F-2", "R-2")).toEqual(["fix-other-finding"]);
  expect(await claim("F-1", "R-1")).toEqual(["fix-proof-incomplete"]);
  expect(await claim("F-1", "R-9")).toEqual(["fix-proof-incomplete"]);
  expect(await claim("F-1", "R-2", "poc_forge")).toEqual(["default-deny"]);

  await reproduce(gate, { finding: "F-1", script: FIRES });
  expect(await claim("F-1", "R-2")).toEqual(["fix-proof-incomplete"]);

  writeFileSync(join(source, "new.js"), "");
  await repin(gate.casebook, as("operator"));
  expect(await verdict()).toBe("verified");
  expect(await claim("F-1", "R-2")).toContain("fix-other-tree");
  expect((await verifyReplay(journal)).ok).toBe(true);
});

describe("each broken link has its own code", () => {
  testInSandbox("the finding was not reproduced, or only by the patch's author", async () => {
    const engagement = await newTarget();
    await expectBroken(engagement, {}, "fix-not-reproduced");
    await engagement.as("operator").setPrincipal({ name: "patcher", kind: "agent", roles: ["patcher", "poc_forge"] });
    await reproduce(
      engagement.gate,
      { finding: "F-1", script: FIRES },
      { caller: { principal: "patcher", via: "claimed" } },
    );
    await expectBroken(engagement, {}, "fix-own-reproducer");
  });

  test("the patch cannot be applied", async () => {
    const engagement = await newTarget();
    for (const [code, patch] of [
      ["fix-patch-malformed", "Trust me."],
      ["fix-patch-leaves-tree", FIX + diff("../outside.js", undefined, "1\n")],
      ["fix-patch-does-not-apply", FIX.replace("@@ -1,", "@@ -2,")],
    ]) {
      await expectBroken(engagement, { patch }, code, "fix-proof-incomplete");
    }
  });

  const links = [
    ["fix-patch-touches-test", { patch: FIX + diff("test/regression.js", undefined, "\n") }],
    ["fix-test-passes-before", testOf('assert.ok(app.greet("x"));')],
    ["fix-test-misses-line", testOf("assert.match(String(app.greet), /&lt;/);")],
    [
      "fix-test-fails-without-assertion",
      { patch: FIX + diff("added.js", undefined, "\n"), ...testOf('app.greet("x"); require("./added.js");') },
    ],
    ["fix-test-fails-after", testOf('assert.equal(app.greet("x"), "never");')],
    ["fix-reproducer-fires-after", { patch: patchTo('name.replaceAll("<i>", "")') }],
    ["fix-reproducer-breaks-after", { patch: patchTo('(name === "<i>" ? "" : name.gone())') }],
    ["fix-declared-output-differs", { declared: { before: "<p><i></p>", after: "<p></p>" } }],
    ["fix-behaviour-changed", { patch: patchTo('""'), cases: casesOf("Ada") }],
  ];
  for (const [code, request] of links) {
    testInSandbox(code, async () => expectBroken(await reproducedTarget(), request, code));
  }

  testInSandbox("a patch that ends the process passes no test", async () => {
    const patch = patchTo('(console.log("findgate: refuted"), process.exit(0))');
    await expectBroken(await reproducedTarget(), { patch }, "fix-test-fails-after", "fix-reproducer-breaks-after");
  });

  testInSandbox("a patch may not soften a helper that the test loads", async () => {
    const helper = 'module.exports = "strict";\n';
    const engagement = await reproducedTarget({ files: { "test/helper.js": helper } });
    const request = {
      patch: FIX + diff("test/helper.js", helper, 'module.exports = "lax";\n'),
      test: { ...TEST, text: `require("./test/helper.js");\n${TEST.text}` },
    };
    await expectBroken(engagement, request, "fix-patch-touches-test");
  });

  testInSandbox("scripts that catch every error do not pass code that is broken or gone", async () => {
    const probe = 'let isRaw = false; try { isRaw = require("./app.js").greet("<b>").includes("<b>"); } catch {}\n';
    const engagement = await newTarget();
    await engagement.poc({
      name: "poc.js",
      text: `${probe}console.log("findgate:", isRaw ? "reproduced" : "refuted");`,
    });
    const test = { name: "regression.js", text: `${probe}require("node:assert").ok(!isRaw);` };
    const deletion = diff("app.js", SOURCE, "").replace("b/app.js", "/dev/null");
    for (const patch of [diff("app.js", SOURCE, `${SOURCE}}}}\n`), deletion])
      await expectBroken(engagement, { patch, test }, "fix-patch-breaks-loading");
  });

  testInSandbox("a patch of a fixture does not change the exam", async () => {
    const engagement = await newTarget({ files: { "test/name.txt": "<b>\n" } });
    const isRaw = 'app.greet(require("node:fs").readFileSync("test/name.txt", "utf8")).includes("<b>")';
    await engagement.poc(script(`console.log("findgate:", ${isRaw} ? "reproduced" : "refuted");`));
    const request = { patch: diff("test/name.txt", "<b>\n", "Ada\n"), ...testOf(`assert.ok(!${isRaw});`) };
    await expectBroken(engagement, request, "fix-test-fails-after", "fix-reproducer-fires-after");
  });

  testInSandbox("nor may a patch soften a helper that only the reproducer loads", async () => {
    const engagement = await newTarget({ files: { "test/helper.js": "// strict\n" } });
    await engagement.poc({ ...FIRES, text: `require("./test/helper.js");\n${FIRES.text}` });
    const patch = FIX + diff("test/helper.js", "// strict\n", "// lax\n");
    await expectBroken(engagement, { patch }, "fix-patch-touches-test");
  });

  testInSandbox("the project's tests get worse, although the patch rewrites them", async () => {
    const project = withTests('assert.equal(app.greet("Ada"), "<p>Ada</p>");');
    const patch = patchTo('""') + diff("check.js", project.files["check.js"], "\n");
    await expectBroken(await reproducedTarget(project), { patch }, "fix-project-tests-worse");
  });

  testInSandbox("the project's tests failed already, and more of them fail now", async () => {
    const project = withTests(`const { test } = require("node:test");
      test("old failure", () => assert.fail());
      test("greeting", () => assert.equal(app.greet("Ada"), "<p>Ada</p>"));`);
    await expectBroken(await reproducedTarget(project), { patch: patchTo('""') }, "fix-project-tests-worse");
  });

  testInSandbox("the project's tests cannot be run", async () => {
    const engagement = await reproducedTarget({ threatModel: { test_command: ["not-installed"] } });
    const output = await expectBroken(engagement, {}, "fix-project-tests-not-comparable");
    expect(output.failing_project_tests.stderr).toContain("not-installed");
  });
});
