// What isolation and line tracing add to one run of a script, and what copying a tree adds to one request.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { findInterpreter } from "../../dist/sandbox/interpreters.js";
import { runSandboxed, sandboxProblem } from "../../dist/sandbox/run.js";
import { Runner } from "../../dist/sandbox/runner.js";
import { TreeView } from "../../dist/sandbox/view.js";
import { median, row, seconds, whole } from "../support.js";

const ROUNDS = 21;
const REACH_MS = 100;
const TREE_FILES = 5_000;
const PROGRAMS = {
  node: { path: "app.js", text: "function run() {\n  return 1;\n}\nrun();\n" },
  python: { path: "app.py", text: "def run():\n    return 1\nrun()\n" },
};

async function measureRuns(language, script) {
  const { executable, mounts } = await findInterpreter(language);
  const view = await TreeView.create([{ path: script.path, bytes: Buffer.from(script.text) }]);
  const runner = new Runner(view, { hidden: [] });
  const watch = { path: script.path, start_line: 2 };
  const ways = {
    bare: () => promisify(execFile)(executable, [join(view.mounts[0].source, script.path)], { env: {} }),
    async isolated() {
      const { status } = await runSandboxed({ command: [executable, script.path], view, mounts, hidden: [] });
      if (status !== 0) throw new Error(`The script ended with ${status}.`);
    },
    async traced() {
      const { trace } = await runner.script({ name: script.path, text: script.text }, { watch });
      if (trace.line !== 2) throw new Error("The line was not seen.");
    },
  };
  // The three take turns, so that a busy machine slows them alike.
  const times = { bare: [], isolated: [], traced: [] };
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [name, run] of Object.entries(ways)) times[name].push(1000 * (await seconds(run)));
  }
  await view.remove();
  const [bare, isolated, traced] = Object.values(times).map(median);
  row({
    work: `one ${language} script in the sandbox, traced and captured (median of ${ROUNDS})`,
    figure: `${whole(traced)} ms; ${whole(isolated)} ms without the tracer`,
    baseline: `${whole(bare)} ms for the same script outside`,
    result: `${whole(traced - bare)} ms added, ${whole(isolated - bare)} ms of it by isolation`,
    reach: `at most ${REACH_MS} ms added`,
    holds: traced - bare <= REACH_MS,
  });
}

async function measureCopy() {
  const bytes = Buffer.alloc(4_000, "x");
  const files = Array.from({ length: TREE_FILES }, (_, index) => ({ path: `m${index % 100}/f${index}.js`, bytes }));
  const elapsed = await seconds(async () => (await TreeView.create(files)).remove());
  row({
    work: `copying and removing a tree of ${whole(TREE_FILES)} files, once for each request`,
    figure: `${whole(1000 * elapsed)} ms`,
  });
}

const problem = await sandboxProblem();
if (problem) console.log(`Skipped. ${problem}`);
else {
  for (const [language, script] of Object.entries(PROGRAMS)) {
    await measureRuns(language, script).catch((error) => {
      if (error.code !== "no-interpreter") throw error;
      console.log(`Skipped. ${error.message}`);
    });
  }
  await measureCopy();
}
