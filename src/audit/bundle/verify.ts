import { openEnvelope } from "../../journal/dsse.js";
import { JournalError } from "../../journal/errors.js";
import type { Verifier } from "../../journal/note.js";
import { isRecord, parseJson } from "../../json.js";
import { findAmbiguity } from "../replay/form.js";
import { checkChain, verdictOf } from "./chain.js";
import { type Bundle, type BundleProblem, fixBundle, reproductionBundle, SIGNED_TYPE, signedBytes } from "./format.js";
import { findOverclaims } from "./overclaims.js";
import { type Bodies, rerun } from "./rerun.js";

export type BundleVerification =
  | { readonly ok: false; readonly errors: readonly BundleProblem[] }
  | {
      readonly ok: true;
      readonly engagement: string;
      readonly finding: string;
      readonly verdict: string;
      /** Without either of these, the bundle is only consistent with itself, as anyone could make one. */
      readonly signature_checked: boolean;
      readonly witness_rerun: boolean;
    };

export interface VerifyBundleOptions {
  readonly key?: Verifier | undefined;
  readonly bodies?: Bodies | undefined;
}

export async function verifyBundle(
  text: string,
  fileName: string,
  options: VerifyBundleOptions = {},
): Promise<BundleVerification> {
  const refused = (errors: readonly BundleProblem[]): BundleVerification => ({ ok: false, errors });
  const document = parseJson(text, fileName);
  const overclaims = await findOverclaims(document);
  if (overclaims.length > 0) return refused(overclaims);
  const bundle = readBundle(document, text);
  if (typeof bundle === "string") {
    return refused([
      { code: "bundle-malformed", message: `${fileName} is not a bundle as findgate writes it: ${bundle}.` },
    ]);
  }

  const { key, bodies } = options;
  const problems = [...checkChain(bundle), ...(key ? checkSignature(bundle, key) : [])];
  if (problems.length === 0 && bodies) problems.push(...(await rerun(bundle, bodies)));
  if (problems.length > 0) return refused(problems);
  const [{ engagement }, { id }] = bundle.stages;
  return {
    ok: true,
    engagement,
    finding: id,
    verdict: verdictOf(bundle),
    signature_checked: key !== undefined,
    witness_rerun: bodies !== undefined,
  };
}

/** The bundle, or what is wrong with its form. */
function readBundle(document: unknown, text: string): Bundle | string {
  const stages = isRecord(document) && Array.isArray(document.stages) ? document.stages : [];
  const parsed = (stages.length > 5 ? fixBundle : reproductionBundle).safeParse(document);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    return `${issue?.path.join(".") || "at the top"}: ${issue?.message}`;
  }
  // Under a key that is given twice, a text would travel unseen by every check.
  return findAmbiguity(text, document) ?? parsed.data;
}

function checkSignature(bundle: Bundle, key: Verifier): BundleProblem[] {
  const payload = signedBytes(bundle).toString("base64");
  try {
    openEnvelope({ payloadType: SIGNED_TYPE, payload, signatures: [{ sig: bundle.signature }] }, key, SIGNED_TYPE);
    return [];
  } catch (error) {
    if (!(error instanceof JournalError)) throw error;
    return [{ code: "bundle-signature", message: `The bundle, as it stands, was not signed by ${key.name}.` }];
  }
}
