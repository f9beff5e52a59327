import { existsSync } from "node:fs";
import { FindgateError } from "../errors.js";
import { JournalError } from "../journal/errors.js";
import { sha256Hex } from "../journal/hash.js";
import { findSigner, readVerifierFile } from "../journal/keys.js";
import { encodeBundle, readBundle } from "../policy/bundle.js";
import { storeOf } from "../stores.js";
import { Workspace } from "../workspace.js";
import { Casebook } from "./casebook.js";
import { GateError } from "./errors.js";
import { Gate } from "./gate.js";

export interface OpenOptions {
  /** The folder that holds policies/, keys/ and journal/. By default, the current one. */
  readonly workspace?: string | undefined;
  /** The engagement. By default, the only one in the workspace. */
  readonly name?: string | undefined;
  /** The URL of the PostgreSQL database that holds the journal. By default, it is in the workspace. */
  readonly store?: string | undefined;
  /** Where the audited tree is, if it has moved since it was pinned. */
  readonly source?: string | undefined;
  /** Told what does not stop the work but should be known, such as policies/ differing from what is in force. */
  readonly onWarning?: ((message: string) => void) | undefined;
  /** The clock that entries take their time from. */
  readonly now?: (() => Date) | undefined;
}

/** Opens an engagement, checking its whole journal against the signed checkpoint. */
export async function openGate(options: OpenOptions = {}): Promise<Gate> {
  const workspace = new Workspace(options.workspace);
  const name = workspace.choose(options.name);
  const known = workspace.engagements();
  if (!known.includes(name)) {
    const others = known.length > 0 ? `It has: ${known.join(", ")}.` : `Open it with \`findgate init ${name}\`.`;
    const fix = options.store ? `The database holds only its journal: copy keys/${name}.pub here.` : others;
    throw new GateError("input", "no-engagement", `There is no engagement ${name} in ${workspace.root}. ${fix}`);
  }

  if (!options.store && !existsSync(workspace.journal(name))) {
    const message = `There is no journal at ${workspace.journal(name)}. If it is in a database, name that with --store or FINDGATE_STORE. If not, restore it from a copy.`;
    throw new JournalError("journal-missing", message);
  }

  const verifier = await readVerifierFile(workspace.publicKey(name));
  // A second account cannot read the private key, and needs none to read the record.
  const signer = await findSigner(workspace.root, name).catch((error: unknown) => {
    if (error instanceof FindgateError && error.code === "unreadable-file") return undefined;
    throw error;
  });
  const { source, now, onWarning } = options;
  const store = await storeOf(workspace, name, options.store);
  const gate = new Gate(new Casebook({ workspace, store, storeUrl: options.store, verifier, signer, source, now }));
  try {
    const { policies } = await gate.current();
    if (onWarning && (await differsFromPinned(workspace, policies))) {
      onWarning("policies/ differs from the pinned policies, which still decide. `findgate policy apply` pins it.");
    }
    return gate;
  } catch (error) {
    await gate.close();
    throw error;
  }
}

async function differsFromPinned(workspace: Workspace, pinned: string): Promise<boolean> {
  if (!existsSync(workspace.policies)) return false;
  try {
    return sha256Hex(encodeBundle(await readBundle(workspace.policies))) !== pinned;
  } catch (error) {
    if (error instanceof FindgateError) return true;
    throw error;
  }
}
