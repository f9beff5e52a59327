import { z } from "zod";
import { checkDocument, type DocumentKind, readDocument } from "../document.js";
import { SourceError } from "./errors.js";
import { sanitizerSpecSchema, sinkSpecSchema, sourceSpecSchema } from "./flow-spec.js";
import { scannerSpecSchema } from "./scanner-spec.js";
import type { ThreatModelSpec } from "./threat-model.js";

const glob = z
  .string()
  .min(1)
  .max(1000)
  .refine(
    (pattern) => !pattern.startsWith("!"),
    'a pattern cannot be negated; list it under "exclude" without the "!"',
  );

const threatModelSpecSchema = z.strictObject({
  description: z.string().max(100_000).optional(),
  scope: z
    .strictObject({
      include: z.array(glob).min(1, "name at least one pattern, or leave it out to include all").default(["**"]),
      exclude: z.array(glob).default([]),
    })
    .prefault({}),
  sources: z.array(sourceSpecSchema).default([]),
  sinks: z.array(sinkSpecSchema).default([]),
  sanitizers: z.array(sanitizerSpecSchema).default([]),
  test_command: z.array(z.string(), 'write the command as a list of words, such as ["npm", "test"]').min(1).optional(),
  scanners: z.array(scannerSpecSchema).optional(),
});

const THREAT_MODEL: DocumentKind<ThreatModelSpec> = {
  name: "threat model",
  schema: threatModelSpecSchema,
  error: (message, options) => new SourceError("invalid-threat-model", message, options),
};

/** Checks a threat model and fills in the defaults. */
export function parseThreatModelSpec(value: unknown, fileName: string): ThreatModelSpec {
  return checkDocument(value, THREAT_MODEL, () => fileName);
}

/** Reads a threat model in JSON or YAML. Each mistake is named with its line and column. */
export async function readThreatModelFile(path: string): Promise<ThreatModelSpec> {
  return (await readDocument(path, THREAT_MODEL)).value;
}
