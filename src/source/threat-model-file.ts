import { z } from "zod";
import { MIB, readInputText } from "../files.js";
import { parseJson } from "../json.js";
import { positionAt, printable, truncate } from "../text.js";
import { SourceError } from "./errors.js";
import { sanitizerSpecSchema, sinkSpecSchema, sourceSpecSchema } from "./flow-spec.js";
import { scannerSpecSchema } from "./scanner-spec.js";
import type { ThreatModelSpec } from "./threat-model.js";

const MAX_FILE_BYTES = MIB;
const PROBLEMS_SHOWN = 10;

const glob = z
  .string()
  .min(1)
  .max(1000)
  .refine(
    (pattern) => !pattern.startsWith("!"),
    'a pattern cannot be negated; list it under "exclude" without the "!"',
  );

export const threatModelSpecSchema = z.strictObject({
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

type KeyPath = readonly PropertyKey[];

/** Checks a threat model and fills in the defaults. */
export function parseThreatModelSpec(value: unknown, fileName: string): ThreatModelSpec {
  return check(value, () => fileName);
}

/** Reads a threat model in JSON or YAML. Each mistake is named with its line and column. */
export async function readThreatModelFile(path: string): Promise<ThreatModelSpec> {
  const text = (await readInputText(path, MAX_FILE_BYTES)).replace(/\r\n?/g, "\n");
  if (/\.json$/i.test(path)) parseJson(text, path);
  const placeAt = (offset: number): string => {
    const { line, column } = positionAt(text, offset);
    return `${path}:${line}:${column}`;
  };

  // JSON is YAML too, and this parser knows where each key stands and notices one that is given twice.
  const yaml = await import("yaml");
  const document = yaml.parseDocument(text, { prettyErrors: false, merge: true, logLevel: "error" });
  const [flaw] = [...document.errors, ...document.warnings];
  if (flaw) {
    const message = `${placeAt(flaw.pos[0])}: ${printable(flaw.message)}. Correct it there; a value that starts with * or ! needs quotes.`;
    throw new SourceError("invalid-threat-model", message);
  }
  yaml.visit(document, {
    // "sinks:" with all its lines commented out.
    Pair: (_, { value }) => (yaml.isScalar(value) && value.value === null ? yaml.visit.REMOVE : undefined),
    Alias: (_, alias) => {
      if (alias.resolve(document)) return;
      const message = `${placeAt(alias.range?.[0] ?? 0)}: a value that starts with * needs quotes. Put it in quotes.`;
      throw new SourceError("invalid-threat-model", message);
    },
  });

  function placeOf(keys: KeyPath): string {
    if (keys.length === 0) return placeAt(document.contents?.range[0] ?? 0);
    const parent = document.getIn(keys.slice(0, -1), true);
    const node = yaml.isMap(parent)
      ? parent.items.find(({ key }) => String(key) === keys.at(-1))?.key
      : document.getIn(keys, true);
    return yaml.isNode(node) && node.range ? placeAt(node.range[0]) : placeOf(keys.slice(0, -1));
  }

  let value: unknown;
  try {
    value = document.toJS();
  } catch (cause) {
    const message = `${path}: its anchors and aliases cannot be expanded. Write the values out.`;
    throw new SourceError("invalid-threat-model", message, { cause });
  }
  return check(value ?? {}, placeOf);
}

function check(value: unknown, placeOf: (keys: KeyPath) => string): ThreatModelSpec {
  const parsed = threatModelSpecSchema.safeParse(value, { error: explain });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, PROBLEMS_SHOWN).map((issue) => {
    const keys = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return printable(`${placeOf(keys)}: ${truncate(z.core.toDotPath(keys), 200) || "threat model"}: ${issue.message}.`);
  });
  throw new SourceError("invalid-threat-model", problems.join("\n"));
}

const SHAPES: Readonly<Record<string, string>> = {
  array: "a list",
  object: "keys with values",
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
};

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject) {
    return `there is no such key; use ${Object.keys(issue.inst.shape).join(", ")}`;
  }
  if (issue.code === "invalid_value") return `write one of ${issue.values.join(", ")}`;
  if (issue.code !== "invalid_type") return undefined;
  const shape = SHAPES[issue.expected] ?? issue.expected;
  return issue.input === undefined ? `this key is missing; add it, as ${shape}` : `write it as ${shape}`;
}
