import { describe, expect, test } from "vitest";
import { readTrace } from "../../src/sandbox/trace.js";
import { runnerOf, testInSandbox, testWithPython } from "../support/sandbox.js";
import { scratch } from "../support/scratch.js";

const lines = (...parts) => `${parts.join("\n")}\n`;

const NODE_BODY = lines(
  "function run(input) {",
  "  check(input);",
  "  return input.toUpperCase();",
  "  // nothing to run",
  "}",
  'function check(input) { if (input === "bad") throw new Error("refused"); }',
  "const shout = (text) => text.repeat(2);",
  "function strict(input) { assert.ok(input); }",
);
const NODE_TREE = {
  "src/app.js": `${NODE_BODY}const assert = require("node:assert");\nmodule.exports = { run, shout, strict };\n`,
  "src/café app.mjs": `\uFEFF${NODE_BODY}import assert from "node:assert";\nexport { run, shout };`.replaceAll(
    "\n",
    "\r\n",
  ),
  "quit.js": "exports.quit = () => process.exit(0);",
  "cli.js": "console.log(process.argv[2]);",
};
const APP = 'const app = require("./src/app.js"); const assert = require("node:assert");';

const PYTHON_TREE = {
  "quit.py": lines("import os, sys", "def politely(): sys.exit()", "def at_once(): os._exit(0)"),
  "pkg/app.py": lines(
    "def run(text):",
    "    check(text)",
    "    return text.upper()",
    "    # nothing to run",
    "",
    "def check(text):",
    '    if text == "bad": raise ValueError("refused")',
    "def shout(text): return text * 2",
    "def strict(text): assert text",
    "@staticmethod",
    "def view(text):",
    "    return text",
  ),
};

async function traceOf(tree, script, path, line, isTest = false) {
  const runner = await runnerOf(tree);
  return (await runner.script(script, { watch: { path, start_line: line }, isTest })).trace;
}

