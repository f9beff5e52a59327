import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pinTree } from "../../src/source/manifest.js";
import { newEngagement } from "../support/engagement.js";
import { aLog, dismiss, importLogs, scanFile, scanOf } from "../support/scans.js";
import { scratch } from "../support/scratch.js";

const CODE = "def known(x):\n    eval(x)\n    return 1\ndef dismissed(y):\n    eval(y)\n    return 2\n";

/** An engagement without its private key, as a pull request has it. */
async function onMain() {
  const acme = await newEngagement({ "a.py": CODE });
  await importLogs(acme, scanOf({ "a.py": CODE }, /eval/));
  await dismiss(acme, "F-2");
  rmSync(join(acme.workspace, "keys/acme.key"));
  const check = (code, ...args) => {
    const files = { "a.py": code };
    return acme.run(["check", scanFile(scanOf(files, /eval/)), "--source", scratch(files), "--json", ...args]);
  };
  return { ...acme, check };
}

test("passes moved or deleted code, fails on a new or reopened finding, and writes nothing", async () => {
  const { check, workspace } = await onMain();
  const snapshot = async () => (await pinTree(workspace, { workspace: scratch() })).manifest;
  const before = await snapshot();

  expect(check(`import os\n${CODE}`)).toMatchObject({ status: 0, json: { ok: true, known: 2 } });
  expect(check(CODE.replace("    eval(y)\n", "")).status).toBe(0);
  const added = `${CODE}def added(y):\n    eval(y)\n`;
  expect(check(added, "--fail-on", "high")).toMatchObject({
    status: 1,
    json: { new: [{ location: { start_line: 8 } }] },
  });
  expect(check(added, "--fail-on", "critical")).toMatchObject({ status: 0, json: { new: [{ fails: false }] } });
  expect(check(CODE.replace("eval(y)", "eval(y + z)"))).toMatchObject({
    status: 1,
    json: { new: [], reopened: [{ id: "F-2" }] },
  });
  expect(await snapshot()).toEqual(before);
});

test("fails on a scan that is missing, cut off, failed or partial", async () => {
  const { run } = await onMain();
  const errors = [{ level: "error", message: { text: "Cannot parse a.py" } }];
  const partial = scanFile(
    aLog([], { invocations: [{ executionSuccessful: true, toolExecutionNotifications: errors }] }),
  );
  const failed = scanFile(aLog([], { invocations: [{ executionSuccessful: false }] }));
  const { status, json } = run(["check", "nothing.sarif", scanFile(aLog([]).slice(0, -5)), failed, partial, "--json"]);
  expect(status).toBe(1);
  expect(json.problems).toEqual(
    [/no such file/, /ends too early/, /failed scan/, /partial scan/].map((it) => expect.stringMatching(it)),
  );
  expect(run(["check", partial, "--allow-partial"]).status).toBe(0);
});
