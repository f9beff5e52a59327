import { describe, expect, test } from "vitest";
import { TokenBudget } from "../../../src/pipeline/models/budget.js";
import { ModelChain } from "../../../src/pipeline/models/chain.js";
import { generate } from "../../../src/pipeline/models/client.js";
import { resolveModels } from "../../../src/pipeline/models/config.js";
import { converse } from "../../../src/pipeline/models/conversation.js";
import { scratch } from "../../support/scratch.js";
import { modelServer, PROVIDERS } from "../model-server.js";

const KEY = ["plain", "words", "as", "key"].join("-");
const TOKEN = ["gh", "p_", "a1B2c3D4e5".repeat(3), "F6g7H8"].join("");
const NO_WAIT = { "retry-after": "0" };

test.each([
  ["openai", "max_completion_tokens"],
  ["ollama", "max_tokens"],
])("%s is given its reply limit as %s", async (provider, field) => {
  const server = await modelServer(() => ({ text: "ok" }));
  const { generator } = await resolveModels({ generator: [server.model("m", provider)], env: {} }, scratch());
  await generate(generator[0], { system: "Hi.", messages: [{ role: "user", content: "Go." }], tools: [] }, 77);
  expect(server.turns[0].raw.match(/"max_\w+":\d+/g)).toEqual([`"${field}":77`]);
});