describe("Node", () => {
  const reached = async (text, line = 3, path = "src/app.js") =>
    (await traceOf(NODE_TREE, { name: "poc.js", text }, path, line)).line;
  const failure = async (text) =>
    (await traceOf(NODE_TREE, { name: "fix.test.js", text }, "src/app.js", 3, true)).failure;

  testInSandbox("a line is seen in CommonJS, in a module with a BOM and CRLF, and in a child process", async () => {
    expect(await reached(`${APP} app.run("x")`)).toBe(3);
    expect(await reached('import { run } from "./src/café app.mjs"; run("x")', 3, "src/café app.mjs")).toBe(3);
    const child = 'require("node:child_process").execFileSync("node", ["cli.js", "x"])';
    expect(await reached(child, 1, "cli.js")).toBe(1);
  });

  testInSandbox("loading, a throw before the line, and printing an event do not reach it", async () => {
    expect(await reached(APP)).toBeNull();
    expect(await reached(`${APP} try { app.run("bad") } catch {}`)).toBeNull();
    expect(await reached(`console.log('["line",3]'); console.error('["line",3]')`)).toBeNull();
  });

  testInSandbox("a function on one line must be called, not only defined", async () => {
    expect(await reached(APP, 7)).toBeNull();
    expect(await reached(`${APP} app.shout("x")`, 7)).toBe(7);
    expect(await reached('import "./src/café app.mjs"', 7, "src/café app.mjs")).toBeNull();
  });

  testInSandbox("a line is seen in a worker thread, and at the end of a long file", async () => {
    expect(await reached('new (require("node:worker_threads").Worker)("./cli.js")', 1, "cli.js")).toBe(1);
    const long = { "long.js": "String(1);\n".repeat(1500) };
    expect((await traceOf(long, { name: "poc.js", text: 'require("./long.js")' }, "long.js", 1500)).line).toBe(1500);
  });

  testInSandbox("node --test runs as it would untraced, and its tests are traced", async () => {
    const runner = await runnerOf({
      ...NODE_TREE,
      "app.test.js": `${APP} require("node:test")("t", () => app.run("x"));`,
    });
    const { status, trace } = await runner.command(["node", "--test"], {
      watch: { path: "src/app.js", start_line: 3 },
    });
    expect([status, trace.line]).toEqual([0, 3]);
  });

  testInSandbox("a script's kind of module follows from its code, not from text in its strings", async () => {
    expect(await reached(`${APP} app.run(\`\nimport os\n\`)`)).toBe(3);
    const tree = { ...NODE_TREE, "package.json": '{"type": "commonjs"}' };
    const text = '(await import("./src/app.js")).run("x")';
    expect((await traceOf(tree, { name: "poc.js", text }, "src/app.js", 3)).line).toBe(3);
  });

  testInSandbox("other code under the file's name, or in its place, does not count", async () => {
    const text = 'require("node:vm").runInThisContext("\\n\\nconsole.log(1)", { filename: "/tree/src/app.js" })';
    expect(await reached(text)).toBeNull();
    const impostor = { name: "src/app.js", text: "\n\nconsole.log(1)" };
    expect((await traceOf(NODE_TREE, impostor, "src/app.js", 3)).line).toBeNull();
  });

  testInSandbox("a comment is reported as holding no code", async () => {
    const trace = await traceOf(NODE_TREE, { name: "poc.js", text: `${APP} app.run("x")` }, "src/app.js", 4);
    expect(trace).toMatchObject({ line: null, no_code: true });
  });

  testInSandbox("an assertion is told apart, also when a runner or the test catches it", async () => {
    expect(await failure(`${APP} assert.equal(app.run("x"), "x")`)).toBe("assertion");
    expect(await failure(`${APP} require("node:test")("t", async () => assert.ok(false))`)).toBe("assertion");
    expect(await failure(`${APP} assert.rejects(async () => {}).catch(() => process.exit(1))`)).toBe("assertion");
  });

  testInSandbox("an import error or a crash is not an assertion, whatever it prints or caught before", async () => {
    expect(await failure(`${APP} try { assert.ok(false) } catch {} require("./gone.js")`)).toBe("import");
    expect(await failure('import { gone } from "./src/café app.mjs"')).toBe("import");
    expect(await failure(`${APP} require("node:test")("t", () => require("gone"))`)).toBeNull();
    expect(await failure(`${APP} require("node:test")("t", () => app.strict(false))`)).toBeNull();
    expect(await failure(`${APP} app.gone()`)).toBe("error");
    expect(await failure(`${APP} app.strict(false)`)).toBe("error");
    expect(await failure('console.error("AssertionError [ERR_ASSERTION]"); process.exit(1)')).toBeNull();
  });

  testInSandbox("an exit from the audited code is told from the script's own", async () => {
    expect(await failure('require("./quit.js").quit()')).toBe("exit");
    expect(await failure(`${APP} process.exit(0)`)).toBeNull();
  });

  testInSandbox("watching a test does not swallow an error that passes through native code", async () => {
    expect(await failure('require("node:vm").runInNewContext("null.x")')).toBe("error");
  });

  testInSandbox("the code that ran is hashed, installed packages too", async () => {
    const root = scratch({ "node_modules/left/index.js": "" });
    const runner = await runnerOf(NODE_TREE, { dependenciesFrom: root });
    const { trace } = await runner.script({ name: "poc.js", text: `${APP} require("left")` });
    expect(trace.loaded.map(({ path }) => path)).toEqual(["node_modules/left/index.js", "poc.cjs", "src/app.js"]);
    expect(trace.loaded[0].sha256).toMatch(/^e3b0c442/);
  });
});

