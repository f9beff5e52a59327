// What makes two results the same. No tool's fingerprint is trusted to say so: many are constant, or repeat.

import { hash } from "node:crypto";
import { type Identity, isOnPinnedLines, LIKENESSES, type Likeness } from "../../engagement/scanner-result.js";
import { isRecord } from "../../json.js";
import { groupBy } from "../../maps.js";
import type { PathMap } from "../../sarif/paths.js";
import type { ScanLocation, ScanResult } from "../../sarif/scan.js";
import { squeeze } from "../../source/source-file.js";
import { REDACTED } from "../secrets/redact.js";
import { otherPlaces, type Placed } from "./placement.js";

const DIGEST_LENGTH = 24;
/** "line 12", "lines 12-14" and "app.c:12:3" move with the code. Any other number, such as a CVE's, is part of the claim. */
const POSITION = /(?<=\b(?:lines?|column|col)[ :]{1,2})\d+(?:-\d+)?|(?<=\.[a-z]{1,5})(?::\d+){1,2}/gi;

/** A result with all that its identity depends on. */
export interface Subject {
  readonly tool: string;
  readonly result: ScanResult;
  /** Those that the log states, and those that findgate knows its rule to mean. */
  readonly cwes: readonly string[];
  readonly placed: Placed;
  readonly paths: PathMap;
}

/** The identities of all the results that one log has in one file. */
export function identitiesOf(subjects: readonly Subject[]): Identity[] {
  const repeats = new Map<string, number>();
  const identified = subjects.map((subject) => {
    const whole = JSON.stringify(subject.result.raw) ?? "";
    // Results that are alike only once redacted may be about different secrets, so those are numbered.
    if (whole.includes(REDACTED)) repeats.set(whole, (repeats.get(whole) ?? 0) + 1);
    const { start_line, end_line } = subject.placed.location ?? {};
    return { digests: digestsOf(subject, `${repeats.get(whole) ?? 0} ${whole}`), lines: `${start_line} ${end_line}` };
  });

  for (const kind of LIKENESSES.filter((kind) => kind !== "exact")) {
    const holders = identified.filter(({ digests }) => digests[kind] !== undefined);
    const groups = groupBy(holders, ({ digests, lines }) => `${digests[kind]} ${kind === "floating" ? "" : lines}`);
    for (const sharers of groups.values()) {
      if (sharers.every(({ digests }) => digests.exact === sharers[0]?.digests.exact)) continue;
      for (const { digests } of sharers) digests[kind] = undefined;
    }
  }
  return identified.map(({ digests }) => digests);
}

function digestsOf({ tool, result, cwes, placed, paths }: Subject, whole: string): { [Kind in Likeness]?: string } {
  const [primary, ...others] = result.locations;
  // A proof covers the weaknesses that a finding claims, at its one place. Results that differ in either never merge.
  const claim = JSON.stringify([tool, result.rule, cwes, otherPlaces(result, placed.location, paths).length]);
  const hashOf = (kind: Likeness, ...parts: string[]): string =>
    hash("sha256", `${kind}\n${claim}\n${parts.join("\n")}`).slice(0, DIGEST_LENGTH);
  const nameOf = ({ file, logical }: ScanLocation): unknown => [paths.pathOf(file) ?? file?.path, logical];

  const message = withoutRoot(result.message, primary, placed);
  const snippet = squeeze(primary?.region?.snippet ?? "");
  const core = JSON.stringify([message, snippet, columnsOf(primary, placed), primary?.logical, others.map(nameOf)]);
  const detail = JSON.stringify([
    result.fingerprints.filter(([name]) => name !== "guid"),
    isRecord(result.raw) ? result.raw.properties : undefined,
    result.flows.map((flow) => flow.map((step) => [nameOf(step), step.message])),
  ]);
  const strict = { exact: hashOf("exact", whole, result.message), detail: hashOf("detail", core, detail) };

  if (isOnPinnedLines(placed.placement)) {
    const loose = hashOf("loose", message.replace(POSITION, ""));
    return { ...strict, core: hashOf("core", core), loose };
  }
  const canFloat = placed.placement === "outside" && snippet !== "" && !snippet.includes(REDACTED);
  return canFloat ? { ...strict, floating: hashOf("floating", core, placed.location?.path ?? "") } : strict;
}

function withoutRoot(message: string, primary: ScanLocation | undefined, { location }: Placed): string {
  return primary?.file?.path && location ? message.replaceAll(primary.file.path, () => location.path) : message;
}

/** Counted from the end of the indentation, so that they survive a change to it. */
function columnsOf(primary: ScanLocation | undefined, { file, location, placement }: Placed): unknown[] {
  const { startColumn, endColumn, charOffset, byteOffset, startLine } = primary?.region ?? {};
  if (startLine === undefined) return [charOffset, byteOffset];
  const indentOf = (line = startLine): number =>
    file && isOnPinnedLines(placement) ? Math.max(0, file.lines(line).search(/\S/)) : 0;
  return [startColumn && startColumn - indentOf(), endColumn && endColumn - indentOf(location?.end_line)];
}
