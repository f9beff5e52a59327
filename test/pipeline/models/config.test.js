import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { resolveModels } from "../../../src/pipeline/models/config.js";
import { scratch } from "../../support/scratch.js";

const resolve = (options, tree = scratch()) => resolveModels({ env: {}, ...options }, tree);
const labels = (chain) => chain.map(({ label }) => label);
const fileWith = (contents) => join(scratch({ "mödels file.yaml": contents }), "mödels file.yaml");

const FILE = `providers:
  lab: { format: anthropic, base_url: "https://models.example/v1", api_key_env: LAB_KEY }
generator: [lab:large, ollama:small]
advocate: ollama:other

limits: { steps: 5, tokens: 1000 }
`;

test("keys in the environment choose no model", async () => {
  const config = await resolve({ env: { ANTHROPIC_API_KEY: "k", OPENAI_API_KEY: "k", FINDGATE_MODEL: "" } });
  expect([config.generator, config.advocate]).toEqual([[], []]);
});

test("flags override the environment, which overrides the file", async () => {
  const env = { LAB_KEY: "k", FINDGATE_MODELS_FILE: fileWith(FILE) };
  const filed = await resolve({ env, limits: { steps: 7 } });
  expect(labels([...filed.generator, ...filed.advocate])).toEqual(["lab:large", "ollama:small", "ollama:other"]);
  expect(filed.generator[0]).toMatchObject({ format: "anthropic", baseUrl: "https://models.example/v1", apiKey: "k" });
  expect(filed.limits).toMatchObject({ steps: 7, tokens: 1000 });

  env.FINDGATE_MODEL = "ollama:a, ollama:b";
  expect(labels((await resolve({ env })).generator)).toEqual(["ollama:a", "ollama:b"]);
  expect(labels((await resolve({ env, generator: ["lab:c"] })).generator)).toEqual(["lab:c"]);
});

test("a model's name may hold colons, slashes and at signs", async () => {
  const { generator, advocate } = await resolve({ generator: ["ollama:org/coder:7b@2024@http://gpu.example:1/v1"] });
  expect(generator).toMatchObject([{ model: "org/coder:7b@2024", baseUrl: "http://gpu.example:1/v1" }]);
  expect(advocate).toEqual(generator);
});

test("the file is read however it was saved", async () => {
  const saved = Buffer.from(`\ufeff${FILE.replaceAll("\n", "\r\n")}`, "utf16le");
  const env = { LAB_KEY: "k" };
  expect(await resolve({ env, file: fileWith(saved) })).toEqual(await resolve({ env, file: fileWith(FILE) }));
});

test.each([
  ["gpt-5", "--model: write a model as PROVIDER:MODEL"],
  ["constructor:x", "one of anthropic"],
  ["anthropic:large", "Set ANTHROPIC_API_KEY"],
  ["openai-compatible:x", "needs an address"],
  ["ollama:x@https://me:pw@models.example/v1", "has a login or a query"],
])("%s is refused", async (spec, said) => {
  await expect(resolve({ generator: [spec] })).rejects.toThrow(said);
});

test.each([
  ["generator: [a\nlimits: {", /yaml:2:\d+: /],
  ["limits:\n  steps: many\n", /yaml:2:3: limits.steps/],
  ["api_key: abc\n", /api_key: there is no such key/],
])("a mistake in the file is named: %j", async (contents, said) => {
  await expect(resolve({ file: fileWith(contents) })).rejects.toThrow(said);
});

test("the audited tree cannot supply the file, by itself or through a link", async () => {
  const [tree, outside] = [scratch({ "models.yaml": FILE }), scratch({ "models.yaml": FILE })];
  symlinkSync(join(tree, "models.yaml"), join(outside, "in.yaml"));
  symlinkSync(join(outside, "models.yaml"), join(tree, "out.yaml"));
  for (const file of [join(tree, "models.yaml"), join(outside, "in.yaml"), join(tree, "out.yaml")]) {
    await expect(resolve({ file }, tree)).rejects.toThrow("lies in the audited tree");
  }
});
