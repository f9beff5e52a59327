import { FindgateError } from "../../errors.js";
import type { Casebook } from "../../gate/casebook.js";
import { currentRevision } from "../../gate/observing/revision.js";
import { type Status, statusOf } from "../../pipeline/status.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { table } from "../table.js";
import { withGate } from "../with-gate.js";

const TREE = {
  unchanged: "as pinned",
  changed: "changed since it was pinned: run `findgate repin`",
  missing: "not found: `findgate repin --source DIR` says where it is",
};

const MAX_IDS = 8;

export function run(call: Call): Promise<ExitStatus> {
  return withGate(call, async (gate) => {
    const status = statusOf(await gate.moment());
    const tree = await treeState(gate.casebook);
    call.out.result({ ...status, tree }, () => describe(status, TREE[tree]));
    return EXIT.done;
  });
}

async function treeState(casebook: Casebook): Promise<keyof typeof TREE> {
  try {
    return (await currentRevision(casebook, await casebook.pinned(), undefined)).isPinned ? "unchanged" : "changed";
  } catch (error) {
    if (error instanceof FindgateError && error.kind === "input") return "missing";
    throw error;
  }
}

function describe(
  { engagement, closed, entries, denials, pinned, findings, waiting, scans }: Status,
  tree: string,
): string[] {
  const commit = pinned?.commit ? ` at commit ${pinned.commit.slice(0, 12)}` : "";
  const unreviewed =
    findings.unreviewed > 0 ? `; nobody has looked at ${findings.unreviewed}: \`findgate review --all\`` : "";
  const waitingRows = Object.keys(waiting.by_reason).flatMap((reason) => {
    const ids = waiting.findings.filter((finding) => finding.reason === reason).map(({ id }) => id);
    const shown = ids.slice(0, MAX_IDS).join(", ") + (ids.length > MAX_IDS ? ", …" : "");
    return ids.length > 0 ? [["", `${ids.length} ${reason}: ${shown}`]] : [];
  });
  return table([
    [
      "Engagement",
      `${engagement}${closed ? " (closed)" : ""}: ${plural(entries, "entry", "entries")}, ${denials} denied`,
    ],
    ["Tree", `${plural(pinned?.files ?? 0, "file")}${commit}, ${tree}`],
    ...scans.map((scan, index) => [index === 0 ? "Scans" : "", describeScan(scan)]),
    ["Open", `${findings.open}${counts(findings.open_by_severity, " (", ")")}${unreviewed}`],
    ["Withheld", String(findings.withheld)],
    ["Verdicts", counts(findings.by_verdict) || "-"],
    [
      "Waiting",
      waiting.total > 0 ? `${waiting.total} for a person: run \`findgate review\`` : "nothing waits for a person",
    ],
    ...waitingRows,
  ]);
}

function describeScan({ name, tools, time, status, results, unrecorded, stale }: Status["scans"][number]): string {
  return [
    `${tools.join(", ") || name}: ${plural(results, "result")} on ${time.slice(0, 10)}`,
    ...(status === "complete" ? [] : [status.toUpperCase()]),
    ...(unrecorded > 0 ? [`${unrecorded} not recorded`] : []),
    ...(stale ? ["before the last repin"] : []),
  ].join(", ");
}

function counts(tally: Readonly<Record<string, number>>, before = "", after = ""): string {
  const parts = Object.entries(tally).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  return parts.length > 0 ? before + parts.join(", ") + after : "";
}
