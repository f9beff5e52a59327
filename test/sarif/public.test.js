import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { parseSarif } from "../../src/sarif/parse.js";
import { readScan } from "../../src/sarif/read.js";
import { PUBLIC_DATA, testWithPublicData } from "../support/needs.js";

/** The manifest's rows, with the quirks that it counts in each file. */
function manifest() {
  const [, ...rows] = readFileSync(join(PUBLIC_DATA, "sarif", "manifest.tsv"), "utf8")
    .trim()
    .split("\n");
  return rows.map((row) => {
    const cells = row.split("\t");
    const quirks = new Map(cells[7].split(", ").map((quirk) => quirk.split("=")));
    return { path: join(PUBLIC_DATA, "sarif", cells[0]), count: Number(cells[1]), quirks };
  });
}

testWithPublicData("every public log is read whole, or refused by its version", () => {
  const files = manifest();
  expect(files.length).toBeGreaterThan(0);
  for (const { path, count, quirks } of files) {
    const version = ["1.0.0", "2.0.0"].find((old) => quirks.has(`version-${old}`));
    if (version) {
      expect(() => parseSarif(readFileSync(path), path)).toThrow(`version ${version}`);
      continue;
    }
    const scan = readScan(parseSarif(readFileSync(path), path));
    const results = scan.runs.flatMap((run) => run.results);
    const counted = (holds) => results.filter(holds).length;
    const listed = (quirk) => Number(quirks.get(quirk) ?? 0);
    expect(results, path).toHaveLength(count);
    expect(
      counted(({ flows }) => flows.length > 0),
      path,
    ).toBe(listed("codeFlows"));
    expect(
      counted(({ skipped, raw }) => skipped && raw.baselineState === "absent"),
      path,
    ).toBe(listed("baseline-absent"));
    expect(
      counted(({ flaws }) => flaws.length > 0),
      path,
    ).toBe(listed("message-no-text"));
    expect(
      counted(({ rule, message }) => !rule || /\{\d\}|\]\(\d+\)/.test(message)),
      path,
    ).toBe(0);
    expect(
      counted(({ cwes }) => cwes.length > 0),
      path,
    ).toBeGreaterThanOrEqual(Math.max(listed("cwe-in-tags"), listed("cwe-in-property")));
    expect(scan.status === "failed", path).toBe(["execution-failed", "results-absent", "runs-null"].some(listed));
  }
});
