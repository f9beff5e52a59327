import { isNode, LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { MIB, readInputText } from "../../files.js";
import { PipelineError } from "../errors.js";
import { WIRE_FORMATS } from "./endpoint.js";

const chain = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(z.string()));

const modelFileSchema = z.strictObject({
  providers: z
    .record(
      z.string().regex(/^[\w-]+$/),
      z.strictObject({
        format: z.enum(WIRE_FORMATS),
        base_url: z.string(),
        api_key_env: z
          .string()
          .regex(/^[A-Z_][A-Z0-9_]*$/, "give the name of an environment variable, not the key")
          .optional(),
      }),
    )
    .optional(),
  generator: chain.optional(),
  advocate: chain.optional(),
  limits: z
    .strictObject({
      tokens: z.int().positive(),
      steps: z.int().positive(),
      reply_tokens: z.int().positive(),
      timeout_seconds: z.number().positive().max(86_400),
      retries: z.int().nonnegative(),
    })
    .partial()
    .optional(),
});

export type ModelFile = z.infer<typeof modelFileSchema>;

export async function readModelFile(path: string): Promise<ModelFile> {
  const lineCounter = new LineCounter();
  const document = parseDocument(await readInputText(path, MIB), { lineCounter, prettyErrors: false });
  const problemAt = (offset: number, problem: string): PipelineError => {
    const { line, col } = lineCounter.linePos(offset);
    return new PipelineError("invalid-model-file", `${path}:${line}:${col}: ${problem}. See docs/models.md.`);
  };
  const [syntax] = document.errors;
  if (syntax) throw problemAt(syntax.pos[0], `not valid YAML (${syntax.message})`);

  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch {
    throw problemAt(0, "an alias (*name) is undefined or used too often");
  }
  const parsed = modelFileSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const { path: keys = [], message = "" } = parsed.error.issues[0] ?? {};
  const node = [keys, keys.slice(0, -1)].map((route) => document.getIn(route, true)).find(isNode);
  throw problemAt(node?.range?.[0] ?? 0, [keys.join("."), message].filter(Boolean).join(": "));
}
