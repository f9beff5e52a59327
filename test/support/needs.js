import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "vitest";

/** The folder of public SARIF files and vectors, which are not part of this repository. */
export const PUBLIC_DATA = process.env.FINDGATE_TEST_DATA;

/** The full path of a program on PATH, if it is there. */
export function findProgram(name) {
  for (const folder of (process.env.PATH ?? "").split(delimiter)) {
    try {
      accessSync(join(folder, name), constants.X_OK);
      return join(folder, name);
    } catch {
      // Not in this folder.
    }
  }
  return undefined;
}

/** `test`, skipped with a reason when `available` is falsy. Under `.ci/run` the test fails instead. */
export function testNeeding(available, what) {
  return (name, body) =>
    test(name, (context) => {
      if (available) return body(context);
      if (process.env.FINDGATE_TEST_NO_SKIPS) throw new Error(`This test needs ${what}.`);
      return context.skip(`needs ${what}`);
    });
}

export const testWithPublicData = testNeeding(PUBLIC_DATA, "the public test data (set FINDGATE_TEST_DATA)");
