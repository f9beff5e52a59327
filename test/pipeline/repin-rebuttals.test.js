import { join } from "node:path";
import { expect, test } from "vitest";
import { triageFindings } from "../../src/pipeline/triage.js";
import { newEngagement } from "../support/engagement.js";
import { edit, importLogs, lastWord, places, repin, scanOf } from "../support/scans.js";
import { scratch, writeFiles } from "../support/scratch.js";

const ROUTES = {
  "app.js": [
    'const { exec } = require("node:child_process");',
    'const app = require("express")();',
    'app.get("/a", (req, res) => {',
    "  const count = Number.parseInt(req.query.count, 10);",
    '  exec("ping -c " + count + " localhost");',
    "});",
    "function list(folder) {",
    '  exec("ls " + folder);',
    "}",
    'list("/tmp");',
    "",
  ].join("\n"),
};

async function withRebuttals(files = ROUTES, options = {}) {
  const acme = await newEngagement(files, options);
  await importLogs(acme, scanOf(files, /exec\(/, { properties: { cwe: "CWE-78" } }));
  expect(await triageFindings(acme.gate)).toMatchObject({ kept: 0, denied: 0 });
  return acme;
}

test("rebuttals are proved again in the same entry, and fall when a sanitizer goes or a caller comes", async () => {
  const acme = await withRebuttals();
  const before = acme.entries().length;
  edit(acme, "app.js", /^/, "// Routes\n");
  expect(await repin(acme)).toMatchObject({ moved: ["F-1", "F-2"], proved_again: ["F-1", "F-2"], reopened: [] });
  expect(acme.entries()).toHaveLength(before + 1);
  expect(await places(acme)).toEqual(["F-1 app.js:6 withheld", "F-2 app.js:9 withheld"]);
  expect(acme.run(["verify", "--replay", "--source", acme.source]).status).toBe(0);

  edit(acme, "app.js", "Number.parseInt(req.query.count, 10)", "req.query.count");
  expect(await repin(acme)).toMatchObject({ proved_again: ["F-2"], reopened: [{ finding: "F-1" }] });
  expect(await acme.engagement.show("F-1")).toMatchObject({
    advocate: null,
    withheld: false,
    waiting: { reason: "reopened" },
  });
  expect(await lastWord(acme, "F-1")).toMatch(/Reopened\. Its rebuttal does not hold under the new tree\. No proof/);

  edit(acme, "app.js", /$/, 'app.get("/b", (req) => list(req.query.folder));\n');
  expect(await repin(acme)).toMatchObject({ proved_again: [], reopened: [{ finding: "F-2" }] });
  writeFiles(acme.source, ROUTES);
  await repin(acme);
  expect(await places(acme)).toEqual(["F-1 app.js:5", "F-2 app.js:8"]);
});

test("a new threat model is held against the rebuttals too, and moves the scope", async () => {
  const files = { "app.js": ROUTES["app.js"].replace("Number.parseInt(", 'require("acme").clean(') };
  const sanitizers = [{ function: "acme.clean", weakness: "command" }];
  const threatModel = join(scratch({ "model.json": JSON.stringify({ sanitizers }) }), "model.json");
  const acme = await withRebuttals(files, { threatModel });
  const { tree } = acme.gate.casebook.state;

  const result = await repin(acme, { threat_model: { scope: { exclude: ["app.js"] } } });
  expect(result).toMatchObject({
    proved_again: ["F-2"],
    reopened: [{ finding: "F-1", reason: expect.stringContaining("new threat model") }],
  });
  expect((await acme.engagement.show("F-1")).in_scope).toBe(false);
  expect(acme.gate.casebook.state.tree).toBe(tree);
  expect((await acme.as("operator").pinThreatModel({ threat_model: { sink: [] } })).message).toContain("no such key");
  expect((await acme.as("static_hunter").pinThreatModel()).decision).toBe("deny");
});
