import { onTestFinished } from "vitest";
import { sandboxProblem } from "../../src/sandbox/run.js";
import { Runner } from "../../src/sandbox/runner.js";
import { TreeView } from "../../src/sandbox/view.js";
import { findProgram, testNeeding } from "./needs.js";

export const hasSandbox = (await sandboxProblem()) === undefined;
export const testInSandbox = testNeeding(hasSandbox, "bubblewrap");
export const testWithPython = testNeeding(hasSandbox && findProgram("python3"), "bubblewrap and Python");

/** A view of `{ path: contents }`, removed when the current test ends. */
export async function viewOf(files, options) {
  const entries = Object.entries(files).map(([path, contents]) => ({ path, bytes: Buffer.from(contents) }));
  const view = await TreeView.create(entries, options);
  onTestFinished(() => view.remove());
  return view;
}

export async function runnerOf(files, options) {
  return new Runner(await viewOf(files, options), { hidden: [] });
}
