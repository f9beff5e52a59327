import { join } from "node:path";
import type { Gate } from "../../../gate/gate.js";
import { findUnsupplied, suppliedFacts } from "../../../gate/policy/supplied.js";
import { type Bundle, readBundle } from "../../../policy/bundle.js";
import { invalidPolicies, PolicyError, type Problem } from "../../../policy/errors.js";
import { PolicySet } from "../../../policy/policy-set.js";
import type { Call, GlobalOptions } from "../../call.js";
import "../../wasm-tiering.js";

export interface FolderOption {
  readonly policies?: string;
}

/** The folder that a reviewer edits, spelt as they would from where they are. */
export function policyFolder({ policies, workspace }: FolderOption & GlobalOptions): string {
  return policies ?? join(workspace, "policies");
}

/** With paths that an editor can open. */
export function withinFolder(folder: string, problems: readonly Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, file: join(folder, problem.file) }));
}

/** The folder's policies, provided that this gate could decide by them. */
export async function loadFolder(folder: string): Promise<PolicySet> {
  const { policies, problems } = tryLoad(await readBundle(folder));
  if (policies) problems.push(...findUnsupplied(policies, await suppliedFacts()));
  if (!policies || problems.length > 0) throw invalidPolicies(withinFolder(folder, problems));
  return policies;
}

export function tryLoad(bundle: Bundle): { policies?: PolicySet; problems: Problem[] } {
  try {
    return { policies: PolicySet.load(bundle), problems: [] };
  } catch (error) {
    if (error instanceof PolicyError && error.problems.length > 0) return { problems: [...error.problems] };
    throw error;
  }
}

/** Opens the engagement without the usual warning that the folder differs, which is what these commands are about. */
export async function withPinned<T>(
  { options }: Call<object, readonly unknown[]>,
  use: (gate: Gate) => Promise<T>,
): Promise<T> {
  const { openGate } = await import("../../../gate/open.js");
  const gate = await openGate({ workspace: options.workspace, name: options.engagement, store: options.store });
  return use(gate).finally(() => gate.close());
}
