import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { get } from "node:https";
import { join } from "node:path";
import { expect, test } from "vitest";
import { initEngagement } from "../../src/gate/init.js";
import { APP, aFinding, newEngagement } from "../support/engagement.js";
import { findProgram, testNeeding } from "../support/needs.js";
import { scratch } from "../support/scratch.js";
import { callerOf, newServer, spawnServer, tokenFor } from "../support/server.js";

const STORE = "/v1/actions/store_finding";

/** A call that the server has taken, and whose body is still to be sent. */
async function begin(url, token) {
  const headers = { authorization: `Bearer ${token}`, expect: "100-continue" };
  const call = request(url + STORE, { method: "POST", headers });
  await once(call, "continue");
  return call;
}

test("on SIGTERM, a call under way is answered, streams end, and the server exits", async () => {
  const opened = await newEngagement();
  await initEngagement({ workspace: opened.workspace, name: "other", source: opened.source });
  const token = await tokenFor(opened, "pattern_scout");
  const { url, engagements, child, exited } = await spawnServer(opened.workspace, ["--drain-seconds", "200"]);
  expect([new URL(url).hostname, engagements]).toEqual(["127.0.0.1", ["acme", "other"]]);
  const events = await fetch(`${url}/v1/events`, { headers: { authorization: `Bearer ${token}` } });
  const call = await begin(url, token);

  child.kill("SIGTERM");
  await events.text();
  const [response] = await once(call.end(JSON.stringify(aFinding())), "response");
  expect(JSON.parse(Buffer.concat(await response.toArray()))).toMatchObject({ decision: "allow", resource: "F-1" });
  expect(await exited).toEqual([0, null]);
  expect(opened.entries().at(-1).resource).toBe("F-1");
});

test("a caller that never finishes does not keep a draining server up", async () => {
  const opened = await newServer();
  const failed = once(await begin(opened.url, await tokenFor(opened, "pattern_scout")), "error");
  await opened.server.drain(10);
  expect((await failed)[0].code).toBe("ECONNRESET");
});

/** How many whole round trips another caller makes between the start of `slow`'s work and its answer. */
async function roundTripsDuring(slow, quick) {
  let count = 0;
  let answer;
  const waiting = slow.then((response) => {
    answer = response.json;
  });
  for (; !answer; count += 1) expect((await quick(STORE, aFinding())).json.decision).toBe("allow");
  await waiting;
  return { answer, count };
}

test("a slow proof and a large import stall no other caller", async () => {
  const handler = (index) => `function h${index}(req) { const a = req.query.a + ${index}; return a.trim(); }\n`;
  const filler = Array.from({ length: 2_000 }, (_, index) => handler(index)).join("");
  const { caller } = await newServer({ files: { ...APP, "src/a.js": filler, "src/b.js": filler } });
  const [scout, advocate, hunter] = await Promise.all(
    ["pattern_scout", "devils_advocate", "static_hunter"].map((name) => caller(name)),
  );
  await scout(STORE, aFinding());

  const { location, citations } = aFinding();
  const witnesses = [{ type: "sanitizer", ...location, quote: citations[0].quote }];
  const rebuttal = { finding: "F-1", verdict: "rebutted", reason: "It looks safe.", witnesses };
  const proof = await roundTripsDuring(advocate("/v1/actions/advocate_finding", rebuttal), scout);
  expect(proof.answer.message).toContain("No proof");
  expect(proof.answer.message).not.toContain("analysis failed");

  const results = Array.from({ length: 10_000 }, (_, index) => ({ ruleId: "r", message: { text: `Result ${index}` } }));
  const sarif = JSON.stringify({ version: "2.1.0", runs: [{ tool: { driver: { name: "t" } }, results }] });
  const scan = await roundTripsDuring(hunter("/v1/actions/import_scan", { sarif }), scout);
  expect(scan.answer.result.results).toBe(results.length);

  // Work that held the lock or the thread would let one or two slip by at its edges.
  expect(Math.min(proof.count, scan.count)).toBeGreaterThan(4);
});

test("a journal that was damaged fails the health check, and is not signed over", async () => {
  const { caller, url, journal } = await newServer();
  const scout = await caller("pattern_scout");
  expect((await callerOf(url)("/health")).json).toEqual({ status: "ok" });
  rmSync(join(journal, "checkpoint"));
  expect((await callerOf(url)("/health")).status).toBe(503);
  expect(await scout(STORE, aFinding())).toMatchObject({ status: 500, json: { error: { kind: "integrity" } } });
});

test("a server that cannot start says why", async () => {
  const { url, run, workspace } = await newServer();
  const refusal = (...args) => {
    const { status, stderr } = run(["serve", "--port", "0", ...args]);
    return `${status} ${stderr}`;
  };
  expect(refusal("--port", new URL(url).port)).toMatch(/^2 .*the port is in use/);
  expect(refusal("--allow-origin", "*")).toMatch(/^2 .*not an origin/);
  rmSync(join(workspace, "keys/acme.key"));
  expect(refusal()).toMatch(/^2 .*private key/);
});

testNeeding(findProgram("openssl"), "openssl")("it serves HTTPS with a certificate", async () => {
  const cwd = scratch();
  const words =
    "req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=gate -addext subjectAltName=IP:127.0.0.1";
  spawnSync("openssl", words.split(" "), { cwd });
  const [cert, key] = ["cert", "key"].map((name) => readFileSync(join(cwd, name)));
  const { url } = await newServer({ tls: { cert, key } });
  const [response] = await once(get(`${url}/health`, { ca: cert, agent: false }), "response");
  expect(response.resume().statusCode).toBe(200);
});
