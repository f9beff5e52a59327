import { type Finding, lastLineOf } from "../engagement/finding.js";
import type { State } from "../engagement/state.js";
import { groupBy } from "../maps.js";
import type { SourceFile } from "../source/source-file.js";
import { isSecretFinding, REDACTED, redactText } from "./secrets/redact.js";

const LITERAL = /(["'`])(?:(?!\1)[^\\]|\\.){1,4096}\1/g;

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

  async linesOf(file: SourceFile): Promise<readonly string[]> {
    const known = this.#shown.get(file);
    if (known) return known;
    // The whole file is redacted, because a few lines from the middle of a key would not be recognised.
    const lines = redactedLines.get(file) ?? (await redactText(file.lines(1, file.lineCount))).split("\n");
    redactedLines.set(file, lines);

    const shown = lines.slice(0, file.lineCount);
    for (const { location } of this.#secretsIn(file.path)) {
      const [first, last] = location ? [location.start_line, Math.min(lastLineOf(location), shown.length)] : [1, 0];
      for (let line = first; line <= last; line += 1) shown[line - 1] = withoutLiterals(shown[line - 1] ?? "");
    }
    this.#shown.set(file, shown);
    return shown;
  }

  /** Only a scanner's word counts here: an agent could otherwise hide code from the others by calling it a secret. */
  #secretsIn(path: string): Finding[] {
    this.#scannerFindings ??= groupBy(
      [...this.#state.findings.values()].filter(({ origin }) => origin === "scanner"),
      ({ location }) => location?.path,
    );
    return this.#scannerFindings.get(path)?.filter(isSecretFinding) ?? [];
  }
}

/** A line that is known to hold a secret somewhere. It goes whole unless it has string literals. */
function withoutLiterals(line: string): string {
  const blanked = line.replace(LITERAL, `$1${REDACTED}$1`);
  return blanked.includes(REDACTED) ? blanked : line.replace(/\S.*/s, REDACTED);
}
