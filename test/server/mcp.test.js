import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { verifyReplay } from "../../src/index.js";
import { APP, aFinding, BIN, jsonLines, newEngagement } from "../support/engagement.js";
import { newServer, tokenFor } from "../support/server.js";

const SAFE = [
  'const { exec } = require("node:child_process");',
  'const app = require("express")();',
  'app.get("/list", (req, res) => {',
  '  const flag = req.query.all ? "-a" : "-l";',
  '  exec("ls " + flag);',
  "});",
].join("\n");

const stdio = (args, env) => new StdioClientTransport({ command: process.execPath, args: [BIN, "mcp", ...args], env });

async function http(opened, principal) {
  const headers = { authorization: `Bearer ${await tokenFor(opened, principal)}` };
  return new StreamableHTTPClientTransport(new URL("/mcp", opened.url), { requestInit: { headers } });
}

const LATEST = { versionNegotiation: { mode: { pin: "2026-07-28" } } };

const WAYS = [
  {
    way: "stdio",
    via: "launch",
    open: ({ workspace }, principal) => stdio(["--as", principal, "--workspace", workspace]),
  },
  { way: "streamable HTTP", via: "token", open: http },
  { way: "streamable HTTP in the 2026 revision", via: "token", open: http, options: LATEST },
  {
    way: "stdio to a remote gate",
    via: "token",
    open: async (opened, principal) =>
      stdio(["--url", opened.url], { FINDGATE_TOKEN: await tokenFor(opened, principal) }),
  },
];

describe.each(WAYS)("the official client over $way", ({ via, open, options }) => {
  async function agent(opened, principal) {
    const client = new Client({ name: "test", version: "1" }, options);
    await client.connect(await open(opened, principal));
    onTestFinished(() => client.close());
    const call = async (name, input) => {
      const { isError, content, structuredContent } = await client.callTool({ name, arguments: input });
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      return { isError, ...structuredContent };
    };
    return Object.assign(call, { client });
  }

  test("drives a whole engagement", async () => {
    const opened = await newServer({ files: { ...APP, "src/list.js": SAFE } });
    const roles = ["pattern_scout", "verifier", "reflector"];
    await opened.as("operator").setPrincipal({ name: "finder", kind: "agent", roles });
    const [finder, advocate] = await Promise.all([agent(opened, "finder"), agent(opened, "devils_advocate")]);
    const tools = (await advocate.client.listTools()).tools.map(({ name }) => name);
    expect(tools.filter((name) => /^(store|advocate)_finding$/.test(name))).toEqual(["advocate_finding"]);

    const { matches } = (await finder("search_source", { query: "exec(" })).result;
    const requests = matches.map(({ path, line, text }) => {
      const location = { path, start_line: line };
      return {
        action: "store_finding",
        ...aFinding({ location, citations: [{ type: "code", ...location, quote: text }] }),
      };
    });
    const uncited = { action: "store_finding", ...aFinding({ citations: [] }) };
    expect(await finder("batch", { requests: [...requests, uncited] })).toMatchObject({ allowed: 2, denied: 1 });
    expect(await advocate("store_finding", aFinding())).toMatchObject({ isError: true, decision: "deny" });

    const [real, harmless] = (await advocate("next_findings")).result.findings;
    const rebut = (finding, witnesses) =>
      advocate("advocate_finding", { finding, verdict: "rebutted", reason: "Safe.", witnesses });
    expect(await rebut(real.id, harmless.witnesses)).toMatchObject({
      isError: true,
      message: expect.stringContaining("uncertain"),
    });
    expect(await rebut(harmless.id, harmless.witnesses)).toMatchObject({ isError: false });
    await advocate("advocate_finding", { finding: real.id, verdict: "confirmed", reason: "It reaches a shell." });
    expect((await advocate("next_findings")).result.total).toBe(0);

    await finder("emit_verdict", { finding: real.id });
    const triple = { subject: "ping", predicate: "reaches", object: "a shell", confidence: 1, findings: [real.id] };
    await finder("write_knowledge_triple", triple);
    expect((await finder("list_findings", { withheld: false })).result.findings).toMatchObject([{ id: real.id }]);

    const { files, withheld } = await opened.engagement.report({ out: join(opened.workspace, "handoff") });
    const verified = await verifyReplay(opened.journal, { key: opened.key, seed: readFileSync(files[0], "utf8") });
    expect([withheld, verified.ok]).toEqual([1, true]);
    const byAgents = opened.entries().filter(({ principal }) => ["finder", "devils_advocate"].includes(principal));
    expect(byAgents.map((entry) => entry.via)).toEqual(Array(13).fill(via));

    // The SDK's own schema would turn away some of these.
    const malformed = [
      { name: "store_finding", arguments: { severity: 3 } },
      { name: "store_finding", arguments: "text" },
      { name: "no_such_tool" },
      { name: "batch", arguments: { requests: [] } },
      { name: "list_files", arguments: { action: "store_finding", ...aFinding() } },
      { arguments: {} },
    ];
    const before = opened.entries().length + 1;
    const badTask = { name: "list_files", task: "x" };
    await Promise.allSettled([finder.client.request({ method: "tools/call", params: badTask }, z.any())]);
    expect(opened.entries()).toHaveLength(before);
    for (const params of malformed) {
      expect(await finder.client.request({ method: "tools/call", params }, z.any())).toMatchObject({ isError: true });
    }
    expect(
      opened
        .entries()
        .slice(before)
        .map(({ reasons }) => reasons),
    ).toEqual(malformed.map(() => ["invalid-request"]));
  });
});

