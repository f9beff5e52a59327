import type { Predecessor } from "../engagement/state.js";
import { checkJournal } from "../journal/check.js";
import { parseEntry } from "../journal/entry.js";
import { JournalError } from "../journal/errors.js";
import { sha256Hex } from "../journal/hash.js";
import { readVerifierFile, suppliedSigner } from "../journal/keys.js";
import { storeOf } from "../stores.js";
import { plural } from "../text.js";
import { checkEngagementName, Workspace } from "../workspace.js";
import { AuditError } from "./errors.js";

interface Options {
  readonly workspace?: string | undefined;
  readonly store?: string | undefined;
  readonly onWarning: (message: string) => void;
}

/**
 * Verifies an engagement, and returns what a successor records of it. It need not be closed, since that takes its
 * key, which may be lost. The checkpoint that the successor names then marks its end.
 */
export async function checkPredecessor(name: string, options: Options): Promise<Predecessor> {
  const engagement = checkEngagementName(name);
  const workspace = new Workspace(options.workspace);
  const verifier = await readVerifierFile(workspace.publicKey(engagement));
  if (suppliedSigner(verifier.name)?.verifier.text === verifier.text) {
    const message = `FINDGATE_PRIVATE_KEY holds the key of ${engagement}, and a successor needs its own. Unset it.`;
    throw new JournalError("wrong-key", message);
  }

  let seq = 0;
  let closed = false;
  const visit = (lines: readonly Uint8Array[]): void => {
    for (const { action, decision } of lines.map((line) => parseEntry(line, seq++))) {
      closed ||= action === "close_engagement" && decision === "allow";
    }
  };
  const onTail = (bytes: number): void =>
    options.onWarning(`${engagement} ends in ${plural(bytes, "byte")} that nobody signed. They are left out.`);
  const store = await storeOf(workspace, engagement, options.store);
  try {
    const { note } = await checkJournal(store, { verifier, sha256: sha256Hex, visit, onTail });
    if (!closed) options.onWarning(`${engagement} is not closed. If you still have its key, run findgate close on it.`);
    return { engagement, key: verifier.text, checkpoint: note };
  } catch (cause) {
    if (!(cause instanceof JournalError)) throw cause;
    const message = `${engagement} does not verify, so it cannot be a predecessor. ${cause.message}`;
    throw new AuditError("predecessor-invalid", message, { cause });
  } finally {
    await store.close();
  }
}
