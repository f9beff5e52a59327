import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { Admission } from "../engagement/policy-history.js";
import { FIRST_PRINCIPALS } from "../engagement/principals.js";
import { type Opening, type Pin, type Predecessor, State } from "../engagement/state.js";
import { errnoOf } from "../errors.js";
import type { Draft } from "../journal/entry.js";
import { sha256Hex } from "../journal/hash.js";
import { Journal } from "../journal/journal.js";
import { keyNameOf, keyPaths, PRIVATE_KEY_VARIABLE, writeKeyFiles } from "../journal/keys.js";
import { Signer } from "../journal/signer.js";
import type { Store } from "../journal/store.js";
import { encodeBundle } from "../policy/bundle.js";
import { PolicySet } from "../policy/policy-set.js";
import { pinTree } from "../source/manifest.js";
import { type ThreatModelSpec, warningsAboutPaths } from "../source/threat-model.js";
import { parseThreatModelSpec, readThreatModelFile } from "../source/threat-model-file.js";
import { storeOf } from "../stores.js";
import { checkEngagementName, Workspace } from "../workspace.js";
import { RULES } from "./action.js";
import { GateError } from "./errors.js";
import { firstBundle, furnish } from "./furnish.js";
import { signThreatModel, sourceRootOf } from "./observing/pinned.js";
import { admit } from "./policy/admission.js";
import { OPEN } from "./steps/fold.js";
import { judge } from "./steps/judge.js";

export interface InitOptions {
  /** The folder for policies/, keys/ and journal/. By default, the current one. */
  readonly workspace?: string | undefined;
  readonly name: string;
  /** The tree to audit. By default, the workspace. */
  readonly source?: string | undefined;
  /** The path of a threat model file, or its contents. */
  readonly threatModel?: string | Partial<ThreatModelSpec> | undefined;
  readonly predecessor?: Predecessor | undefined;
  /** The URL of a PostgreSQL database to keep the journal in. By default, it is kept in the workspace. */
  readonly store?: string | undefined;
  /** The ids of the invariants that the workspace's own policies may break. It is journaled, and reports say so. */
  readonly breakInvariants?: readonly string[] | undefined;
  readonly onWarning?: ((message: string) => void) | undefined;
}

export interface Opened {
  readonly engagement: string;
  readonly specifier_hash: string;
  /** The public key, as in keys/NAME.pub. */
  readonly key: string;
  /** How many files were pinned. */
  readonly files: number;
}

/** Entry 0 has no facts of its own: it is decided in the state that it sets up. */
export const OPENING = { facts: () => ({}) };

/** Opens a new engagement. Everything is checked before anything is written, and no key or journal is overwritten. */
export async function initEngagement(options: InitOptions): Promise<Opened> {
  const workspace = new Workspace(options.workspace);
  const name = checkEngagementName(options.name);
  const keyFiles = Object.values(keyPaths(workspace.root, name));
  const taken = [...keyFiles, workspace.journal(name)].find((path) => existsSync(path));
  if (taken) {
    const message = `${taken} already exists, and a key or journal is never overwritten. Choose another name.`;
    throw new GateError("input", "already-exists", message);
  }

  const { threatModel = {}, source = workspace.root, predecessor } = options;
  const spec =
    typeof threatModel === "string"
      ? await readThreatModelFile(threatModel)
      : parseThreatModelSpec(threatModel, "the threat model");
  const bundle = await firstBundle(workspace);
  const policies = PolicySet.load(bundle);
  const admission = await admit(policies, FIRST_PRINCIPALS, options.breakInvariants ?? []);
  const isNewFolder = options.source === undefined && !existsSync(source);
  const { manifest, warnings } = isNewFolder
    ? { manifest: { files: [] }, warnings: [] }
    : await pinTree(source, { workspace: workspace.root });

  const supplied = process.env[PRIVATE_KEY_VARIABLE];
  const keyName = keyNameOf(name);
  const signer = supplied ? Signer.fromPem(keyName, supplied, PRIVATE_KEY_VARIABLE) : Signer.generate(keyName);
  const { stored, pin } = await signThreatModel(spec, manifest, signer);
  const opening = {
    engagement: name,
    principals: FIRST_PRINCIPALS,
    source: sourceRootOf(workspace, source),
    predecessor,
    break_invariants: options.breakInvariants,
  };
  const draft = decideOpening(opening, { ...pin, ...admission }, policies);

  const store = await storeOf(workspace, name, options.store);
  try {
    if (await hasJournal(store)) {
      const message = `${options.store ? "The database" : workspace.root} already has an engagement ${name}, and a journal is never overwritten. Choose another name.`;
      throw new GateError("input", "already-exists", message);
    }
    await furnish(workspace, bundle);
    await writeKeyFiles(workspace.root, name, signer);
    await Journal.create(store, signer, draft, [stored, encodeBundle(bundle)]).catch(async (error: unknown) => {
      // A key that has signed nothing would only block the next attempt.
      const mayHaveSigned = errnoOf(error) === "commit-unknown" || existsSync(workspace.journal(name));
      if (!mayHaveSigned) for (const path of keyFiles) await rm(path, { force: true });
      throw error;
    });
  } finally {
    await store.close();
  }

  for (const warning of [...warnings, ...warningsAboutPaths(spec, manifest)]) options.onWarning?.(warning);
  return { engagement: name, specifier_hash: pin.specifier_hash, key: signer.verifier.text, files: pin.files };
}

async function hasJournal(store: Store): Promise<boolean> {
  try {
    await store.head();
    return true;
  } catch (error) {
    if (errnoOf(error) === "journal-missing") return false;
    throw error;
  }
}

function decideOpening(input: Opening, observed: Pin & Admission, policies: PolicySet): Draft {
  const bundle = sha256Hex(encodeBundle(policies.bundle));
  const asked = { principal: "operator", via: "claimed", action: OPEN, input, observed } as const;
  const state = new State(input, observed, bundle);
  const { resource, decision, reasons, facts } = judge(state, policies, OPENING, { ...asked, time: "" });
  if (decision === "deny") {
    const message = `The policies do not let the operator open an engagement (${reasons.join(", ")}). Permit ${OPEN} in policies/.`;
    throw new GateError("input", "denied", message);
  }
  const { principal, action, via } = asked;
  return {
    rules: RULES,
    principal,
    action,
    resource,
    via,
    decision,
    reasons,
    policies: bundle,
    input,
    observed,
    facts,
  };
}
