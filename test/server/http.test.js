import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { describe, expect, test } from "vitest";
import { ACTIONS } from "../../src/gate/actions/index.js";
import { openGate } from "../../src/gate/open.js";
import { verifyReceipt } from "../../src/index.js";
import { sha256Hex } from "../../src/journal/hash.js";
import { MAX_OPEN_CALLS } from "../../src/server/allowance.js";
import { aFinding, newEngagement } from "../support/engagement.js";
import { callerOf, newServer, serveGates, tokenFor } from "../support/server.js";

const STORE = "/v1/actions/store_finding";

describe("who is calling", () => {
  test("is the token's to say, and nothing else's", async () => {
    const { caller, entries } = await newServer();
    const advocate = await caller("devils_advocate");
    const disguise = { principal: "pattern_scout", via: "claimed", token: "token-9" };
    await advocate(`${STORE}?as=pattern_scout`, aFinding(), { "x-principal": "pattern_scout" });
    await advocate(STORE, aFinding(disguise));
    await advocate("/v1/requests", [{ action: "store_finding", ...aFinding(disguise) }]);
    expect(entries().slice(2)).toMatchObject(
      Array(3).fill({ principal: "devils_advocate", via: "token", token: "token-1", decision: "deny" }),
    );
  });

  test("without a good token, no route answers and the journal does not grow", async () => {
    const { url, caller, as, entries } = await newServer();
    const [revoked, expired] = [await caller("operator"), await caller("operator")];
    await as("operator").revokeToken({ id: "token-1" });
    await as("operator").expireToken({ id: "token-2" });
    const before = entries().length;

    const { paths } = (await callerOf(url)("/openapi.json")).json;
    const guarded = Object.entries(paths).filter(([, { get }]) => !get?.security);
    expect(guarded.length).toBeGreaterThan(Object.keys(ACTIONS).length);
    for (const [path, { post }] of guarded) {
      expect((await callerOf(url)(path.replace("{seq}", "0"), post && "{")).status, path).toBe(401);
    }
    for (const [call, problem] of [
      [revoked, "was revoked"],
      [expired, "expired at"],
      [callerOf(url, `findgate_${"a".repeat(43)}`), "unknown"],
      [callerOf(url, "token-1"), "not a findgate token"],
    ]) {
      const { status, json, headers } = await call(STORE, aFinding());
      expect([status, headers["www-authenticate"]]).toEqual([401, 'Bearer realm="findgate"']);
      expect(json.error.message).toContain(problem);
    }
    expect(entries()).toHaveLength(before);
  });

  test("a token that another process issues works at once, and one that it revokes ends at once", async () => {
    const { url, workspace, entries } = await newServer();
    const other = await openGate({ workspace });
    const operator = other.actor({ principal: "operator", via: "claimed" });
    const scout = callerOf(url, (await operator.issueToken({ principal: "pattern_scout" })).result.token);
    expect((await scout(STORE, aFinding())).json.decision).toBe("allow");

    await operator.revokeToken({ id: "token-1" });
    await other.close();
    expect((await scout("/v1/actions/list_findings", {})).json).not.toHaveProperty("result");
    expect((await scout(STORE, aFinding())).status).toBe(401);
    expect(entries().filter(({ decision, via }) => via === "token" && decision === "allow")).toHaveLength(1);
  });

  test("a token that was slipped into the store, unsigned, opens nothing", async () => {
    const { url, caller, journal, entries, workspace } = await newServer();
    await caller("operator");
    const other = await openGate({ workspace });
    const operator = other.actor({ principal: "operator", via: "claimed" });
    await operator.issueToken({ principal: "operator" });
    // Enough follows it that the token is read well before the checkpoint is reached.
    const description = "word ".repeat(12_000);
    await Promise.all(Array.from({ length: 50 }, () => operator.storeFinding(aFinding({ description }))));
    await other.close();

    const forged = `findgate_${"f".repeat(43)}`;
    const all = entries();
    all[2].observed.sha256 = sha256Hex(forged);
    for (const entry of all.slice(3)) entry.prev = sha256Hex(`\0${JSON.stringify(all[entry.seq - 1])}`);
    writeFileSync(join(journal, "audit.jsonl"), all.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    expect((await callerOf(url, forged)("/v1/identity")).json.error.message).toContain("cannot check this token");
  });

  test("one server keeps two engagements apart", async () => {
    const [first, second] = [await newEngagement(), await newEngagement()];
    const { url } = await serveGates([first.gate, second.gate]);
    await callerOf(url, await tokenFor(second, "pattern_scout"))(STORE, aFinding());
    expect([(await first.engagement.list()).total, (await second.engagement.list()).total]).toEqual([0, 1]);
  });
});

test("Host and Origin are checked before anything else", async () => {
  const { url, caller } = await newServer({ allowHosts: ["Gate.example"], allowOrigins: ["https://ui.example/"] });
  const call = await caller("verifier");
  const statusWith = async (headers) => (await call("/v1/identity", undefined, headers)).status;
  for (const headers of [{ host: "localhost:1" }, { host: "gate.example" }, { origin: url }]) {
    expect(await statusWith(headers), JSON.stringify(headers)).toBe(200);
  }
  for (const headers of [
    { host: "rebound.example" },
    { host: "localhost.rebound.example" },
    { origin: "https://other.example" },
    { origin: "http://localhost:1" },
    { origin: "null" },
  ]) {
    expect(await statusWith(headers), JSON.stringify(headers)).toBe(403);
  }
  const { headers } = await call("/v1/identity", undefined, { origin: "https://ui.example" });
  expect(headers["access-control-allow-origin"]).toBe("https://ui.example");
});

describe("bodies", () => {
  test("that are malformed are journaled and denied", async () => {
    const { caller, entries } = await newServer();
    const scout = await caller("pattern_scout");
    const calls = [
      [STORE, '{"title":'],
      [STORE, "[1]"],
      ["/v1/actions/constructor", {}],
      ["/v1/requests", "null"],
    ];
    for (const [path, body] of calls) {
      expect(await scout(path, body)).toMatchObject({ status: 200, json: { reasons: ["invalid-request"] } });
    }
    expect(entries().slice(2)).toHaveLength(calls.length);
    expect(entries()[2].problem).toContain("body:1:10");
    expect((await scout("/v1/requests", [])).status).toBe(400);
    expect(entries().at(-1).problem).toContain("A batch holds");
  });

  test("are read however they were saved", async () => {
    const { caller, engagement } = await newServer();
    const scout = await caller("pattern_scout");
    const text = JSON.stringify(aFinding({ title: "Café" }), null, 2).replaceAll("\n", "\r\n");
    for (const body of [
      Buffer.from(`\ufeff${text}`),
      Buffer.from(`\ufeff${text}`, "utf16le"),
      Buffer.from(text, "latin1"),
    ]) {
      await scout(STORE, body);
    }
    expect((await engagement.list()).findings.map(({ title }) => title)).toEqual(["Café", "Café", "Café"]);
  });

  test("past the limit are refused, with or without a length", async () => {
    const { caller, entries } = await newServer({ maxBody: 1_000 });
    const scout = await caller("pattern_scout");
    const large = aFinding({ description: "x".repeat(1_000) });
    expect((await scout(STORE, large)).status).toBe(413);
    expect((await scout(STORE, large, { "transfer-encoding": "chunked" })).status).toBe(413);
    expect(entries()).toHaveLength(2);
  });
});

test("the rate is each principal's own, counts every request in a batch, and is shared by its tokens", async () => {
  const { caller, entries } = await newServer({ rate: 1 });
  const [scout, again, other] = [
    await caller("pattern_scout"),
    await caller("pattern_scout"),
    await caller("verifier"),
  ];
  expect((await scout("/v1/requests", Array(900).fill({ action: "list_files" }))).json).toHaveLength(900);
  const before = entries().length;
  const refused = await again(STORE, aFinding());
  expect([refused.status, Number(refused.headers["retry-after"]) > 500]).toEqual([429, true]);
  expect(entries()).toHaveLength(before);
  expect((await other("/v1/identity")).status).toBe(200);
});

test("a call that has ended no longer counts as open", async () => {
  const call = await (await newServer()).caller("verifier");
  for (let count = 0; count <= MAX_OPEN_CALLS; count += 1) expect((await call("/v1/receipts/x")).status).toBe(400);
});

test("an idempotency key gives the first answer again, also after a restart", async () => {
  const { caller, server, gate, workspace, entries } = await newServer();
  const scout = await caller("pattern_scout");
  const batch = [1, 2].map(() => ({ action: "store_finding", ...aFinding() }));
  const send = async (call) => [
    (await call(STORE, aFinding(), { "idempotency-key": "one" })).json,
    ...(await call("/v1/requests", batch, { "idempotency-key": "many" })).json,
  ];
  const first = await send(scout);
  expect(first.map(({ resource }) => resource)).toEqual(["F-1", "F-2", "F-3"]);
  await server.drain(0);
  await gate.close();

  const reopened = await openGate({ workspace });
  expect(await send(callerOf((await serveGates([reopened])).url, scout.token))).toEqual(first);
  expect(entries()).toHaveLength(5);
  await reopened.close();
});

test("a receipt and the checkpoint check out against the public key", async () => {
  const { caller, key } = await newServer();
  const scout = await caller("pattern_scout");
  const { seq } = (await scout(STORE, aFinding())).json;
  const receipt = (await scout(`/v1/receipts/${seq}`)).text;
  expect(await verifyReceipt(receipt, { key })).toMatchObject({ entry: { seq, resource: "F-1" } });
  expect(receipt.endsWith((await scout("/v1/checkpoint")).text)).toBe(true);
  expect((await scout("/v1/receipts/99")).status).toBe(404);
});

test("responses fit the OpenAPI document", async () => {
  const { url, caller } = await newServer();
  const scout = await caller("pattern_scout");
  const document = (await callerOf(url)("/openapi.json")).json;
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const { components } = document;

  for (const [path, body] of [
    [STORE, aFinding()],
    ["/v1/requests", [{ action: "list_findings" }, { action: "nothing" }]],
    ["/v1/identity"],
    ["/v1/tools"],
    ["/health"],
  ]) {
    const { post, get } = document.paths[path];
    const fits = ({ content }, value) => ajv.validate({ ...content["application/json"].schema, components }, value);
    if (post) expect(fits(post.requestBody, body), path).toBe(true);
    expect(fits((post ?? get).responses[200], (await scout(path, body)).json), path).toBe(true);
  }
  expect(ajv.validate(components.schemas.Fault, (await scout("/nowhere")).json)).toBe(true);
});
