import { type Location, lastLineOf } from "../engagement/finding.js";
import { isSecretFinding, REDACTED } from "../gate/secrets/redact.js";
import type { ShownSource } from "../gate/views/shown-source.js";
import { groupBy } from "../maps.js";
import type { PinnedTree } from "../source/tree.js";
import { truncate } from "../text.js";
import { isMarked, type SeedFinding } from "./seed-finding.js";
import type { Excerpt } from "./view.js";

const LINES_AROUND = 3;
const MAX_LINES = 24;
const MAX_LINE_LENGTH = 300;

/** The pinned lines that a report shows, redacted. Each file is read once, and only those lines are kept. */
export class CodeLines {
  readonly #files = new Map<string, Map<number, string>>();
  /** Pinned files that are no longer there as pinned. */
  readonly unreadable: string[] = [];

  static async read(tree: PinnedTree, shown: ShownSource, findings: readonly SeedFinding[]): Promise<CodeLines> {
    const code = new CodeLines();
    const secretsIn = groupBy(findings.filter(reportsSecret), ({ location }) => location?.path);
    for (const [path, wanted] of groupBy(findings.flatMap(placesOf), ({ path }) => path)) {
      const secrets = secretsIn.get(path) ?? [];
      if (!secrets.every(isPinpointed)) continue;
      const file = tree.read(path);
      if ("problem" in file) {
        if (file.problem === "changed" || file.problem === "missing") code.unreadable.push(path);
      } else if (!file.text.includes("\0")) {
        const lines = [...(await shown.linesOf(file))];
        // Agents cannot hide code from each other by calling it a secret, but from a report's readers they can.
        for (const { location, scanner } of secrets) {
          if (location && !scanner) lines.fill(REDACTED, location.start_line - 1, lastLineOf(location));
        }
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

/** The finding's location, if the pinned lines there are the ones to look at. */
export function pinnedPlaceOf(finding: SeedFinding): Location | undefined {
  const isElsewhere = isMarked(finding, "outside_tree", "no_line", "code_gone", "code_ambiguous");
  return isElsewhere ? undefined : (finding.location ?? undefined);
}

function placesOf(finding: SeedFinding): Location[] {
  const place = pinnedPlaceOf(finding);
  return [...(place ? [place] : []), ...finding.taint_chains.flatMap(({ hops }) => hops)];
}

export function reportsSecret({ cwes, scanner }: SeedFinding): boolean {
  return isSecretFinding({ cwes, tool: scanner?.tool, rule: scanner?.rule });
}

/** Otherwise the secret could be on any line of its file, and none of them is shown. */
function isPinpointed(secret: SeedFinding): boolean {
  return !isMarked(secret, "no_line", "snippet_differs", "several_locations", "code_ambiguous");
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
