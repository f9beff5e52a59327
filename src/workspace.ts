import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { errnoOf, FindgateError } from "./errors.js";
import { fileError } from "./files.js";

// A name becomes a file name and part of a signed-note key name, which excludes spaces and "+".
const ENGAGEMENT_NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,63}$/u;

export function checkEngagementName(name: string): string {
  if (typeof name === "string" && ENGAGEMENT_NAME.test(name)) return name;
  throw new FindgateError(
    "input",
    "invalid-name",
    `${JSON.stringify(name)} cannot name an engagement. Use up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit.`,
  );
}

/** The layout of a folder that holds policies, keys and journals. */
export class Workspace {
  readonly root: string;

  constructor(root = ".") {
    this.root = resolve(root);
  }

  get policies(): string {
    return join(this.root, "policies");
  }

  get keys(): string {
    return join(this.root, "keys");
  }

  get journals(): string {
    return join(this.root, "journal");
  }

  journal(name: string): string {
    return join(this.journals, name);
  }

  publicKey(name: string): string {
    return join(this.keys, `${name}.pub`);
  }

  /** A public key counts as much as a journal: a journal that went missing must fail, not be overlooked. */
  engagements(): string[] {
    const keys = list(this.keys).flatMap((file) => (file.endsWith(".pub") ? [file.slice(0, -".pub".length)] : []));
    const journals = list(this.journals).filter((name) =>
      ["audit.jsonl", "checkpoint"].some((file) => existsSync(join(this.journal(name), file))),
    );
    return [...new Set([...keys, ...journals])].filter((name) => ENGAGEMENT_NAME.test(name)).sort();
  }

  /** The engagement that was named, or the only one there is. */
  choose(name?: string): string {
    if (name !== undefined) return checkEngagementName(name);
    const [only, ...others] = this.engagements();
    if (only === undefined) {
      const message = `There is no engagement in ${this.root}. Open one with \`findgate init NAME\`, or name another folder with --workspace.`;
      throw new FindgateError("input", "no-engagement", message);
    }
    if (others.length > 0) {
      const message = `${this.root} holds several engagements (${[only, ...others].join(", ")}). Choose one with --engagement.`;
      throw new FindgateError("input", "several-engagements", message);
    }
    return only;
  }
}

function list(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (errnoOf(error) === "ENOENT" || errnoOf(error) === "ENOTDIR") return [];
    throw fileError("read", folder, error);
  }
}
