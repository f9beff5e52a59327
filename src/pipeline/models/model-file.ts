import { z } from "zod";
import { readDocument } from "../../document.js";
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
  const error = (message: string): PipelineError => new PipelineError("invalid-model-file", message);
  return (await readDocument(path, { name: "models file", schema: modelFileSchema, error })).value;
}
