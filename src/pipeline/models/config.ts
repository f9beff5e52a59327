import { realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { fileError } from "../../files.js";
import { isWithin } from "../../sandbox/mounts.js";
import { PipelineError } from "../errors.js";
import { BUILT_IN_PROVIDERS, type Endpoint, type Environment, parseEndpoint } from "./endpoint.js";
import type { ModelFile } from "./model-file.js";

export interface ModelLimits {
  /** Input and output tokens of the whole hunt, across resumptions. */
  readonly tokens: number;
  /** Model calls for one task, such as arguing against one finding. */
  readonly steps: number;
  /** Output tokens of one call. */
  readonly replyTokens: number;
  readonly timeoutSeconds: number;
  /** Further tries of a call before the next model of the chain is asked. */
  readonly retries: number;
}

export const DEFAULT_LIMITS: ModelLimits = {
  tokens: 2_000_000,
  steps: 20,
  replyTokens: 8192,
  timeoutSeconds: 120,
  retries: 3,
};

/** What the operator asked for. It overrides the environment, which overrides the file. */
export interface ModelOptions {
  /** `PROVIDER:MODEL[@URL]`; later ones are fallbacks. */
  readonly generator?: readonly string[] | undefined;
  /** The advocate's own chain. Default: the generator's. */
  readonly advocate?: readonly string[] | undefined;
  /** A YAML or JSON file outside the audited tree. */
  readonly file?: string | undefined;
  readonly limits?: { readonly [Limit in keyof ModelLimits]?: number | undefined } | undefined;
  /** Where keys and `FINDGATE_MODEL…` settings come from. Default: `process.env`. */
  readonly env?: Environment | undefined;
}

/** Either chain may be empty: the stages that need it then do not run. */
export interface ModelConfig {
  readonly generator: readonly Endpoint[];
  readonly advocate: readonly Endpoint[];
  readonly limits: ModelLimits;
}

/** A model is used only when it is named: a key in the environment selects nothing, and no file is looked for. */
export async function resolveModels(options: ModelOptions, treeRoot: string): Promise<ModelConfig> {
  const env = options.env ?? process.env;
  const path = options.file ?? (env.FINDGATE_MODELS_FILE || undefined);
  const file = path === undefined ? {} : await readOutsideTree(path, treeRoot);
  const providers = new Map([...BUILT_IN_PROVIDERS, ...Object.entries(file.providers ?? {})]);

  const chain = (role: "generator" | "advocate", flag: string, variable: string): Endpoint[] => {
    const candidates = [
      { origin: flag, specs: options[role] },
      { origin: variable, specs: env[variable]?.split(",").filter((spec) => spec.trim()) },
      { origin: `${path}, ${role}`, specs: file[role] },
    ];
    const chosen = candidates.find(({ specs }) => specs?.length);
    return chosen?.specs?.map((spec) => parseEndpoint(spec, chosen.origin, providers, env)) ?? [];
  };
  const generator = chain("generator", "--model", "FINDGATE_MODEL");
  const advocate = chain("advocate", "--advocate-model", "FINDGATE_ADVOCATE_MODEL");

  const { limits: given } = options;
  const { limits: filed } = file;
  const limits = {
    tokens: given?.tokens ?? filed?.tokens ?? DEFAULT_LIMITS.tokens,
    steps: given?.steps ?? filed?.steps ?? DEFAULT_LIMITS.steps,
    replyTokens: given?.replyTokens ?? filed?.reply_tokens ?? DEFAULT_LIMITS.replyTokens,
    timeoutSeconds: given?.timeoutSeconds ?? filed?.timeout_seconds ?? DEFAULT_LIMITS.timeoutSeconds,
    retries: given?.retries ?? filed?.retries ?? DEFAULT_LIMITS.retries,
  };
  return { generator, advocate: advocate.length > 0 ? advocate : generator, limits };
}

/** The file says where source and keys are sent, so the audited tree may neither hold it nor link to it. */
async function readOutsideTree(path: string, treeRoot: string): Promise<ModelFile> {
  const real = (name: string): Promise<string> =>
    realpath(name).catch((cause) => Promise.reject(fileError("read", name, cause)));
  const root = await real(treeRoot);
  const routes = [await real(path), join(await real(dirname(resolve(path))), basename(path))];
  if (routes.some((route) => isWithin(root, route))) {
    throw new PipelineError(
      "invalid-model-file",
      `${path} lies in the audited tree, which must not choose where source and keys are sent. Keep it elsewhere.`,
    );
  }
  const { readModelFile } = await import("./model-file.js");
  return readModelFile(path);
}
