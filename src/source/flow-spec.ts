import { z } from "zod";

const weaknessClassSchema = z.enum([
  "sql",
  "nosql",
  "command",
  "code",
  "ldap",
  "xpath",
  "path",
  "ssrf",
  "xss",
  "redirect",
  "deserialization",
]);

const QUALIFIED_NAME = /^[^\s*]+$/;
const QUALIFIED_OR_ANY_RECEIVER = /^(\*\.)?[^\s*]+$/;

const functionName = z
  .string()
  .max(300)
  .regex(QUALIFIED_OR_ANY_RECEIVER, 'write it as "module.function", "package.Class.method" or "*.method"')
  .describe('As imported ("acme.db.raw"), as declared in `file` ("Db.raw"), or a method of any object ("*.raw").');

const file = z.string().min(1).max(1000).optional().describe("The file in the tree that declares the function.");

const position = z.number().int().min(0).max(255);

export const sourceSpecSchema = z.strictObject({
  function: functionName,
  file,
  parameters: z
    .array(position)
    .min(1)
    .optional()
    .describe("The parameters, from 0, in which the function receives untrusted data. Without this, its result is."),
});

export const sinkSpecSchema = z.strictObject({
  function: functionName,
  file,
  weakness: weaknessClassSchema,
  arguments: z.array(position).min(1).optional().describe("The dangerous arguments, from 0. Without this, all are."),
});

export const sanitizerSpecSchema = z.strictObject({
  // A sanitizer lets a finding be withheld, so a method name alone is never enough to identify one.
  function: z
    .string()
    .max(300)
    .regex(QUALIFIED_NAME, 'write it as "module.function" or "package.Class.method"; a sanitizer takes no "*"')
    .describe('As imported ("acme.html.clean"), or as declared in `file` ("clean").'),
  file,
  weakness: weaknessClassSchema,
  only_in_quotes: z.boolean().optional().describe("Its result is harmless only between quotes, as with an escaper."),
});

export type WeaknessClass = z.infer<typeof weaknessClassSchema>;
export type SourceSpec = z.infer<typeof sourceSpecSchema>;
export type SinkSpec = z.infer<typeof sinkSpecSchema>;
export type SanitizerSpec = z.infer<typeof sanitizerSpecSchema>;
