import { formatLocation } from "../../engagement/finding.js";
import { type FindingFilter, type FindingSummary, listFindings } from "../../gate/views/listing.js";
import { plural, truncate } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { table } from "../table.js";
import { withGate } from "../with-gate.js";

export function run(call: Call<FindingFilter>): Promise<ExitStatus> {
  return withGate(call, async (gate) => {
    const findings = listFindings(await gate.moment(), call.options);
    call.out.result({ total: findings.length, findings }, () => describe(findings));
    return EXIT.done;
  });
}

function describe(findings: readonly FindingSummary[]): string[] {
  if (findings.length === 0) return ["No findings."];
  const rows = findings.map(({ id, severity, verdict, withheld, location, title }) => [
    id,
    severity,
    withheld ? `${verdict} (withheld)` : verdict,
    location ? truncate(formatLocation(location), 80) : "-",
    truncate(title, 100),
  ]);
  const withheld = findings.filter((finding) => finding.withheld).length;
  return [
    ...table([["ID", "SEVERITY", "VERDICT", "LOCATION", "TITLE"], ...rows]),
    `${plural(findings.length, "finding")}, ${withheld} withheld.`,
  ];
}
