import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { watchFor } from "../../../src/gate/evidence/watch.js";
import { REPOSITORY } from "../../support/engagement.js";
import { runnerOf, testInSandbox, viewOf } from "../../support/sandbox.js";
import { scratch } from "../../support/scratch.js";

/** Whether a script executes the lines of a file that begin with `from` and, if given, end with `to`. */
async function tracer(files, path, name, options) {
  const runner = await runnerOf(files, options);
  const lineOf = (text) => files[path].split("\n").findIndex((line) => line.includes(text)) + 1;
  return async (text, from, to = from) => {
    const script = { name, text };
    const watch = await watchFor({ path, start_line: lineOf(from), end_line: lineOf(to) }, script, runner.view);
    const { status, stderr, trace } = await runner.script(script, { watch });
    expect(status, stderr).toBe(0);
    return trace.line !== null;
  };
}

const APP = `exports.find = (db, name) => {
  if (!name) return;
  db.query(
    \`SELECT * FROM people
      WHERE name = '\${name}'\`,
    // nothing to run
    name.length > 9
      ? "long"
      : "short",
  );
  db.each(name, (row) => {
    console.log(row);
  });
};
exports.options = () => ({
  host: "example.com",
  rejectUnauthorized: false,
});
`;
const LOAD = 'const app = require("./app.js"); const db = { query() {}, each() {} };';
const FIND = `${LOAD} app.find(db, "x");`;

testInSandbox("a line runs with the statement that it continues, unless that might skip it", async () => {
  const reaches = await tracer({ "app.js": APP }, "app.js", "poc.js");
  expect(await reaches(FIND, "WHERE")).toBe(true);
  expect(await reaches(`${LOAD} app.find(db, "");`, "WHERE")).toBe(false);
  expect(await reaches(`${LOAD} app.options();`, "rejectUnauthorized")).toBe(true);
  expect(await reaches(FIND, "rejectUnauthorized")).toBe(false);
  expect(await reaches(FIND, '"long"')).toBe(false);
  expect(await reaches(FIND, "// nothing")).toBe(false);
});

testInSandbox("loading a file does not run the lines that open a function", async () => {
  const reaches = await tracer({ "app.js": APP }, "app.js", "poc.js");
  expect(await reaches(LOAD, "exports.find")).toBe(false);
  expect(await reaches(LOAD, "exports.find", "WHERE")).toBe(false);
  expect(await reaches(FIND, "exports.find")).toBe(true);
  expect(await reaches(FIND, "db.each")).toBe(true);
});

testInSandbox("a program without an extension is traced by its first line", async () => {
  const reaches = await tracer({ "bin/tool": "#!/usr/bin/env node\neval(process.argv[2]);\n" }, "bin/tool", "poc.js");
  expect(await reaches('require("node:child_process").execFileSync("bin/tool", ["1"]);', "eval")).toBe(true);
});

const TYPED = `import { join } from "node:path";
interface Options { root: string }
export function locate(name: string, options: Options): string {
  if (name === "") return "";
  const path: string = join(options.root, name);
  return path;
}
export const run = (code: string): unknown => eval(code);
`;

async function expectTypeScriptTraced(type) {
  const dependenciesFrom = scratch();
  symlinkSync(join(REPOSITORY, "node_modules"), join(dependenciesFrom, "node_modules"));
  const files = { "app.ts": TYPED, "package.json": JSON.stringify({ type }) };
  const reaches = await tracer(files, "app.ts", "poc.ts", { dependenciesFrom });
  const locating = (name) => `import { locate } from "./app"; locate("${name}" as string, { root: "/" });`;
  expect(await reaches(locating("x"), "const path")).toBe(true);
  expect(await reaches(locating(""), "const path")).toBe(false);
  expect(await reaches('import "./app";', "function locate")).toBe(false);
  expect(await reaches(locating("x"), "eval")).toBe(false);
  expect(await reaches('import { run } from "./app"; run("1");', "eval")).toBe(true);
}

testInSandbox("TypeScript is traced through the project's tsx, as a module", () => expectTypeScriptTraced("module"));
testInSandbox("TypeScript is traced through tsx as CommonJS too", () => expectTypeScriptTraced("commonjs"));

test.skipIf(process.features.typescript)("TypeScript that nothing loads is not run, with what to install", async () => {
  const watching = watchFor({ path: "app.ts", start_line: 5 }, { name: "poc.js" }, await viewOf({ "app.ts": TYPED }));
  await expect(watching).rejects.toMatchObject({
    code: "unsupported-language",
    message: expect.stringContaining("Install tsx"),
  });
});
