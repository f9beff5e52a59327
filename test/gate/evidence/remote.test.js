import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished } from "vitest";
import { testInSandbox } from "../../support/sandbox.js";
import { callerOf, serveGates, tokenFor } from "../../support/server.js";
import { casesOf, FIRES, FIX, newTarget, TEST } from "../../support/target.js";

testInSandbox("one agent reproduces over MCP, and another proves the fix over HTTP", async () => {
  const target = await newTarget();
  const { url } = await serveGates([target.gate]);
  const forge = new Client({ name: "forge", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${await tokenFor(target, "poc_forge")}` } };
  await forge.connect(new StreamableHTTPClientTransport(new URL("/mcp", url), { requestInit }));
  onTestFinished(() => forge.close());
  await forge.callTool({ name: "run_reproducer", arguments: { finding: "F-1", script: FIRES } });
  await forge.callTool({ name: "mark_poc_status", arguments: { finding: "F-1", status: "reproduced", run: "R-1" } });
  expect(await target.verdict()).toBe("verified");

  const patcher = callerOf(url, await tokenFor(target, "patcher"));
  const proof = await patcher("/v1/actions/run_fix_proof", {
    finding: "F-1",
    patch: FIX,
    test: TEST,
    cases: casesOf("Ada"),
  });
  await patcher("/v1/actions/mark_fixed", { finding: "F-1", run: proof.json.result.run });
  expect(await target.verdict()).toBe("fixed");
});
