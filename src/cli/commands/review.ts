import { isClosing, type ReviewOutcome } from "../../engagement/judgements.js";
import { rankOf, type Severity } from "../../engagement/severity.js";
import type { FindingSummary } from "../../gate/views/listing.js";
import { plural } from "../../text.js";
import { type Call, wrongCall } from "../call.js";
import { describeChanges } from "../describe-change.js";
import { EXIT, type ExitStatus } from "../exit.js";
import type { Output } from "../output.js";
import { type Desk, type ReviewFilter, withDesk } from "../review/desk.js";
import { walk } from "../review/walk.js";
import type { DoorOptions } from "../with-door.js";

interface Options extends DoorOptions, Pick<ReviewFilter, "rule" | "tool" | "path" | "recommendation"> {
  readonly outcome?: ReviewOutcome;
  readonly reason?: string;
  readonly expires?: string;
  readonly severity?: Severity;
  readonly all?: boolean;
  readonly dryRun?: boolean;
}

export async function run(call: Call<Options, [string[]]>): Promise<ExitStatus> {
  const { args, options, out } = call;
  const [ids] = args;
  const { outcome, rule, tool, path, recommendation } = options;
  const filter = { rule, tool, path, recommendation };
  const isFiltered = Object.values(filter).some((value) => value !== undefined);
  if (Object.values(filter).some((value) => value?.trim() === ""))
    throw wrongCall("A filter is empty. Give it a value.");
  if (ids.length > 0 && isFiltered) throw wrongCall("Name findings, or choose them with filters, but not both.");

  if (outcome === undefined) {
    if (options.json || options.dryRun || (options.reason ?? options.expires ?? options.severity) !== undefined) {
      throw wrongCall("Say what to record with --outcome.");
    }
    return withDesk(call, async (desk) => {
      const waiting = options.all || isFiltered ? undefined : true;
      return walk(
        desk,
        ids.length > 0 ? ids : bySeverity(await desk.select({ ...filter, waiting, withheld: false })),
        out,
      );
    });
  }

  if (ids.length === 0 && !isFiltered)
    throw wrongCall("Name a finding, or choose some with --rule, --path or --recommendation.");
  return withDesk(call, async (desk) => {
    const chosen = isFiltered ? await choose(desk, filter, outcome, out) : [];
    if (!options.dryRun)
      return record(desk, isFiltered ? chosen.map(({ id }) => id) : ids, { ...options, outcome }, out);
    const findings = isFiltered ? chosen : await Promise.all(ids.map(desk.show));
    out.result({ total: findings.length, findings }, () =>
      describeChanges(`Would be recorded as ${outcome}`, findings),
    );
    return EXIT.done;
  });
}

/** A sweep reopens only withheld findings, and never closes one that was shown to be real. */
async function choose(
  desk: Desk,
  filter: ReviewFilter,
  outcome: ReviewOutcome,
  out: Output,
): Promise<FindingSummary[]> {
  const matching = await desk.select({ ...filter, withheld: outcome === "reopened" });
  const spared = isClosing(outcome)
    ? matching.filter(({ verdict, poc }) => verdict === "verified" || poc === "reproduced")
    : [];
  if (spared.length > 0) {
    out.warn(`Left open because they are verified; name them to close them: ${spared.map(({ id }) => id).join(" ")}`);
  }
  if (matching.length === 0) out.warn(`No ${outcome === "reopened" ? "withheld" : "open"} finding matches.`);
  const sparedSet = new Set(spared);
  return matching.filter((finding) => !sparedSet.has(finding));
}

async function record(
  { reviewer }: Desk,
  ids: readonly string[],
  { outcome, reason, expires, severity }: Options & { outcome: ReviewOutcome },
  out: Output,
): Promise<ExitStatus> {
  const answers = await Promise.all(
    ids.map((finding) => reviewer.reviewFinding({ finding, outcome, reason, expires, severity })),
  );
  for (const answer of answers) out.result(answer, () => [`${answer.message} (entry ${answer.seq})`]);
  const denied = answers.filter(({ decision }) => decision === "deny").length;
  if (ids.length > 1) out.note(`${plural(ids.length - denied, "review")} recorded, ${denied} denied.`);
  return denied > 0 ? EXIT.denied : EXIT.done;
}

function bySeverity(findings: readonly FindingSummary[]): string[] {
  return findings.toSorted((a, b) => rankOf(b.severity) - rankOf(a.severity)).map(({ id }) => id);
}
