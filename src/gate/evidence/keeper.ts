// Keeping what ran, and what it printed, as evidence.
import { lastLineOf } from "../../engagement/finding.js";
import type { Body, Execution } from "../../engagement/runs.js";
import { sha256Hex } from "../../journal/hash.js";
import type { Capture } from "../../sandbox/runner.js";
import type { World } from "../observing/world.js";
import { isSecretFinding, redactText } from "../secrets/redact.js";
import { ShownSource } from "../views/shown-source.js";

/** Where evidence goes, redacted. Each method answers with the hash of what it kept. */
export type Keeper = Pick<World, "keep" | "keepText">;

export interface JournalKeeper extends Keeper {
  /** A text as it would be kept. */
  conceal(text: string): Promise<string>;
}

const STATEMENT = /(?:^|\n)findgate: (reproduced|refuted)$/;
/** A shorter line, such as the brace that closes a secret, would be found in any text. */
const MIN_SECRET_LINE = 8;

/** Patches and stack traces quote source, so the lines in which a scanner found a secret go too, recognised or not. */
export async function keeperOf(world: World): Promise<JournalKeeper> {
  const lines = await secretLines(world);
  const blank = (text: string): string =>
    lines.reduce((result, [line, shown]) => result.replaceAll(line, () => shown), text);
  const blankStrings = (_key: string, value: unknown): unknown => (typeof value === "string" ? blank(value) : value);
  return {
    keep: (value) => world.keep(JSON.parse(JSON.stringify(value, blankStrings))),
    keepText: (text) => world.keepText(blank(text)),
    conceal: (text) => redactText(blank(text)),
  };
}

async function secretLines(world: World): Promise<[line: string, shown: string][]> {
  const { tree } = await world.pinned();
  const source = new ShownSource(world.state);
  const lines = new Map<string, string>();
  for (const { location, cwes, scanner } of world.state.findings.values()) {
    if (!location || !scanner || !isSecretFinding({ cwes, ...scanner.result })) continue;
    const file = tree.read(location.path);
    if ("problem" in file) continue;
    const shown = await source.linesOf(file);
    for (let line = location.start_line; line <= Math.min(lastLineOf(location), file.lineCount); line += 1) {
      lines.set(file.lines(line, line).trim(), shown[line - 1]?.trim() ?? "");
    }
  }
  return [...lines].filter(([line]) => line.length >= MIN_SECRET_LINE);
}

/** The text of an evidence file, unless the operator has withdrawn it. */
export async function keptText({ gate }: Pick<World, "gate">, hash: string): Promise<string | undefined> {
  return gate.state.withdrawn.has(hash) ? undefined : new TextDecoder().decode(await gate.evidence(hash));
}

export async function keepBody(keeper: Keeper, text: string): Promise<Body> {
  return { sha256: sha256Hex(text), evidence: await keeper.keepText(text) };
}

/** What a capture ran on, beside the pinned tree. */
export interface Subject {
  readonly script?: string;
  readonly patch?: string;
}

export async function keepCapture(keeper: Keeper, capture: Capture, subject: Subject): Promise<Execution> {
  const { status, stopped, stdout, trace } = capture;
  const stated = STATEMENT.exec(stdout.trimEnd())?.[1] as Execution["stated"] | undefined;
  return {
    capture: await keeper.keep({ ...subject, ...capture }),
    status,
    stopped,
    line: trace.line,
    no_code: trace.no_code,
    failure: trace.failure,
    stated: stated ?? null,
  };
}
