import { type Finding, lastLineOf } from "../../engagement/finding.js";
import type { State } from "../../engagement/state.js";
import { groupBy } from "../../maps.js";
import type { SourceFile } from "../../source/source-file.js";
import { statementAround } from "../../source/statement.js";
import type { PinnedTree } from "../../source/tree.js";
import { isSecretFinding, REDACTED, redactText } from "../secrets/redact.js";

const LINES_AROUND = 3;
const MAX_EXCERPT_LINES = 40;
const LITERAL = /(["'`])(?:(?!\1)[^\\]|\\.){1,4096}\1/g;

export interface Excerpt {
  readonly start_line: number;
  readonly lines: readonly string[];
}

/** Kept for as long as the tree keeps the file. */
const redactedLines = new WeakMap<SourceFile, readonly string[]>();

/** Pinned code as it may be shown: without the secrets that our rules, or a scanner's, found in it. Make one for each job. */
export class ShownSource {
  readonly #state: State;
  readonly #shown = new WeakMap<SourceFile, readonly string[]>();
  #scannerFindings: Map<string | undefined, Finding[]> | undefined;

  constructor(state: State) {
    this.#state = state;
  }

  /** A finding's lines with a few around them. Null if they cannot be read, or are a secret. */
  async codeOf(finding: Finding, tree: PinnedTree): Promise<Excerpt | null> {
    const { location } = finding;
    if (!location || finding.lost || reportsSecret(finding)) return null;
    const file = tree.read(location.path);
    if ("problem" in file || location.start_line > file.lineCount) return null;
    const first = Math.max(1, location.start_line - LINES_AROUND);
    const last = Math.min(lastLineOf(location) + LINES_AROUND, first + MAX_EXCERPT_LINES - 1);
    return { start_line: first, lines: (await this.linesOf(file)).slice(first - 1, last) };
  }

  async linesOf(file: SourceFile): Promise<readonly string[]> {
    const known = this.#shown.get(file);
    if (known) return known;
    // The whole file is redacted, because a few lines from the middle of a key would not be recognised.
    const lines = redactedLines.get(file) ?? (await redactText(file.lines(1, file.lineCount))).split("\n");
    redactedLines.set(file, lines);

    const shown = lines.slice(0, file.lineCount);
    for (const { location } of this.#secretsIn(file.path)) {
      if (!location) continue;
      // A scanner may name only the first lines of a long literal.
      const reported = lastLineOf(location);
      const last = Math.min(statementAround(file, location).last, shown.length);
      for (let line = location.start_line; line <= last; line += 1) {
        const text = shown[line - 1] ?? "";
        if (line <= reported || /\w/.test(text)) shown[line - 1] = withoutLiterals(text);
      }
    }
    this.#shown.set(file, shown);
    return shown;
  }

  /** Only a scanner's word counts here: an agent could otherwise hide code from the others by calling it a secret. */
  #secretsIn(path: string): Finding[] {
    this.#scannerFindings ??= groupBy(
      [...this.#state.findings.values()].filter(({ scanner, lost }) => scanner && !lost),
      ({ location }) => location?.path,
    );
    return this.#scannerFindings.get(path)?.filter(reportsSecret) ?? [];
  }
}

function reportsSecret({ cwes, scanner }: Finding): boolean {
  return isSecretFinding({ cwes, ...scanner?.result });
}

/** A line that is known to hold a secret somewhere. It goes whole unless it has string literals. */
function withoutLiterals(line: string): string {
  const blanked = line.replace(LITERAL, `$1${REDACTED}$1`);
  return blanked.includes(REDACTED) ? blanked : line.replace(/\S.*/s, REDACTED);
}
