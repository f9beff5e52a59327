import { isAbsolute } from "node:path";
import { z } from "zod";

const word = z.string().min(1).max(4096);

/** A scanner that the operator adds in the threat model. One named like a built-in scanner replaces it. */
export const scannerSpecSchema = z.strictObject({
  name: z.string().regex(/^[a-z][a-z0-9_-]{0,39}$/, "use up to 40 lower-case letters, digits, - and _"),
  /** The program and its arguments. It writes SARIF to the file `{output}`, or else to standard output. */
  command: z
    .array(word)
    .min(1)
    .refine(([program = ""]) => isAbsolute(program) || !program.includes("/"), {
      message: "name the program as it is found on PATH, or by its absolute path: it never comes from the audited tree",
    }),
  /** Globs of the pinned files to scan. The scanner sees no other file, and is not run if none matches. */
  files: z.array(word).min(1),
  /** The arguments that make the program print its version. Default: `--version`. */
  version_args: z.array(word).optional(),
  /** The exit statuses of a scan that finished. Default: 0. */
  exit_codes: z.array(z.int().min(0).max(255)).min(1).optional(),
  /** Further files and folders of the operator's that the scanner may read, such as its rules. */
  reads: z.array(word.refine(isAbsolute, "give an absolute path")).optional(),
  /** Words that silence the scanner from a comment, such as `nosemgrep`. They are defaced in its copy of the files. */
  suppression_markers: z.array(z.string().min(2).max(100)).optional(),
  timeout_seconds: z.int().min(1).max(86_400).optional(),
});

export type ScannerSpec = z.infer<typeof scannerSpecSchema>;
