// A bundle holds hashes, places and outcomes. The schema has no field for source, a patch, a script or output.
import * as z from "zod";
import { VERDICTS } from "../../engagement/judgements.js";
import { name, severity, sha256 } from "../../gate/fields.js";
import { sha256Hex } from "../../journal/hash.js";
import { isRecord } from "../../json.js";
import { normalizePath } from "../../source/place.js";

export const BUNDLE_FORMAT = "urn:findgate:evidence-bundle:v1";
export const SIGNED_TYPE = "application/vnd.findgate.evidence-bundle.sha256";

const path = z.string().refine((text) => normalizePath(text) === text, "Expected a path inside the tree");
const count = z.int().min(0);
const place = z.strictObject({ path, start_line: count, end_line: count.optional() });
const runId = z.string().regex(/^R-\d+$/);
const script = z.strictObject({ name: path, sha256 });
const sides = <Side extends z.ZodType>(side: Side) => ({ before: side, after: side });

const execution = z.strictObject({
  capture: sha256,
  status: z.int().nullable(),
  stopped: z.enum(["time", "memory", "disk", "output"]).nullable(),
  line: count.nullable(),
  no_code: z.boolean(),
  failure: z.enum(["assertion", "import", "error", "exit"]).nullable(),
  stated: z.enum(["reproduced", "refuted"]).nullable(),
});

/** `follows` is the digest of the stage before; for the first stage, of the manifest. */
const stage = <Name extends string, Shape extends z.ZodRawShape>(label: Name, shape: Shape) =>
  z.strictObject({ stage: z.literal(label), follows: sha256, ...shape });

const UP_TO_EXPLOITABILITY = [
  stage("target", { engagement: name, specifier_hash: sha256 }),
  stage("finding", {
    id: z.string().regex(/^F-\d+$/),
    severity,
    cwes: z.array(z.string().regex(/^CWE-\d+$/)),
    location: place,
    file: sha256,
  }),
  stage("trace", {
    executed: z.array(z.strictObject({ run: runId, file: sha256, line: count })),
    taint_chains: z.array(z.array(place)),
  }),
  stage("exploitability", {
    reproducers: z.array(z.strictObject({ run: runId, principal: name, seq: count, script, execution })),
  }),
] as const;

const FIX = [
  stage("patch", {
    run: runId,
    principal: name,
    seq: count,
    sha256,
    files: z.array(z.strictObject({ path, ...sides(sha256.nullable()) })).min(1),
  }),
  stage("test", { patch: sha256, script }),
  stage("witness", {
    patch: sha256,
    script: sha256,
    touches_own_test: z.boolean(),
    no_longer_loaded: z.array(path),
    test: z.strictObject(sides(z.array(execution))),
    reproducers: z.array(z.strictObject({ run: runId, ...sides(execution) })),
    declared: z.array(z.strictObject({ side: z.enum(["before", "after"]), evidence: sha256, matches: z.boolean() })),
    project_tests: z
      .strictObject({
        ...sides(execution),
        failures: z.strictObject(sides(count.nullable())),
        passes: z.strictObject(sides(count.nullable())),
        same_output: z.boolean(),
        held_back: z.array(path),
      })
      .nullable(),
    cases: z.array(
      z.strictObject({ id: sha256, regression: z.boolean(), result: z.enum(["match", "mismatch", "unusable"]) }),
    ),
  }),
] as const;

const verdict = stage("verdict", { verdict: z.enum(VERDICTS) });

const header = {
  format: z.literal(BUNDLE_FORMAT),
  summary: z.string().max(500).optional(),
  manifest: z.strictObject({
    source: z.array(z.strictObject({ path, sha256, link: path.optional() })),
    folder_links: z.array(z.strictObject({ path, link: z.union([path, z.literal("")]) })),
    bodies: z.array(sha256),
  }),
  /** Ed25519, as in a DSSE envelope of `SIGNED_TYPE` around the hex digest of everything else. */
  signature: z
    .string()
    .regex(/^[A-Za-z0-9+/]{86}==$/)
    .optional(),
};

export const reproductionBundle = z.strictObject({ ...header, stages: z.tuple([...UP_TO_EXPLOITABILITY, verdict]) });
export const fixBundle = z.strictObject({ ...header, stages: z.tuple([...UP_TO_EXPLOITABILITY, ...FIX, verdict]) });

export type FixBundle = z.output<typeof fixBundle>;
export type Bundle = z.output<typeof reproductionBundle> | FixBundle;

export function isFixBundle(bundle: Bundle): bundle is FixBundle {
  return bundle.stages[4].stage === "patch";
}

/** SHA-256 of JSON with sorted keys and no white space, so that reformatting a bundle does not break it. */
export function digestOf(value: unknown): string {
  const sorted = (_key: string, member: unknown): unknown =>
    isRecord(member) ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1))) : member;
  return sha256Hex(JSON.stringify(value, sorted));
}

export function signedBytes({ signature: _signature, ...contents }: Bundle): Buffer {
  return Buffer.from(digestOf(contents));
}

export interface BundleProblem {
  /** docs/bundles.md explains each. */
  readonly code: string;
  readonly message: string;
}
