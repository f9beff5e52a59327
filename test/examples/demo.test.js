import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY } from "../support/engagement.js";
import { scratch } from "../support/scratch.js";

test("npm start tells its whole story", () => {
  const options = { encoding: "utf8", env: { ...process.env, TMPDIR: scratch() } };
  const story = execFileSync(process.execPath, [join(REPOSITORY, "examples/demo.js")], options);

  for (const line of [
    "11 stored",
    "Denied by finding-needs-citation",
    "Witness 1 is located",
    "6 rebutted, 5 kept",
    "The seed is signed",
    "FAILED (entry-altered)",
  ]) {
    expect(story).toContain(line);
  }
});