describe("Python", () => {
  const IMPORT = "from pkg import app";
  const reached = async (text, line = 3) =>
    (await traceOf(PYTHON_TREE, { name: "checks/poc.py", text }, "pkg/app.py", line)).line;
  const failure = async (text) =>
    (await traceOf(PYTHON_TREE, { name: "test_fix.py", text }, "pkg/app.py", 3, true)).failure;

  testWithPython("a line is seen in the script, in a thread and in a child process", async () => {
    expect(await reached(`${IMPORT}; app.run("x")`)).toBe(3);
    expect(await reached(`${IMPORT}; import threading; threading.Thread(target=app.run, args=["x"]).start()`)).toBe(3);
    expect(await reached(`import subprocess; subprocess.run(["python3", "-c", "${IMPORT}; app.run('x')"])`)).toBe(3);
  });

  testWithPython("importing, a throw before the line, and code under the file's name do not reach it", async () => {
    expect(await reached(`${IMPORT}; print('["line",3]')`)).toBeNull();
    expect(await reached(`${IMPORT}; app.run("bad")`)).toBeNull();
    expect(await reached('exec(compile("def run():\\n\\n    1\\nrun()", "/tree/pkg/app.py", "exec"))')).toBeNull();
  });

  testWithPython("a function on one line must be called, not only defined", async () => {
    expect(await reached(IMPORT, 8)).toBeNull();
    expect(await reached(`${IMPORT}; app.shout("x")`, 8)).toBe(8);
    expect(await reached(IMPORT, 1)).toBeNull();
    expect(await reached(`${IMPORT}; app.run("x")`, 1)).toBe(1);
    expect(await reached(IMPORT, 11)).toBeNull();
    expect(await reached(`${IMPORT}; app.view.__func__("x")`, 11)).toBe(11);
  });

  testWithPython("a test that is only defined is run, as a function and as a TestCase", async () => {
    const runner = await runnerOf(PYTHON_TREE);
    const options = { watch: { path: "pkg/app.py", start_line: 3 }, isTest: true };
    for (const opening of ["def test_run():", "import unittest\nclass T(unittest.TestCase):\n def test(self):"]) {
      const run = (expected) => {
        const text = lines(IMPORT, `${opening} assert app.run("x") == "${expected}"`);
        return runner.script({ name: "test_fix.py", text }, options);
      };
      expect(await run("x")).toMatchObject({ status: 1, trace: { line: 3, failure: "assertion" } });
      expect(await run("X")).toMatchObject({ status: 0, trace: { line: 3 } });
    }
  });

  testWithPython("an assertion is told from an import error and from a crash", async () => {
    const inUnittest = (body) =>
      lines("import unittest", "class T(unittest.TestCase):", `    def test(self): ${body}`, "unittest.main()");
    expect(await failure(`${IMPORT}; assert app.run("x") == "x"`)).toBe("assertion");
    expect(await failure(inUnittest("self.assertEqual(1, 2)"))).toBe("assertion");
    expect(await failure(inUnittest("import gone"))).toBe("import");
    expect(await failure("from pkg.app import gone")).toBe("import");
    expect(await failure(`${IMPORT}; app.strict("")`)).toBe("error");
  });

  testWithPython(
    "an exit from the audited code is told from the script's own, and from one that it catches",
    async () => {
      expect(await failure("import quit; quit.politely()")).toBe("exit");
      expect(await failure("import quit; quit.at_once()")).toBe("exit");
      expect(await failure(lines("import quit", "try: quit.politely()", "except SystemExit: exit()"))).toBeNull();
    },
  );

  testWithPython("a virtual environment in the tree lends its packages", async () => {
    const root = scratch({ ".venv/pyvenv.cfg": "", ".venv/lib/python3.9/site-packages/left.py": "print('left')" });
    const runner = await runnerOf(PYTHON_TREE, { dependenciesFrom: root });
    const { stdout, trace } = await runner.script({ name: "poc.py", text: "import left" });
    expect(stdout).toBe("left\n");
    expect(trace.loaded.map(({ path }) => path)).toEqual([".venv/lib/python3.9/site-packages/left.py", "poc.py"]);
  });
});

test("a damaged log, or a line outside the watched ones, yields nothing", () => {
  const log = Buffer.from(lines('["line",9]', '["line","3"]', '["uncaught","pride"]', '["loaded",{}]', '["li', "null"));
  const trace = readTrace(log, { path: "a.js", start_line: 3 });
  expect(trace).toEqual({ line: null, no_code: false, failure: null, loaded: [] });
});
