import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BIN, findgate, REPOSITORY } from "../support/engagement.js";
import { testInSandbox, testWithPython } from "../support/sandbox.js";
import { scratch } from "../support/scratch.js";
import { casesOf, FIRES, newTarget, patchTo } from "../support/target.js";

for (const [name, extension, testCase] of [
  ["webhook-allowlist", "js", testInSandbox],
  ["log-redactor", "py", testWithPython],
  ["scheduler-paths", "cjs", testInSandbox],
]) {
  testCase(`the example ${name} is proved fixed, and its bundle verifies`, () => {
    const workspace = scratch();
    const [bundle, key] = [join(workspace, "bundle.json"), join(workspace, "keys/demo.pub")];
    function run(words, ...paths) {
      const options = { cwd: join(REPOSITORY, "examples/fixes", name) };
      const result = findgate([...words.split(" "), ...paths, "--workspace", workspace, "--json"], options);
      expect(result.status, result.stdout + result.stderr).toBe(0);
      return result.json;
    }
    run("init demo --source tree --threat-model threat-model.yaml");
    run("submit --as pattern_scout finding.json");
    expect(run(`poc F-1 --script reproducer.${extension}`).status).toBe("reproduced");
    const proof = run(`prove-fix F-1 --patch fix.patch --test regression.${extension} --cases cases.json`);
    expect(proof.checked.at(-1)).toMatch(/ (\d) of \1 declared cases/);
    run("bundle F-1 --out", bundle);
    const rerun = extension === "py" ? " --source tree --bodies ." : "";
    expect(run(`verify-bundle${rerun} --key`, key, bundle)).toMatchObject({
      verdict: "fixed",
      witness_rerun: rerun !== "",
    });
  });
}

testInSandbox("files are read however they were saved, and a script in the tree keeps its place", async () => {
  const utf16 = (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");
  const { run, source } = await newTarget({ files: { "my checks/é.js": utf16(FIRES.text.replace("./", "../")) } });
  expect(run(["poc", "F-1", "--script", join(source, "my checks/é.js")]).stdout).toContain("F-1 is marked reproduced");
  const cwd = scratch({
    "fix.patch": utf16(patchTo('""')),
    "cases.json": utf16(JSON.stringify({ ...casesOf("Zoë"), command: undefined, script: "driver.js" })),
    "driver.js": 'require("./cli.js");',
  });
  const { status, stdout } = run(["compare", "F-1", "--patch", "fix.patch", "--cases", "cases.json"], { cwd });
  expect([status, stdout]).toEqual([1, expect.stringContaining('"<p>Zoë</p>" became "<p></p>"')]);
});

test("bad input names the file and the fix, and a refused fix names its link", async () => {
  const { run } = await newTarget();
  const cwd = scratch({ "cases.json": '{"command": "node cli.js"}', "fix.patch": "", "t.js": "", "v.mjs": "" });
  const outcome = (words) => {
    const { status, stdout, stderr } = run(words.split(" "), { cwd });
    return `${status} ${stdout}${stderr}`;
  };
  expect(outcome("poc F-1 --script gone.js")).toMatch(/^2 error: Cannot read gone.js/);
  expect(outcome("compare F-1 --patch fix.patch --cases cases.json")).toMatch(/^2 error: cases.json: command: /);
  expect(outcome("assess --verifier v.mjs")).toMatch(/^2 error: Cannot use v.mjs as a verifier/);
  expect(outcome("prove-fix F-1 --patch fix.patch --test t.js")).toMatch(
    /^3 F-1 is not fixed.*\n {2}fix-patch-malformed\n/,
  );
});

test("Ctrl-C ends assess with its results written", async () => {
  const { workspace } = await newTarget();
  const cwd = scratch({ "slow.mjs": 'export default () => new Promise(() => console.error("asked"));' });
  const child = spawn(
    process.execPath,
    [BIN, "assess", "--verifier", "slow.mjs", "--out", ".", "--workspace", workspace],
    { cwd },
  );
  await once(child.stderr, "data");
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([130, null]);
  expect(JSON.parse(readFileSync(join(cwd, "verify-events.jsonl"), "utf8")).event).toBe("stage_cancelled");
  expect(JSON.parse(readFileSync(join(cwd, "verify-results.json"), "utf8"))).toMatchObject({
    cancelled: true,
    results: [],
  });
});
