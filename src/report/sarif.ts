import { formatLocation } from "../engagement/finding.js";
import { type ExportedResult, writeSarif } from "../sarif/write.js";
import { VERSION } from "../version.js";
import { whyWithheld } from "./finding-view.js";
import type { Handoff } from "./handoff.js";
import { describeLimit } from "./limit-words.js";
import type { SeedContents } from "./seed.js";
import { isMarked, isWithheld, type SeedFinding } from "./seed-finding.js";

/** findings.sarif, in pieces. */
export function renderSarif({ contents, checkpoint }: Handoff): Iterable<string> {
  const { engagement, specifier_hash, tree, limits } = contents;
  return writeSarif({
    toolVersion: VERSION,
    engagement,
    notices: limits.map(describeLimit),
    properties: { specifier_hash, commit: tree.commit, checkpoint },
    results: resultsOf(contents),
  });
}

function* resultsOf({ findings, withheld }: SeedContents): Generator<ExportedResult> {
  for (const finding of [...findings, ...withheld]) {
    const { id, title, severity, cwes, verdict, advocate, poc, scanner, marks } = finding;
    yield {
      id,
      rule: scanner ? `${scanner.tool}/${scanner.rule ?? "finding"}` : (cwes[0] ?? "finding"),
      title,
      description: finding.description ?? undefined,
      severity,
      cwes,
      location: locationOf(finding),
      flows: [...finding.taint_chains.map(({ hops }) => hops), scanner?.flow ?? []].filter(({ length }) => length > 0),
      suppression: isWithheld(finding) ? whyWithheld(finding) : undefined,
      properties: { verdict, advocate, poc, marks },
    };
  }
}

function locationOf(finding: SeedFinding): ExportedResult["location"] {
  const { location } = finding;
  if (!location) return undefined;
  if (isMarked(finding, "outside_tree")) return formatLocation(location);
  return isMarked(finding, "no_line") ? { path: location.path } : location;
}