describe.each(PROVIDERS)("%s", (provider) => {
  async function setUp(script, { models = ["first"], limits, toolResult = "done" } = {}) {
    const server = await modelServer(script);
    const generator = models.map((name) => server.model(name, provider));
    const env = { ANTHROPIC_API_KEY: KEY, FINDGATE_MODEL_KEY: KEY };
    const config = await resolveModels({ generator, limits, env }, scratch());
    const chain = new ModelChain(config.generator, config.limits);
    const budget = new TokenBudget(config.limits.tokens);
    const [calls, used] = [[], []];
    const toolbox = {
      definitions: [{ name: "look", description: "Looks.", input_schema: { type: "object", properties: {} } }],
      call: async (name, input) => used.push([name, input]) && toolResult,
    };
    const record = async (call, transcript) => `hash-${calls.push({ ...call, transcript })}`;
    const talk = (task = ["Go."], signal = undefined) =>
      converse(chain, { system: "Be brief.", task, toolbox, budget, record, signal });
    return { talk, calls, used, turns: server.turns };
  }

  test("a model uses its tools, and each call is recorded with a transcript that names the one before", async () => {
    const script = ({ step, results }) => (step === 0 ? { calls: [["look", { at: 1 }]] } : { text: results[0] });
    const { talk, calls, used, turns } = await setUp(script);
    expect(await talk()).toBe("done");
    expect(used).toEqual([["look", { at: 1 }]]);
    expect(turns[0]).toMatchObject({ key: KEY, system: "Be brief.", task: "Go.", tools: ["look"] });
    expect(calls).toMatchObject([
      { model: `${provider}:first`, inputTokens: 100, outputTokens: 10, transcript: { previous: null } },
      { estimated: false, transcript: { previous: "hash-1", sent: [{ role: "tool" }] } },
    ]);
  });

  test("unknown tools and malformed input reach the toolbox, whose gate journals them", async () => {
    const odd = [
      ["constructor", {}],
      ["review_finding", { finding: "F-1" }],
      ["look", "{not json"],
    ];
    const { talk, used } = await setUp(({ step }) => (step === 0 ? { calls: odd } : { text: "ok" }));
    expect(await talk()).toBe("ok");
    expect(used).toEqual(odd);
  });

  test("secrets in the task and in tool results are not sent", async () => {
    const script = ({ step }) => (step === 0 ? { calls: [["look", {}]] } : { text: "ok" });
    const { talk, turns } = await setUp(script, { toolResult: { code: `const token = "${TOKEN}";\nuse("${KEY}");` } });
    await talk([`token = "${TOKEN}"`]);
    expect(turns[1].results[0]).toContain("const token");
    for (const { raw } of turns) expect([raw.includes(TOKEN), raw.includes(KEY)]).toEqual([false, false]);
  });

  test("a busy model is asked again, and then the fallback", async () => {
    const script = ({ model }) => (model === "first" ? { status: 429, headers: NO_WAIT } : { text: "ok" });
    const { talk, calls, turns } = await setUp(script, { models: ["first", "second"], limits: { retries: 2 } });
    expect(await talk()).toBe("ok");
    expect(turns.map(({ model }) => model)).toEqual(["first", "first", "first", "second"]);
    expect(calls.map(({ error }) => error?.slice(0, 8))).toEqual(["HTTP 429", "HTTP 429", "HTTP 429", undefined]);
  });

  test("a pause that one task was asked for binds the next", async () => {
    const arrivals = [];
    const script = () =>
      arrivals.push(performance.now()) === 1 ? { status: 429, headers: { "retry-after": "0.2" } } : { text: "ok" };
    const { talk } = await setUp(script, { limits: { retries: 0 } });
    await expect(talk()).rejects.toThrow("HTTP 429");
    expect(await talk()).toBe("ok");
    expect(arrivals[1] - arrivals[0]).toBeGreaterThanOrEqual(200);
  });

  test("tasks that do not fit the budget together take turns", async () => {
    const { talk } = await setUp(() => ({ text: "ok" }), { limits: { tokens: 1500, replyTokens: 1000 } });
    expect(await Promise.all([talk(), talk(), talk()])).toEqual(["ok", "ok", "ok"]);
  });

  test("a model that asks for an hour's pause is not asked again", async () => {
    const { talk, turns } = await setUp(() => ({ status: 429, headers: { "retry-after": "3600" } }));
    await expect(talk()).rejects.toThrow("retry after 3600 s");
    await expect(talk()).rejects.toThrow("retry after 3600 s");
    expect(turns).toHaveLength(1);
  });

  test("a key that the provider repeats in its error is not passed on", async () => {
    const { talk, calls } = await setUp(({ key }) => ({ status: 401, error: `Incorrect key ${key}.` }));
    const { message } = await talk().catch((error) => error);
    expect(message).toContain("HTTP 401: Incorrect key");
    expect(message + JSON.stringify(calls)).not.toContain(KEY);
  });

  test("a model that keeps failing is given up", async () => {
    const { talk, turns } = await setUp(() => ({ status: 500, headers: NO_WAIT }), { limits: { retries: 0 } });
    for (let task = 0; task < 5; task++) await expect(talk()).rejects.toThrow("HTTP 500");
    expect(turns).toHaveLength(3);
  });

  test("a redirect is not followed", async () => {
    const other = await modelServer(() => ({ text: "moved" }));
    const { talk } = await setUp(() => ({ status: 307, headers: { location: `${other.url}/messages` } }));
    await expect(talk()).rejects.toThrow("HTTP 307");
    expect(other.turns).toEqual([]);
  });

  test("a model that never answers times out", async () => {
    const { talk } = await setUp(() => new Promise(() => {}), { limits: { timeoutSeconds: 0.05, retries: 0 } });
    await expect(talk()).rejects.toThrow("no answer within the time limit");
  });

  test("cancelling ends the call in flight, which is still recorded", async () => {
    const stop = new AbortController();
    const { talk, calls } = await setUp(() => new Promise(() => stop.abort(new Error("stop"))));
    await expect(talk(["Go."], stop.signal)).rejects.toThrow("stop");
    expect(calls).toMatchObject([{ error: "cancelled" }]);
  });

  test("steps and tokens are bounded", async () => {
    const endless = () => ({ calls: [["look", {}]], usage: [900, 100] });
    const steps = await setUp(endless, { limits: { steps: 3 } });
    await expect(steps.talk()).rejects.toThrow("within 3 steps");
    expect(steps.turns).toHaveLength(3);
    const tokens = await setUp(endless, { limits: { tokens: 2500, replyTokens: 500 } });
    await expect(tokens.talk()).rejects.toThrow("budget of 2500 tokens");
    expect(tokens.turns).toHaveLength(2);
  });

  test("a provider that counts no tokens is charged an estimate", async () => {
    const { talk, calls } = await setUp(() => ({ text: "ok", usage: [0, 0] }));
    await talk();
    expect(calls[0].estimated).toBe(true);
    expect(calls[0].inputTokens).toBeGreaterThan(10);
  });

  test("a reply that is empty or cut short is a failure, not an all-clear", async () => {
    await expect((await setUp(() => ({ text: "I was", cutShort: true }))).talk()).rejects.toThrow("cut short");
    await expect((await setUp(() => ({ text: " " }))).talk()).rejects.toThrow("empty");
  });
});
