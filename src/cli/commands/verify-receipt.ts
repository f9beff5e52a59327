import { MIB, readInputText } from "../../files.js";
import { sha256Hex } from "../../journal/hash.js";
import { readVerifierFile } from "../../journal/keys.js";
import { openReceipt } from "../../journal/receipt.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";

export async function run({ args: [file], options, out }: Call<{ key: string }, [string]>): Promise<ExitStatus> {
  const verifier = await readVerifierFile(options.key);
  const { entry, checkpoint } = openReceipt(await readInputText(file, 128 * MIB), verifier, sha256Hex);
  const { seq, time, principal, action, resource, decision, reasons } = entry;
  out.result({ ok: true, entry, checkpoint: checkpoint.note }, () => [
    `Verified: this is entry ${seq} of the ${checkpoint.size} that ${verifier.name} signed.`,
    `${time}  ${principal}  ${action}  ${resource}  ${decision}  ${reasons.join(", ")}`,
  ]);
  return EXIT.done;
}
