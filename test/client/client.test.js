import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/client/index.js";
import { verifyChain } from "../../src/index.js";
import { Engagement } from "../../src/library.js";
import { aFinding, REPOSITORY } from "../support/engagement.js";
import { findProgram, testNeeding } from "../support/needs.js";
import { scratch } from "../support/scratch.js";
import { newServer, serveGates, tokenFor } from "../support/server.js";

async function connectAs(opened, principal, options) {
  const remote = await connect({ url: opened.url, token: await tokenFor(opened, principal), ...options });
  onTestFinished(() => remote.close());
  return remote;
}

async function listening(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("it has the local library's methods, and they give the same", async () => {
  const opened = await newServer();
  const remote = await connectAs(opened, "pattern_scout");
  expect(Object.getOwnPropertyNames(Engagement.prototype).filter((name) => !(name in remote))).toEqual([]);
  expect(Object.keys(remote.as("pattern_scout"))).toEqual(Object.keys(opened.as("pattern_scout")));
  expect(() => remote.as("operator")).toThrow("acts as pattern_scout");

  const titles = Array.from({ length: 1_100 }, (_, index) => `Finding ${index}`);
  const answers = await Promise.all(titles.map((title) => remote.as().storeFinding(aFinding({ title }))));
  expect(answers.map(({ resource }) => resource)).toEqual(titles.map((_, index) => `F-${index + 1}`));
  expect((await remote.as().storeFinding(aFinding({ citations: [] }))).decision).toBe("deny");

  expect(await remote.list({ severity: ["high"] })).toEqual(await opened.engagement.list());
  expect(await remote.show("F-7")).toEqual(await opened.engagement.show("F-7"));
  await expect(remote.show("F-0")).rejects.toThrow("no finding");
  const logged = [];
  for await (const entry of remote.log(3)) logged.push(entry);
  expect(logged).toEqual(opened.entries().slice(3, -2));
});

test("reads that are too large for one batch are answered in several", async () => {
  const opened = await newServer({ files: { "big.txt": `${"x".repeat(999)}\n`.repeat(50) } });
  const reads = Array(500).fill({ action: "read_source", path: "big.txt" });
  const { json } = await (await opened.caller("verifier"))("/v1/requests", reads);
  expect(json.map(({ error }) => error?.code).lastIndexOf(undefined)).toBe(399);

  const reader = (await connectAs(opened, "verifier")).as();
  const answers = await Promise.all(reads.map(reader.submit));
  expect(answers.map(({ seq }) => seq - answers[0].seq)).toEqual([...reads.keys()]);
});

test("a scan is imported from afar, and shows in the status and the diff", async () => {
  const opened = await newServer();
  const remote = await connectAs(opened, "static_hunter");
  const run = { tool: { driver: { name: "t" } }, results: [{ ruleId: "r", message: { text: "Café" } }] };
  const sarif = Buffer.from(`\ufeff${JSON.stringify({ version: "2.1.0", runs: [run] })}`, "utf16le");
  expect(await remote.importScans([{ name: "t.sarif", sarif }])).toMatchObject({ results: 1, stored: 1 });
  expect(await remote.status()).toEqual(await opened.engagement.status());
  expect(await remote.diff(0)).toMatchObject({ new: [{ id: "F-1", title: expect.stringContaining("Café") }] });
  await expect(remote.diff("never")).rejects.toMatchObject({ kind: "input", code: "unknown-point" });
});

test("a reporter gets the signed handoff, and nobody else does", async () => {
  const opened = await newServer();
  await opened.as("pattern_scout").storeFinding(aFinding());
  const out = scratch();
  await expect((await connectAs(opened, "verifier")).report({ out })).rejects.toMatchObject({ code: "denied" });
  expect(readdirSync(out)).toEqual([]);

  const { findings, files } = await (await connectAs(opened, "reporter")).report({ out });
  expect([findings, readdirSync(out).length]).toEqual([1, 4]);
  const seed = readFileSync(files[0], "utf8");
  expect(await verifyChain(opened.journal, { key: opened.key, seed })).toMatchObject({ ok: true });
  expect(opened.entries().at(-1)).toMatchObject({ action: "emit_to_seed", via: "token" });
});

test("a request whose answer was lost is recorded once", async () => {
  const opened = await newServer();
  let toLose = 2;
  const url = await listening((incoming, outgoing) => {
    const { method, headers } = incoming;
    const forwarded = request(opened.url + incoming.url, { method, headers }, (response) => {
      if (method === "POST" && toLose-- > 0) outgoing.destroy();
      response.pipe(outgoing.writeHead(response.statusCode, response.headers));
    });
    incoming.pipe(forwarded);
  });
  const remote = await connectAs(opened, "pattern_scout", { url });
  expect((await remote.as().storeFinding(aFinding())).resource).toBe("F-1");
  expect([toLose, (await opened.engagement.list()).total]).toEqual([-1, 1]);
});

test("following goes on at another server, with no entry lost or repeated", async () => {
  const opened = await newServer();
  const second = await serveGates([opened.gate]);
  const remote = await connectAs(opened, "verifier", { url: [opened.url, second.url] });
  const seen = [];
  for await (const { seq, action } of remote.follow()) {
    seen.push(seq);
    if (seq === 2) await opened.server.drain(0).then(() => opened.as("pattern_scout").storeFinding(aFinding()));
    if (action === "store_finding") break;
  }
  expect(seen).toEqual([0, 1, 2, 3]);
});

test("a wrong URL or token is an error that names the cause, and never the token", async () => {
  const { url, server } = await newServer();
  const token = `findgate_${"a".repeat(43)}`;
  const elsewhere = await listening((_, outgoing) => outgoing.writeHead(302, { location: url }).end());
  const failure = (options) => connect({ token, retryFor: 0, ...options }).catch((error) => error);

  expect(await failure({ url })).toMatchObject({ code: "unauthenticated", kind: "input" });
  expect(await failure({ url: new URL(url).host })).toMatchObject({ code: "invalid-url" });
  expect(await failure({ url: elsewhere })).toMatchObject({ code: "bad-response" });
  expect((await failure({ url, token: `${token}\nmore` })).message).not.toContain(token);
  await server.drain(0);
  expect(await failure({ url })).toMatchObject({ code: "unreachable", kind: "fault" });
});

test("it loads no package", async () => {
  const entryPoints = [join(REPOSITORY, "dist/client/index.js")];
  const { metafile } = await build({
    entryPoints,
    bundle: true,
    platform: "node",
    metafile: true,
    write: false,
    format: "esm",
  });
  const loaded = Object.keys(metafile.inputs);
  expect(loaded.length).toBeGreaterThan(3);
  expect(loaded.filter((path) => /node_modules|\/(policy|analysis|journal)\//.test(path))).toEqual([]);
});

testNeeding(findProgram("python3"), "Python 3")("the Python example stores what it finds, once", async () => {
  const opened = await newServer();
  const env = { ...process.env, FINDGATE_TOKEN: await tokenFor(opened, "pattern_scout"), no_proxy: "127.0.0.1" };
  const scout = () =>
    promisify(execFile)("python3", [join(REPOSITORY, "examples/agents/scout.py"), opened.url], { env });
  await scout();
  expect((await scout()).stdout).toContain("allow");
  expect((await opened.engagement.list()).findings).toMatchObject([
    { location: { path: "src/app.js", start_line: 5 } },
  ]);
});
