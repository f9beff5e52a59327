// What makes two results the same. No tool's fingerprint is trusted to say so: many are constant, or repeat.

import { hash } from "node:crypto";
import { type Identity, isOnPinnedLines, LIKENESSES, type Likeness } from "../../engagement/scanner-result.js";
import { isRecord } from "../../json.js";
import type { PathMap } from "../../sarif/paths.js";
import type { ScanLocation, ScanResult } from "../../sarif/scan.js";
import { squeeze } from "../../source/source-file.js";
import { REDACTED } from "../secrets/redact.js";
import type { Placed } from "./placement.js";

const DIGEST_LENGTH = 24;

type Digests = { [Kind in Likeness]?: string };

/** The identities of one log's results. They are final once every result has been added. */
export class Identities {
  /** For each digest at each place, the one result that has it, or null if different results do. */
  readonly #holders = new Map<string, { digests: Digests; repeats: Digests[] } | null>();
  readonly #redactedRepeats = new Map<string, number>();

  add(tool: string, result: ScanResult, placed: Placed, paths: PathMap): Identity {
    const digests = digestsOf(tool, result, placed, paths, this.#wholeOf(result));
    const { path, start_line, end_line } = placed.location ?? {};
    for (const kind of LIKENESSES.slice(1)) {
      if (digests[kind] === undefined) continue;
      const key = kind === "floating" ? digests[kind] : `${digests[kind]} ${start_line} ${end_line} ${path}`;
      const holder = this.#holders.get(key);
      if (holder === undefined) this.#holders.set(key, { digests, repeats: [] });
      else if (holder && holder.digests.exact === digests.exact) holder.repeats.push(digests);
      else {
        for (const sharer of [digests, ...(holder ? [holder.digests, ...holder.repeats] : [])])
          sharer[kind] = undefined;
        this.#holders.set(key, null);
      }
    }
    return digests;
  }

  /** Results that are alike only once redacted may be about different secrets, so those are numbered. */
  #wholeOf({ raw }: ScanResult): string {
    const whole = JSON.stringify(raw) ?? "";
    if (!whole.includes(REDACTED)) return whole;
    const count = (this.#redactedRepeats.get(whole) ?? 0) + 1;
    this.#redactedRepeats.set(whole, count);
    return `${count} ${whole}`;
  }
}

function digestsOf(tool: string, result: ScanResult, placed: Placed, paths: PathMap, whole: string): Digests {
  const [primary, ...others] = result.locations;
  // A proof covers the weaknesses that a finding claims, so a result never merges into one that claims others.
  const claim = [tool, result.rule, result.cwes];
  const hashOf = (kind: Likeness, ...parts: unknown[]): string =>
    hash("sha256", JSON.stringify([kind, claim, parts])).slice(0, DIGEST_LENGTH);
  const nameOf = ({ file, logical }: ScanLocation): unknown => [paths.pathOf(file) ?? file?.path, logical];

  const message = withoutRoot(result.message, primary, placed);
  const snippet = squeeze(primary?.region?.snippet ?? "");
  const core = [message, snippet, columnsOf(primary, placed), primary?.logical, others.map(nameOf)];
  const detail = [
    result.fingerprints.filter(([name]) => name !== "guid"),
    isRecord(result.raw) ? result.raw.properties : undefined,
    result.flows.map((flow) => flow.map((step) => [nameOf(step), step.message])),
  ];
  const strict = { exact: hashOf("exact", result.message, whole), detail: hashOf("detail", core, detail) };

  if (isOnPinnedLines(placed.placement)) {
    return {
      ...strict,
      core: hashOf("core", core),
      loose: hashOf("loose", message.replace(/\d+/g, "0"), others.length),
    };
  }
  const canFloat = placed.placement === "outside" && snippet !== "" && !snippet.includes(REDACTED);
  return canFloat ? { ...strict, floating: hashOf("floating", placed.location?.path, core) } : strict;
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
