import { type Location, lastLineOf } from "../engagement/finding.js";
import { REDACTED, redactText } from "../gate/secrets/redact.js";
import { groupBy } from "../maps.js";
import type { PinnedTree } from "../source/tree.js";
import { truncate } from "../text.js";
import type { Excerpt } from "./view.js";

const LINES_AROUND = 3;
const MAX_LINES = 24;
const MAX_LINE_LENGTH = 300;

/** The pinned lines that a report shows, redacted. Each file is read once, and only those lines are kept. */
export class CodeLines {
  readonly #files = new Map<string, Map<number, string>>();
  /** Pinned files that are no longer there as pinned. */
  readonly unreadable: string[] = [];

  /** The lines at `secrets` are hidden wherever they would show, also beside another finding. */
  static async read(tree: PinnedTree, places: Iterable<Location>, secrets: readonly Location[]): Promise<CodeLines> {
    const code = new CodeLines();
    const secretsIn = groupBy(secrets, ({ path }) => path);
    for (const [path, wanted] of groupBy(places, ({ path }) => path)) {
      const file = tree.read(path);
      if ("problem" in file) {
        if (file.problem === "changed" || file.problem === "missing") code.unreadable.push(path);
      } else if (!file.text.includes("\0")) {
        // The whole file is redacted, because a few lines from the middle of a key would not be recognised.
        const lines = (await redactText(file.lines(1, file.lineCount))).split("\n");
        for (const secret of secretsIn.get(path) ?? []) lines.fill(REDACTED, secret.start_line - 1, lastLineOf(secret));
        code.#files.set(path, pick(lines, wanted));
      }
    }
    return code;
  }

  line({ path, start_line }: Location): string | undefined {
    return this.#files.get(path)?.get(start_line);
  }

  excerpt(place: Location): Excerpt | undefined {
    const kept = this.#files.get(place.path);
    if (!kept?.has(place.start_line)) return undefined;
    const numbers = numbersAround(place);
    const lines = numbers.flatMap((number) => kept.get(number) ?? []);
    return { first: numbers[0] ?? 1, lines, from: place.start_line, to: lastLineOf(place) };
  }
}

function numbersAround(place: Location): number[] {
  const first = Math.max(1, place.start_line - LINES_AROUND);
  const length = Math.min(lastLineOf(place) + LINES_AROUND - first + 1, MAX_LINES);
  return Array.from({ length }, (_, offset) => first + offset);
}

function pick(lines: readonly string[], places: readonly Location[]): Map<number, string> {
  const kept = new Map<number, string>();
  for (const number of places.flatMap(numbersAround)) {
    const line = lines[number - 1];
    if (line !== undefined) kept.set(number, truncate(line, MAX_LINE_LENGTH));
  }
  // V8 keeps a whole string alive for the sake of a slice of it, and a clone lets the file go.
  return structuredClone(kept);
}
