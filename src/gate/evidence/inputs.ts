// Scripts, patches and cases arrive as text, so that the same requests work from another machine.
import * as z from "zod";
import { MIB } from "../../files.js";
import type { Case } from "../../sandbox/compare.js";
import { NORMALIZATIONS } from "../../sandbox/normalize.js";
import { languageOf } from "../../sandbox/script.js";
import { normalizePath } from "../../source/place.js";
import { line } from "../fields.js";

export const MAX_SCRIPT_LENGTH = MIB;
export const MAX_PATCH_LENGTH = 2 * MIB;
const MAX_CASES = 200;

const withoutNul = (text: string): boolean => !text.includes("\0");
const word = z.string().max(64_000).refine(withoutNul, "A command's word cannot hold a NUL character");
const normalize = z.array(z.enum(NORMALIZATIONS)).max(20);

const scriptName = z
  .string()
  .max(200)
  .refine(
    (name) => normalizePath(name) === name && withoutNul(name),
    "Expected a plain path inside the tree, such as poc.js",
  );

export const script = z.strictObject({
  name: scriptName.describe("Where it is placed in the tree, such as poc.js. It ends in .js, .cjs, .mjs, .ts or .py."),
  text: z
    .string()
    .max(MAX_SCRIPT_LENGTH)
    .describe("The whole program. It runs with the tree's root as its working folder."),
});

const runnableScript = script.refine(
  ({ name }) => languageOf(name),
  "Expected a name that ends in .js, .cjs, .mjs, .ts or .py",
);

export const patch = z
  .string()
  .max(MAX_PATCH_LENGTH)
  .describe("A unified diff against the pinned tree. Line numbers and context must be exact.");

export const timeoutSeconds = z.int().min(1).max(600).optional().describe("For each run of a script; 30 by default.");

export const declaredOutputs = z
  .strictObject({
    before: z.string().max(MIB).optional(),
    after: z.string().max(MIB).optional(),
    normalize: normalize.optional(),
  })
  .describe("What the test prints on standard output on each side of the patch.");

export const cases = z
  .strictObject({
    command: z.array(word).min(1).max(100).optional().describe('What every case runs, such as ["node", "cli.js"].'),
    script: runnableScript.optional().describe("A driver to run in place of a command."),
    normalize: normalize.optional().describe("Differences in output that do not count."),
    cases: z
      .array(
        z.strictObject({
          name: line,
          args: z.array(word).max(100).optional(),
          stdin: z.string().max(64_000).optional(),
        }),
      )
      .min(1)
      .max(MAX_CASES),
  })
  .refine(({ command, script }) => !command !== !script, "Expected either `command` or `script`")
  .describe("Inputs on which the patched code must behave as the original does.");

export type DeclaredOutputs = z.output<typeof declaredOutputs>;
export type Cases = z.output<typeof cases>;

/** Each case with all that it takes to run it alone. */
export function listCases(declared: Cases | undefined): Case[] {
  if (!declared) return [];
  const { command = [], script, normalize = [] } = declared;
  return declared.cases.map(({ name, args = [], stdin = "" }) => ({
    name,
    ...(script ? { script } : { command }),
    args,
    stdin,
    normalize: NORMALIZATIONS.filter((known) => normalize.includes(known)),
  }));
}
