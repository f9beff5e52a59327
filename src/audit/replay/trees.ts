// The threat models that a journal pins, and which of the auditor's folders holds each one's tree.
import type { Pin } from "../../engagement/state.js";
import { messageOf } from "../../errors.js";
import { Pinned, pinOf } from "../../gate/observing/pinned.js";
import { REDACTED } from "../../gate/secrets/spans.js";
import type { Entry } from "../../journal/entry.js";
import type { Verifier } from "../../journal/note.js";
import { AuditError, forged } from "../errors.js";
import { describeDifference, firstDifference } from "./difference.js";

export class Trees {
  /** The threat model in force with its tree, if one of the sources holds that. */
  current: Pinned | undefined;
  /** How many threat models had their signature checked. */
  checked = 0;
  /** The manifest hashes of the trees that no source holds. */
  readonly unseen = new Set<string>();
  readonly #verifier: Verifier;
  readonly #sources: readonly string[];
  /** For each source that has matched no tree yet, how it differs from the latest. */
  readonly #unmatched: Map<string, string>;

  constructor(verifier: Verifier, sources: readonly string[]) {
    this.#verifier = verifier;
    this.#sources = sources;
    this.#unmatched = new Map(sources.map((source) => [source, "every threat model was withdrawn"]));
  }

  /** Moves on to the threat model that `entry` pinned. `stored` is missing if it was withdrawn later. */
  async pin(entry: Entry, pin: Pin, stored: Uint8Array | undefined): Promise<void> {
    await this.close();
    if (stored) {
      checkPin(entry, pin, pinOf(stored, this.#open(entry, stored, ".").model.manifest));
      this.checked += 1;
      for (const source of this.#sources) this.#try(source, this.#open(entry, stored, source));
    }
    if (!this.current) this.unseen.add(pin.tree);
  }

  /** A source that was given but never used would make the check look stronger than it was. */
  settle(): void {
    for (const [source, problem] of this.#unmatched) {
      const message = `${source} is none of the trees that this engagement pinned: ${problem}. Check out the pinned commit.`;
      throw new AuditError("source-differs", message);
    }
  }

  async close(): Promise<void> {
    await this.current?.close();
    this.current = undefined;
  }

  #open(entry: Entry, stored: Uint8Array, root: string): Pinned {
    try {
      return Pinned.open(stored, this.#verifier, root);
    } catch (error) {
      throw forged("evidence-unusable", entry, `pins something other than a signed threat model (${messageOf(error)})`);
    }
  }

  #try(source: string, pinned: Pinned): void {
    const problem = firstMismatch(pinned);
    if (problem === undefined) {
      this.current ??= pinned;
      this.#unmatched.delete(source);
    } else if (this.#unmatched.has(source)) {
      this.#unmatched.set(source, problem);
    }
  }
}

function checkPin(entry: Entry, { specifier_hash, tree, files, commit, omitted }: Pin, signed: Pin): void {
  // An entry's copy of a path is redacted like any other text, and the manifest's is not.
  const paths = omitted?.paths.map(({ path, reason }, index) => ({
    path: path.includes(REDACTED) ? signed.omitted?.paths[index]?.path : path,
    reason,
  }));
  const recorded = { specifier_hash, tree, files, commit, omitted: omitted && { ...omitted, paths } };
  const difference = firstDifference(recorded, signed);
  if (!difference) return;
  const what = describeDifference("observed", difference, "the threat model");
  throw forged("observation-differs", entry, `does not replay: ${what}`);
}

function firstMismatch({ tree }: Pinned): string | undefined {
  for (const path of tree.paths) {
    const file = tree.read(path);
    // A file is called too large only once its hash has matched.
    if (!("problem" in file) || file.problem === "too-large") continue;
    return `${path} ${file.problem === "changed" ? "differs" : "is missing"}`;
  }
  return undefined;
}
