import { expect } from "vitest";
import { proveFix, reproduce } from "../../src/pipeline/evidence.js";
import { aFinding, newEngagement } from "../support/engagement.js";
import { testInSandbox } from "../support/sandbox.js";
import { reportOn } from "./handoff.js";

const SOURCE = "exports.mayEnter = (role) => {\n  return role !== 'guest';\n};\n";
const PATCH = `--- a/door.js
+++ b/door.js
@@ -1,3 +1,3 @@
 exports.mayEnter = (role) => {
-  return role !== 'guest';
+  return role === 'admin';
 };
`;
const ENTERS = 'require(process.cwd() + "/door.js").mayEnter("nobody")';

testInSandbox("a fixed finding is still handed over, with its reproducer, its proof and the patch", async () => {
  const engagement = await newEngagement({ "door.js": SOURCE });
  const location = { path: "door.js", start_line: 2 };
  const citations = [{ type: "code", ...location, quote: "role !== 'guest'" }];
  await engagement.as("pattern_scout").storeFinding(aFinding({ cwes: ["CWE-863"], location, citations }));
  const script = { name: "enter.js", text: `console.log("findgate:", ${ENTERS} ? "reproduced" : "refuted");` };
  const test = { name: "regression.js", text: `require("node:assert").equal(${ENTERS}, false);` };
  await reproduce(engagement.gate, { finding: "F-1", script });
  await proveFix(engagement.gate, { finding: "F-1", patch: PATCH, test });

  const { predicate, markdown } = await reportOn(engagement);
  expect(predicate.findings).toMatchObject([
    { verdict: "fixed", reviewed: true, fix: { run: "R-2" }, runs: [{ kind: "reproducer" }, { kind: "fix_proof" }] },
  ]);
  expect(markdown).toContain("The pinned tree still has the fault.");
  expect(markdown).toMatch(/\*\*Reproducer R-1\*\*: reproduced.*executed line 2.*findgate: reproduced/s);
  expect(markdown).toMatch(/\*\*Fix proof R-2\*\*: accepted.*failed an assertion before the patch/s);
  expect(markdown).toContain(PATCH);
});
