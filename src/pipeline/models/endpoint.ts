import { PipelineError } from "../errors.js";

export const WIRE_FORMATS = ["openai-compatible", "anthropic"] as const;

export interface Provider {
  readonly format: (typeof WIRE_FORMATS)[number];
  readonly base_url?: string | undefined;
  /** The environment variable that holds the key. Keys are never read from flags or files. */
  readonly api_key_env?: string | undefined;
}

/** One model at one address. */
export interface Endpoint {
  /** `PROVIDER:MODEL`: all that the journal learns of it. */
  readonly label: string;
  readonly provider: string;
  readonly format: Provider["format"];
  readonly model: string;
  readonly baseUrl: string;
  readonly apiKey: string | undefined;
}

export type Environment = Readonly<Record<string, string | undefined>>;

export const BUILT_IN_PROVIDERS: ReadonlyMap<string, Provider> = new Map<string, Provider>([
  ["anthropic", { format: "anthropic", base_url: "https://api.anthropic.com/v1", api_key_env: "ANTHROPIC_API_KEY" }],
  ["openai", { format: "openai-compatible", base_url: "https://api.openai.com/v1", api_key_env: "OPENAI_API_KEY" }],
  [
    "openrouter",
    { format: "openai-compatible", base_url: "https://openrouter.ai/api/v1", api_key_env: "OPENROUTER_API_KEY" },
  ],
  ["ollama", { format: "openai-compatible", base_url: "http://127.0.0.1:11434/v1" }],
  ["openai-compatible", { format: "openai-compatible", api_key_env: "FINDGATE_MODEL_KEY" }],
]);

// A model's own name may hold ":" and "@", so the address starts only at "@http".
const MODEL_SPEC = /^(?<provider>[\w-]+):(?<model>[!-~]{1,200}?)(?:@(?<url>https?:\S+))?$/;

/** Reads `PROVIDER:MODEL[@URL]`. Errors name `origin`, the flag or file, and never repeat an address. */
export function parseEndpoint(
  spec: string,
  origin: string,
  providers: ReadonlyMap<string, Provider>,
  env: Environment,
): Endpoint {
  const { provider: name = "", model = "", url } = MODEL_SPEC.exec(spec.trim())?.groups ?? {};
  const provider = providers.get(name);
  if (!provider) {
    const known = [...providers.keys()].join(", ");
    throw new PipelineError(
      "invalid-model",
      `${origin}: write a model as PROVIDER:MODEL or PROVIDER:MODEL@URL, where PROVIDER is one of ${known}.`,
    );
  }
  const label = `${name}:${model}`;
  const baseUrl = url ?? provider.base_url;
  if (baseUrl === undefined) {
    throw new PipelineError("invalid-model", `${origin}: ${label} needs an address. Write ${label}@https://HOST/v1.`);
  }
  checkAddress(baseUrl, `${origin}: the address of ${label}`);

  const apiKey = (provider.api_key_env && env[provider.api_key_env]?.trim()) || undefined;
  if (provider.api_key_env && !apiKey && url === undefined) {
    throw new PipelineError("missing-api-key", `${origin}: ${label} needs a key. Set ${provider.api_key_env}.`);
  }
  if (apiKey && !/^[!-~]+$/.test(apiKey)) {
    const problem = "holds spaces or characters that no key has. Set it again.";
    throw new PipelineError("missing-api-key", `${provider.api_key_env} ${problem}`);
  }
  return { label, provider: name, format: provider.format, model, baseUrl, apiKey };
}

function checkAddress(address: string, subject: string): void {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw new PipelineError("invalid-model", `${subject} is not an http or https URL. Correct it.`);
  }
  if (url.username || url.password || url.search || url.hash) {
    throw new PipelineError(
      "invalid-model",
      `${subject} has a login or a query. Remove it, and put the key in the provider's environment variable.`,
    );
  }
}
