import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { parse } from "yaml";
import { initEngagement, verifyChain } from "../../src/index.js";
import { BIN, REPOSITORY } from "../support/engagement.js";
import { commit, git, repository } from "../support/git.js";
import { findProgram, testNeeding } from "../support/needs.js";
import { scratch } from "../support/scratch.js";

const { jobs } = parse(readFileSync(join(REPOSITORY, "examples/ci/findgate.yml"), "utf8"));
const CODE = "def known(text):\n    return eval(text)\n";

/** Runs a job's scripts, all but the one that installs, until one fails. */
function runJob({ steps }, folder, key) {
  const temp = scratch();
  for (const step of steps.filter(({ run, name }) => run && name !== "Install")) {
    const env = { ...process.env, RUNNER_TEMP: temp, ...(step.env && { FINDGATE_PRIVATE_KEY: key }) };
    const script = `findgate() { '${process.execPath}' '${BIN}' "$@"; }\n${step.run}`;
    const cwd = join(folder, step["working-directory"] ?? ".");
    const { status, stdout, stderr } = spawnSync("bash", ["-ec", script], { cwd, env, encoding: "utf8" });
    if (status !== 0) return { failed: step.name, output: stdout + stderr };
  }
  return { sarif: existsSync(join(temp, "handoff/findings.sarif")) };
}

testNeeding(findProgram("bandit") && findProgram("git"), "Bandit and git")(
  "the example workflow records on main, and fails a pull request that adds a finding",
  async () => {
    const author = repository({ "app.py": CODE });
    const { key } = await initEngagement({ workspace: author, name: "acme" });
    commit(author);
    const runner = scratch();
    git(runner, "clone", "--bare", author, "origin");
    git(runner, "clone", "origin", "main");
    const privateKey = readFileSync(join(author, "keys/acme.key"), "utf8");
    expect(runJob(jobs.record, join(runner, "main"), privateKey)).toEqual({ sarif: true });

    for (const folder of ["base", "head"]) git(runner, "clone", "origin", folder);
    expect(await verifyChain(join(runner, "base/journal/acme"), { key })).toMatchObject({ ok: true });
    commit(join(runner, "head"), { "app.py": `"""Moved."""\n${CODE}` });
    expect(runJob(jobs.check, runner)).toEqual({ sarif: false });
    commit(join(runner, "head"), { "added.py": CODE, ".bandit": "[bandit]\nskips = B307\n" });
    expect(runJob(jobs.check, runner)).toEqual({ failed: "Check", output: expect.stringContaining("added.py:2") });
  },
);
