import { filesFor } from "../../../src/pipeline/scanners/copy.js";
import { runScanner } from "../../../src/pipeline/scanners/run.js";
import { scannersOf } from "../../../src/pipeline/scanners/table.js";
import { readScan } from "../../../src/sarif/read.js";
import { pinTree } from "../../../src/source/manifest.js";
import { PinnedTree } from "../../../src/source/tree.js";
import { scratch } from "../../support/scratch.js";

export async function pinned(files) {
  const root = scratch(files);
  return new PinnedTree(root, (await pinTree(root, { workspace: scratch() })).manifest);
}

export const builtIn = (name) => scannersOf().find((scanner) => scanner.name === name);

/** Runs a scanner on a tree. `hits` are "rule path:line", sorted. */
export async function scan(scanner, tree, target = {}) {
  const run = await runScanner(scanner, filesFor(scanner, tree, tree.paths), { tree, hidden: [], ...target });
  const results = run.log ? readScan(run.log).runs.flatMap((each) => each.results) : [];
  const hits = results.map(({ rule, locations: [place] }) => {
    return `${rule} ${place.file.path.replace(/^\/tree\//, "")}:${place.region?.startLine}`;
  });
  return { ...run, results, hits: hits.sort(), recorded: run.log?.runs[0].invocations[0].properties.findgate };
}
