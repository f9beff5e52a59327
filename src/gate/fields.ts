// The parts that several actions' inputs share.
import * as z from "zod";
import { SEVERITIES } from "../engagement/severity.js";

export const line = z.string().trim().min(1).max(2_000);
export const prose = z.string().max(64_000);
export const severity = z.enum(SEVERITIES);
export const sha256 = z.string().regex(/^[0-9a-f]{64}$/, "Expected a SHA-256 hash: 64 lower-case hex digits");

/** An id that the gate gave out. Whether it exists is the gate's to establish. */
export const id = z.string().min(1).max(200);
export const findingId = id.describe("A finding's id, such as F-1.");
export const findingIds = z.array(findingId).max(1_000);

export const name = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._@+-]{0,127}$/u, "Expected letters, digits and . _ @ + - only");

const lineNumber = z.int().min(1);

export const placeFields = {
  path: z.string().min(1).max(4_096).describe("Relative to the root of the audited tree."),
  start_line: lineNumber.describe("Counted from 1."),
  end_line: lineNumber.optional(),
};

export const place = z.strictObject(placeFields);

export const quoteFields = {
  ...placeFields,
  quote: prose.describe("Code that stands in those lines, word for word; white space does not matter."),
};

/** White space, control characters and invisible ones are no reason. */
export function hasWords(text: string): boolean {
  return /[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]/u.test(text);
}