test("a wrong launch fails at once and says why", async () => {
  const { run, url } = await newServer();
  for (const [args, advice] of [
    [[], "--as"],
    [["--as", "nobody"], "no principal nobody"],
    [["--url", url], "FINDGATE_TOKEN"],
  ]) {
    expect(run(["mcp", ...args])).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(advice) });
  }
});

test("calls that are piped in are answered before the server ends", async () => {
  const { run } = await newEngagement();
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "sh", version: "1" } };
  const input = [
    { id: 1, method: "initialize", params: hello },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "store_finding", arguments: aFinding() } },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const { status, stdout, stderr } = run(["mcp", "--as", "pattern_scout"], { input: input.join("") });
  expect([status, stderr]).toEqual([0, ""]);
  expect(jsonLines(stdout)).toMatchObject([{ id: 1 }, { id: 2, result: { structuredContent: { resource: "F-1" } } }]);
});

const NO_MESSAGES = [
  "store a finding, please",
  '{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": "store_finding"}',
  '{"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "list_files"}}',
];
const REFUSALS = [{ error: { code: -32700 } }, { id: 7, error: { code: -32600 } }, { error: { code: -32600 } }];

test("what is no message of the protocol is journaled and answered, on both transports", async () => {
  const { run, caller, entries } = await newServer();
  const { status, stdout } = run(["mcp", "--as", "pattern_scout"], { input: NO_MESSAGES.join("\n") });
  expect([status, jsonLines(stdout)]).toMatchObject([0, REFUSALS]);

  const call = await caller("pattern_scout");
  for (const [index, body] of NO_MESSAGES.entries()) {
    expect(await call("/mcp", body)).toMatchObject({ status: 400, json: REFUSALS[index] });
  }
  const denied = entries().filter(({ decision }) => decision === "deny");
  expect(denied.map(({ principal, input }) => [principal, input.replaceAll(" ", "")])).toEqual(
    [...NO_MESSAGES, ...NO_MESSAGES].map((text) => ["pattern_scout", text.replaceAll(" ", "")]),
  );
});

test("a batch's key, and the header on /mcp, make a retry safe", async () => {
  const opened = await newServer();
  const authorization = `Bearer ${await tokenFor(opened, "pattern_scout")}`;
  const callTwice = async (headers, call) => {
    const client = new Client({ name: "test", version: "1" });
    const requestInit = { headers: { authorization, ...headers } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", opened.url), { requestInit }));
    onTestFinished(() => client.close());
    expect([(await client.callTool(call)).isError, (await client.callTool(call)).isError]).toEqual([false, false]);
  };
  const request = { action: "store_finding", ...aFinding() };
  await callTwice({}, { name: "batch", arguments: { idempotency_key: "a", requests: [request, request] } });
  await callTwice({ "idempotency-key": "b" }, { name: "store_finding", arguments: aFinding() });
  expect(opened.entries().filter(({ action }) => action === "store_finding")).toHaveLength(3);
});
