import { type ExportedResult, writeSarif } from "../sarif/write.js";
import { VERSION } from "../version.js";
import { whyWithheld } from "./finding-view.js";
import type { Handoff } from "./handoff.js";
import type { SeedContents } from "./seed.js";
import { isWithheld } from "./seed-finding.js";

/** findings.sarif, in pieces. */
export function renderSarif({ contents, checkpoint }: Handoff): Iterable<string> {
  const { engagement, specifier_hash, tree, limits } = contents;
  return writeSarif({
    toolVersion: VERSION,
    engagement,
    notices: limits.map(({ message }) => message),
    properties: { specifier_hash, commit: tree.commit, checkpoint },
    results: resultsOf(contents),
  });
}

function* resultsOf({ findings, withheld }: SeedContents): Generator<ExportedResult> {
  for (const finding of [...findings, ...withheld]) {
    const { id, title, severity, cwes, verdict, advocate, poc } = finding;
    yield {
      id,
      rule: cwes[0] ?? "finding",
      title,
      description: finding.description ?? undefined,
      severity,
      cwes,
      location: finding.location ?? undefined,
      flows: finding.taint_chains.map(({ hops }) => hops),
      suppression: isWithheld(finding) ? whyWithheld(finding) : undefined,
      properties: { verdict, advocate, poc },
    };
  }
}
