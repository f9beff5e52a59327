import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { aFinding, findgate, newEngagement } from "../support/engagement.js";
import { scratch } from "../support/scratch.js";
import { spawnServer } from "../support/server.js";

test("a token goes to a new private file, or to standard output alone", async () => {
  const { run, entries } = await newEngagement();
  const file = join(scratch(), "scout.token");
  expect(run(["token", "issue", "nobody", "--out", file]).status).toBe(3);
  expect(existsSync(file)).toBe(false);

  expect(run(["token", "issue", "pattern_scout", "--out", file, "--expires", "2h"])).toMatchObject({ stdout: "" });
  expect(readFileSync(file, "utf8")).toMatch(/^findgate_\S+\n$/);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(entries().at(-1).facts.context.lifetime_hours).toBe(2);
  expect(run(["token", "issue", "verifier", "--out", file]).stderr).toContain("exists already");

  expect(run(["token", "issue", "verifier"]).stdout).toMatch(/^findgate_\S+\n$/);
  run(["token", "expire", "token-1"]);
  expect(run(["token", "list"]).stdout).toMatch(/token-1 +pattern_scout +expired.*\ntoken-2 +verifier +active/);
});

test("with --url, an operator and a teammate act under their own names, far from the workspace", async () => {
  const { run, as, workspace, entries } = await newEngagement();
  await as("pattern_scout").storeFinding(aFinding());
  const { url } = await spawnServer(workspace);
  const operatorToken = run(["token", "issue", "operator"]).stdout;
  const operator = (...args) =>
    findgate([...args, "--url", url], { cwd: scratch(), env: { FINDGATE_TOKEN: operatorToken } });

  operator("principal", "set", "ann", "--kind", "person", "--roles", "reviewer");
  const { id, token } = operator("token", "issue", "ann", "--json").json;
  const cwd = scratch({ "ann.token": Buffer.from(`\ufeff${token}\r\n`, "utf16le") });
  const ann = (...args) => findgate([...args, "--url", url, "--token-file", "ann.token"], { cwd });
  const dismiss = ["review", "F-1", "--outcome", "dismissed", "--reason", "Test code."];

  expect(ann(...dismiss, "--as", "operator")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("acts as ann"),
  });
  expect(ann(...dismiss).status).toBe(0);
  expect(entries().at(-1)).toMatchObject({ action: "review_finding", principal: "ann", via: "token", token: id });

  operator("principal", "remove", "ann");
  expect(ann(...dismiss)).toMatchObject({ status: 2, stderr: expect.stringContaining("was revoked") });
  expect(run(["principal", "list"]).stdout).not.toContain("ann");
});
