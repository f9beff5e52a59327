import { existsSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Runner } from "../../src/sandbox/runner.js";
import { TreeView } from "../../src/sandbox/view.js";
import { runnerOf, testInSandbox, viewOf } from "../support/sandbox.js";
import { scratch } from "../support/scratch.js";

test("a change is undone even if its user throws, and a removed view leaves nothing", async () => {
  const view = await viewOf({ kept: "1", gone: "2" });
  const changes = new Map(Object.entries({ kept: Buffer.from("3"), gone: undefined, "new/file": Buffer.from("4") }));
  await expect(view.changed(changes, () => Promise.reject(new Error("failed")))).rejects.toThrow("failed");
  expect([String(await view.read("kept")), String(await view.read("gone"))]).toEqual(["1", "2"]);
  const [{ source }] = view.mounts;
  expect(existsSync(`${source}/new`)).toBe(false);
  await view.remove();
  expect(existsSync(source)).toBe(false);
});

test("no file is written outside the copy", async () => {
  await expect(viewOf({ "../outside": "" })).rejects.toThrow(/not a path inside/);
});

testInSandbox("links lead where they did, and scripts with a #! line can be started", async () => {
  const tool = { path: "lib/tool", bytes: Buffer.from("#!/bin/sh\nrealpath $0") };
  const view = await TreeView.create([{ path: "bin/tool", link: "lib/tool" }, tool, { path: "current", link: "lib" }]);
  onTestFinished(() => view.remove());
  const { stdout } = await new Runner(view, { hidden: [] }).command(["sh", "-c", "bin/tool; current/tool"]);
  expect(stdout).toBe("/tree/lib/tool\n/tree/lib/tool\n");
  expect(["bin/tool", "current/new", "lib", "lib/new"].map((path) => view.canHold(path))).toEqual([
    false,
    false,
    false,
    true,
  ]);
});

testInSandbox("a package of a monorepo finds the dependencies above it", async () => {
  const root = scratch({ "package.json": "{}", "node_modules/left/index.js": 'console.log("left")', "web/app.js": "" });
  const runner = await runnerOf({ "app.js": "" }, { dependenciesFrom: `${root}/web` });
  expect((await runner.script({ name: "poc.js", text: 'require("left")' })).stdout).toBe("left\n");
});
