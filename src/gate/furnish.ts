// The files beside the journal that a workspace needs.
import { existsSync } from "node:fs";
import { appendFile, mkdir, readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { fileError, readInputText, writeOutputFile } from "../files.js";
import { type Bundle, readBundle, SCHEMA_FILE } from "../policy/bundle.js";
import type { Workspace } from "../workspace.js";
import { GateError } from "./errors.js";

export const DEFAULT_POLICIES = fileURLToPath(new URL("../../policies", import.meta.url));

/** Private keys stay out of git, and git converts no byte that is hashed or signed. */
const GIT_SETTINGS: Readonly<Record<string, readonly string[]>> = {
  "keys/.gitignore": ["*.key"],
  "keys/.gitattributes": ["*.pub -text"],
  "journal/.gitignore": ["*.tmp", "!audit.jsonl", "!checkpoint"],
  "journal/.gitattributes": ["* -text"],
};

function hasPolicies(workspace: Workspace): boolean {
  return existsSync(join(workspace.policies, SCHEMA_FILE));
}

/** The workspace's own policies, or the default ones if it has none yet. */
export async function firstBundle(workspace: Workspace): Promise<Bundle> {
  if (hasPolicies(workspace)) return readBundle(workspace.policies);
  const files = await readdir(workspace.policies).catch(() => []);
  if (files.some((file) => file.endsWith(".cedar"))) {
    const message = `${workspace.policies} has .cedar files but no ${SCHEMA_FILE}. If they are for findgate, move them aside, run init, put them back and run \`findgate policy apply\`. If not, choose another folder with --workspace.`;
    throw new GateError("input", "foreign-policies", message);
  }
  return readBundle(DEFAULT_POLICIES);
}

/** Adds what is missing, and overwrites nothing. */
export async function furnish(workspace: Workspace, bundle: Bundle): Promise<void> {
  for (const [path, lines] of Object.entries(GIT_SETTINGS)) await addLines(join(workspace.root, path), lines);
  if (hasPolicies(workspace)) return;
  for (const { name, text } of [...bundle.files, { name: SCHEMA_FILE, text: bundle.schema }]) {
    await writeOutputFile(join(workspace.policies, name), text);
  }
}

async function addLines(path: string, wanted: readonly string[]): Promise<void> {
  const text = existsSync(path) ? await readInputText(path) : "";
  const present = text.split(/\r?\n/);
  const missing = wanted.filter((line) => !present.includes(line));
  if (missing.length === 0) return;
  try {
    await mkdir(dirname(path), { recursive: true });
    await appendFile(path, `${present.at(-1) === "" ? "" : "\n"}${missing.join("\n")}\n`);
  } catch (cause) {
    throw fileError("write", path, cause);
  }
}
