import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Bodies } from "../../audit/bundle/rerun.js";
import { type BundleVerification, verifyBundle } from "../../audit/bundle/verify.js";
import { FindgateError } from "../../errors.js";
import { MIB, readInputFile, readInputText } from "../../files.js";
import { hiddenPaths } from "../../gate/evidence/workbench.js";
import { sha256Hex } from "../../journal/hash.js";
import { readVerifierFile } from "../../journal/keys.js";
import { decodeText } from "../../text.js";
import { Workspace } from "../../workspace.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { cancellable } from "../with-gate.js";

const MAX_BUNDLE_BYTES = 64 * MIB;

type VerifyCall = Call<{ key?: string; source?: string; bodies?: readonly string[] }, [string]>;

export async function run(call: VerifyCall): Promise<ExitStatus> {
  const { options, out } = call;
  const [file] = call.args;
  const text = await readInputText(file, MAX_BUNDLE_BYTES);
  const key = options.key === undefined ? undefined : await readVerifierFile(options.key);
  const bodies = await readBodies(call);
  const verification = await cancellable((signal) =>
    verifyBundle(text, file, { key, bodies: bodies && { ...bodies, signal } }),
  );
  out.result(verification, () => describe(verification));
  return verification.ok ? EXIT.done : EXIT.failed;
}

async function readBodies({ options: { source, bodies, workspace } }: VerifyCall): Promise<Bodies | undefined> {
  if (source === undefined && bodies === undefined) return undefined;
  if (source === undefined || bodies === undefined) {
    throw new FindgateError(
      "input",
      "incomplete-bodies",
      "A rerun needs both --source and --bodies. Give the other too.",
    );
  }
  const texts = new Map<string, string>();
  for (const file of bodies.flatMap(filesAt)) {
    const bytes = await readInputFile(file);
    // What ran was text, so a copy that was saved another way since is still the same body.
    const { text } = decodeText(bytes);
    const forms = [bytes.toString(), text, text.replaceAll("\r\n", "\n")];
    for (const form of forms) texts.set(sha256Hex(form), form);
  }
  return { source, texts, hidden: hiddenPaths(new Workspace(workspace)) };
}

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? join(path, entry.name) : []));
}

function describe(verification: BundleVerification): string[] {
  if (!verification.ok) return verification.errors.map(({ code, message }) => `${code}: ${message}`);
  const { finding, engagement, verdict, signature_checked, witness_rerun } = verification;
  return [
    `The stages join, and give the verdict ${verdict} for ${finding} of ${engagement}.`,
    signature_checked ? "The signature is good." : "Who made it was not checked: give --key.",
    witness_rerun
      ? "The witness was run again, with the same result."
      : "The runs are taken from the bundle: give --source and --bodies to repeat them.",
  ];
}
