// Files that people write by hand, in YAML or JSON.
import { z } from "zod";
import { MIB, readInputText } from "./files.js";
import { parseJson } from "./json.js";
import { positionAt, printable, truncate } from "./text.js";

const PROBLEMS_SHOWN = 10;

type KeyPath = readonly PropertyKey[];

/** Where a key stands, as `file:line:column`. */
export type PlaceOf = (keys: KeyPath) => string;

export interface DocumentKind<Value> {
  /** What to call the whole, such as "threat model". */
  readonly name: string;
  readonly schema: z.ZodType<Value>;
  error(message: string, options?: ErrorOptions): Error;
}

/** Reads a file of at most 1 MiB. Each mistake is named with its line and column. */
export async function readDocument<Value>(
  path: string,
  kind: DocumentKind<Value>,
): Promise<{ value: Value; placeOf: PlaceOf }> {
  const text = (await readInputText(path, MIB)).replace(/\r\n?/g, "\n");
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
    const [offset] = flaw.pos;
    const hint = /[*!]/.test(text.charAt(offset)) ? "; a value that starts with * or ! needs quotes" : "";
    throw kind.error(`${placeAt(offset)}: ${printable(flaw.message)}. Correct it there${hint}.`);
  }
  yaml.visit(document, {
    // "sinks:" with all its lines commented out.
    Pair: (_, { value }) => (yaml.isScalar(value) && value.value === null ? yaml.visit.REMOVE : undefined),
    Alias: (_, alias) => {
      if (alias.resolve(document)) return;
      const message = `${placeAt(alias.range?.[0] ?? 0)}: a value that starts with * needs quotes. Put it in quotes.`;
      throw kind.error(message);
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
    throw kind.error(message, { cause });
  }
  return { value: checkDocument(value ?? {}, kind, placeOf), placeOf };
}

export function checkDocument<Value>(value: unknown, kind: DocumentKind<Value>, placeOf: PlaceOf): Value {
  const parsed = kind.schema.safeParse(value, { error: explain });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, PROBLEMS_SHOWN).map((issue) => {
    const keys = issue.code === "unrecognized_keys" ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    return printable(`${placeOf(keys)}: ${truncate(z.core.toDotPath(keys), 200) || kind.name}: ${issue.message}.`);
  });
  throw kind.error(problems.join("\n"));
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
