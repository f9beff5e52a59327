// Someone who wants only the gate, or only to verify, pays for nothing else.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { aFinding, BIN, newEngagement, REPOSITORY } from "../support/engagement.js";
import { scratch } from "../support/scratch.js";

/** The packages whose code a Node process ran, by V8's own record of it. */
function packagesLoaded(args) {
  const coverage = scratch();
  execFileSync(process.execPath, args, {
    cwd: REPOSITORY,
    env: { ...process.env, NODE_V8_COVERAGE: coverage },
    stdio: "pipe",
  });
  const scripts = readdirSync(coverage).flatMap((file) => JSON.parse(readFileSync(join(coverage, file))).result);
  const names = scripts.flatMap(({ url }) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(url)?.[1] ?? []);
  return [...new Set(names)].sort();
}

const program = (code) => ["--input-type=module", "--eval", code];
const HEAVY = /tree-sitter|hono|modelcontextprotocol|^ai$|ai-sdk|^pg/;

test("--help loads only the argument parser", () => {
  expect(packagesLoaded([BIN, "--help"])).toEqual(["commander"]);
});

test("verifyChain loads neither Cedar nor the gate", async () => {
  const { journal } = await newEngagement();
  const loaded = packagesLoaded(
    program(`
    import { verifyChain } from "findgate";
    if (!(await verifyChain(${JSON.stringify(journal)})).ok) process.exitCode = 1;`),
  );

  expect(loaded).toContain("@noble/ed25519");
  expect(loaded.filter((name) => HEAVY.test(name) || /cedar|zod|secretlint/.test(name))).toEqual([]);
});

test("the gate loads no parser, server, database driver or model client", async () => {
  const { workspace } = await newEngagement();
  const loaded = packagesLoaded(
    program(`
    import { openEngagement } from "findgate";
    const engagement = await openEngagement(${JSON.stringify({ workspace })});
    await engagement.as("pattern_scout").storeFinding(${JSON.stringify(aFinding())});
    await engagement.close();`),
  );

  expect(loaded).toContain("@cedar-policy/cedar-wasm");
  expect(loaded.filter((name) => HEAVY.test(name))).toEqual([]);
});
