import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { aFinding, newEngagement } from "../../../support/engagement.js";

const DAY = 24 * 60 * 60 * 1000;

async function withToken(input = {}) {
  const clock = { time: Date.now() + DAY };
  const opened = await newEngagement(undefined, { now: () => new Date(clock.time) });
  const operator = opened.as("operator");
  const { result } = await operator.issueToken({ principal: "pattern_scout", ...input });
  const store = async (principal = "pattern_scout") =>
    (await opened.gate.actor({ principal, via: "token", token: result.id }).storeFinding(aFinding())).decision;
  return { ...opened, clock, operator, issued: result, store };
}

test("the journal holds a token's hash and never its secret, even when a request repeats it", async () => {
  const { issued, operator, journal, entries } = await withToken();
  await operator.revokeToken({ id: issued.token });
  expect(entries()[1].observed.sha256).toBe(createHash("sha256").update(issued.token).digest("hex"));
  expect(readFileSync(join(journal, "audit.jsonl"), "utf8")).not.toContain(issued.token.slice(9));
});

test("a token acts as its own principal only, for 30 days", async () => {
  const { store, clock } = await withToken();
  expect(await store("static_hunter")).toBe("deny");
  clock.time += 30 * DAY - 1;
  expect(await store()).toBe("allow");
  clock.time += 1;
  expect(await store()).toBe("deny");
});

test("a revoked token is denied by the gate itself", async () => {
  const { store, operator } = await withToken();
  await operator.revokeToken({ id: "token-1" });
  expect(await store()).toBe("deny");
  expect((await operator.listTokens()).result.tokens).toMatchObject([{ id: "token-1", status: "revoked" }]);
});

test("an expiry can be brought forward, but not put off", async () => {
  const { store, operator, clock } = await withToken();
  const inDays = (days) => new Date(clock.time + days * DAY).toISOString();
  expect((await operator.expireToken({ id: "token-1", expires: inDays(1) })).decision).toBe("allow");
  expect((await operator.expireToken({ id: "token-1", expires: inDays(2) })).reasons).toEqual([
    "tokens-are-never-extended",
  ]);
  expect(await store()).toBe("allow");
  await operator.expireToken({ id: "token-1" });
  expect(await store()).toBe("deny");
});

test("a new principal of an old name does not inherit its tokens", async () => {
  const { store, operator } = await withToken();
  await operator.removePrincipal({ name: "pattern_scout" });
  await operator.setPrincipal({ name: "pattern_scout", kind: "agent", roles: ["pattern_scout"] });
  expect(await store()).toBe("deny");
});

test("a repeated request issues no second token, and shows no secret", async () => {
  const { operator } = await withToken();
  const request = { principal: "verifier", idempotency_key: "once" };
  const [first, second] = await Promise.all([operator.issueToken(request), operator.issueToken(request)]);
  expect(first.result.token).toMatch(/^findgate_/);
  expect(second.result).toEqual({ ...first.result, token: null });
});

test.each([
  ["an agent", "verifier", { principal: "verifier" }, "only-people-administer"],
  ["an unknown holder", "operator", { principal: "nobody" }, "invalid-request"],
  ["a past expiry", "operator", { principal: "verifier", expires: "2001-01-01" }, "invalid-request"],
])("no token is issued for %s", async (_, principal, input, reason) => {
  const { as } = await newEngagement();
  const answer = await as(principal).issueToken(input);
  expect(answer).toMatchObject({ decision: "deny", reasons: [reason] });
  expect(answer.result).toBeUndefined();
});
