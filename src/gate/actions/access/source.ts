import * as z from "zod";
import type { Location } from "../../../engagement/finding.js";
import type { SourceFile } from "../../../source/source-file.js";
import { plural, truncate } from "../../../text.js";
import { defineAction } from "../../action.js";
import { InvalidRequest } from "../../errors.js";
import { placeFields } from "../../fields.js";
import { fileAt } from "../../observing/quotes.js";
import type { World } from "../../observing/world.js";
import { ShownSource } from "../../views/shown-source.js";
import { forEachPolitely, pageFields, pageOf } from "./paging.js";
import { holdsInOrder, pathMatcher, pathPattern } from "./patterns.js";

const MAX_LINES = 500;
const MAX_TEXT = 48_000;
const MAX_LINE_LENGTH = 2_000;
const MAX_MATCH_LENGTH = 300;
const MAX_MATCHES = 10_000;

export const readThreatModel = defineAction({
  summary: "Read the signed threat model: what is in scope, and the extra sources, sinks and sanitizers.",
  readOnly: true,
  input: z.strictObject({}),
  facts: () => ({}),

  async reply(_entry, world) {
    const { manifest, ...spec } = (await world.pinned()).model;
    const pin = { specifier_hash: world.specifierHash, files: manifest.files.length, commit: manifest.commit ?? null };
    return { engagement: world.state.name, ...pin, threat_model: structuredClone(spec) };
  },
});

export const listFiles = defineAction({
  summary: "List the files of the pinned tree.",
  readOnly: true,
  input: z.strictObject({ path: pathPattern.optional(), ...pageFields(200, 2_000) }),
  facts: () => ({}),

  async reply(_entry, world, input) {
    const [page, files] = pageOf((await world.pinned()).tree.paths.filter(pathMatcher(input.path)), input);
    return { ...page, files };
  },
});

export const readSource = defineAction({
  summary: `Read a pinned file with its line numbers, up to ${MAX_LINES} lines at a time. Secrets are shown as [REDACTED].`,
  readOnly: true,
  input: z.strictObject({ ...placeFields, start_line: placeFields.start_line.default(1) }),
  permitFirst: true,

  async observe(input, world) {
    const { path, sha256 } = await fileToRead(world, input);
    return { path, sha256 };
  },

  facts: () => ({}),

  async reply(_entry, world, input) {
    const file = await fileToRead(world, input);
    const { start_line, end_line = Number.POSITIVE_INFINITY } = input;
    const lines = await new ShownSource(world.state).linesOf(file);
    const numbered: string[] = [];
    let length = 0;
    for (const line of lines.slice(start_line - 1, Math.min(end_line, start_line + MAX_LINES - 1))) {
      if (length > MAX_TEXT) break;
      numbered.push(`${start_line + numbered.length}\t${truncate(line, MAX_LINE_LENGTH)}`);
      length += Math.min(line.length, MAX_LINE_LENGTH);
    }
    const range = { start_line, end_line: start_line + numbered.length - 1, total_lines: file.lineCount };
    return { path: file.path, ...range, text: numbered.join("\n") };
  },
});

/** A range may run past the end of the file, since the reader does not know where that is. An empty file has no line 1. */
async function fileToRead(world: World, { path, start_line, end_line = start_line }: Location): Promise<SourceFile> {
  const { tree } = await world.pinned();
  const lines = start_line === 1 ? { start_line: 0 } : { start_line, end_line: Math.min(start_line, end_line) };
  const file = fileAt(tree, { path, ...lines });
  if ("problem" in file) throw new InvalidRequest(`${file.problem}.`);
  if (file.text.includes("\0")) throw new InvalidRequest(`${file.path} is not a text file.`);
  return file;
}

const query = z
  .string()
  .max(200)
  .regex(/^[^\n]*[^\s*][^\n]*$/, "Expected one line with something to look for");

export interface Match {
  readonly path: string;
  readonly line: number;
  readonly text: string;
}

export const searchSource = defineAction({
  summary: "Find lines of the pinned tree that hold some text. It is no regular expression: only * is special.",
  readOnly: true,
  input: z.strictObject({
    query: z
      .union([query, z.array(query).min(1).max(20)])
      .describe("Text in which * stands for any characters, such as exec(*req. A list finds lines with any of them."),
    path: pathPattern.optional(),
    case_sensitive: z.boolean().default(false),
    ...pageFields(50, 500),
  }),
  facts: () => ({}),

  async reply(_entry, world, input) {
    const { tree } = await world.pinned();
    const shown = new ShownSource(world.state);
    const fold = (text: string): string => (input.case_sensitive ? text : text.toLowerCase());
    const queries = [input.query].flat().map((text) => fold(text).split("*").filter(Boolean));
    const matches: Match[] = [];
    const unread: string[] = [];

    await forEachPolitely(tree.paths.filter(pathMatcher(input.path)), async (path) => {
      if (matches.length >= MAX_MATCHES || world.signal?.aborted) return;
      const file = tree.read(path);
      if ("problem" in file) return void unread.push(path);
      const whole = fold(file.text);
      if (whole.includes("\0") || !queries.some((parts) => holdsInOrder(whole, parts))) return;
      // Only what would be shown is searched, or a secret could be spelled out one guess at a time.
      for (const [index, line] of (await shown.linesOf(file)).entries()) {
        const folded = fold(line);
        const first = queries.find((parts) => holdsInOrder(folded, parts))?.[0];
        if (first === undefined || matches.length >= MAX_MATCHES) continue;
        matches.push({ path, line: index + 1, text: around(line, folded.indexOf(first)) });
      }
    });
    world.signal?.throwIfAborted();

    const [page, found] = pageOf(matches, input);
    const gaps = [
      ...(matches.length >= MAX_MATCHES ? [`The search stopped at ${MAX_MATCHES} lines. Narrow it.`] : []),
      ...(unread.length > 0 ? [`${plural(unread.length, "file")} could not be read, such as ${unread[0]}.`] : []),
    ];
    return { ...page, matches: found, gaps };
  },
});

function around(line: string, offset: number): string {
  const start = line.length > MAX_MATCH_LENGTH ? Math.max(0, offset - MAX_MATCH_LENGTH / 3) : 0;
  return `${start > 0 ? "…" : ""}${truncate(line.slice(start).trim().toWellFormed(), MAX_MATCH_LENGTH)}`;
}
