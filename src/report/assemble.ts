// From a handoff to what its reports show. The findings are the seed's own, so that no report can disagree with it.
import { VERDICTS } from "../engagement/judgements.js";
import { rankOf, SEVERITIES } from "../engagement/severity.js";
import type { State } from "../engagement/state.js";
import type { Casebook } from "../gate/casebook.js";
import { storedFinding } from "../gate/views/detail.js";
import { duplicateGroups } from "../gate/views/duplicates.js";
import { ShownSource } from "../gate/views/shown-source.js";
import { encodeHash, parseCheckpoint } from "../journal/checkpoint.js";
import { groupBy } from "../maps.js";
import { plural } from "../text.js";
import { knowledgeCards, known } from "./cards.js";
import { CodeLines } from "./code.js";
import { readEvidenceCards } from "./evidence-cards.js";
import { authorityOf, detailOf, rowOf, type Sources } from "./finding-view.js";
import type { Handoff } from "./handoff.js";
import { type History, readHistory } from "./history.js";
import { describeLimit } from "./limit-words.js";
import type { SeedFinding } from "./seed-finding.js";
import type { Flag, Overview, Row, View } from "./view.js";

// The first screen has a figure for each of these, so they need no warning above it.
const ROUTINE_LIMITS = new Set(["not-reviewed", "identity-claimed"]);

export async function assembleView(casebook: Casebook, handoff: Handoff): Promise<View> {
  const { findings, withheld, time, specifier_hash } = handoff.contents;
  const all = [findings, withheld].flatMap((group) =>
    group.toSorted((a, b) => rankOf(b.severity) - rankOf(a.severity)),
  );
  const { tree } = await casebook.pinned(specifier_hash);
  const sources: Sources = {
    state: casebook.state,
    time,
    history: await readHistory(casebook, parseCheckpoint(handoff.checkpoint).size),
    code: await CodeLines.read(tree, new ShownSource(casebook.state), all),
    established: await readEvidenceCards(casebook, all, handoff.contents.tree.sha256),
    duplicates: duplicatesOf(casebook.state, all),
  };
  const viewed = all.map((finding) => ({ row: rowOf(finding, sources), detail: () => detailOf(finding, sources) }));
  const rows = viewed.map(({ row }) => row);
  const overview = overviewOf(handoff, rows, sources.history, casebook.verifier.text);
  const limits = [...unreadableLimits(sources.code), ...overview.limits];
  return { overview: { ...overview, limits }, findings: viewed };
}

function duplicatesOf(state: State, findings: readonly SeedFinding[]): Sources["duplicates"] {
  const groups = duplicateGroups(findings.map(({ id }) => storedFinding(state, id)));
  return new Map(groups.flatMap((group) => (group.length > 1 ? group.map(({ id }) => [id, group] as const) : [])));
}

function overviewOf({ contents, checkpoint }: Handoff, rows: readonly Row[], history: History, key: string): Overview {
  const { engagement, time, tree, findings, withheld } = contents;
  const { denials, policies } = history;
  const { size, root } = parseCheckpoint(checkpoint);
  const flagged = (flag: Flag): number => rows.filter(({ flags }) => flags.includes(flag)).length;
  const limits = contents.limits.map((limit) => ({
    message: describeLimit(limit),
    serious: !("superseded" in limit && limit.superseded) && !ROUTINE_LIMITS.has(limit.code),
  }));
  return {
    engagement,
    time,
    provenance: known(
      ["Public key", key],
      ["Journal entries", String(size)],
      ["Merkle root", encodeHash(root)],
      ["Specifier hash", contents.specifier_hash],
      ["Tree", `${tree.sha256} (${plural(tree.files, "file")})`],
      ["Commit", tree.commit],
      ["Policies", contents.policies],
    ),
    handedOver: findings.length,
    withheld: withheld.length,
    severities: SEVERITIES.toReversed().map((each) => [
      each,
      findings.filter(({ severity }) => severity === each).length,
    ]),
    verdicts: VERDICTS.map((each) => [each, rows.filter(({ verdict }) => verdict === each).length]),
    authorities: Array.from(groupBy(withheld, authorityOf), ([who, { length }]) => [who, length] as const).sort(
      ([, a], [, b]) => b - a,
    ),
    unreviewed: flagged("unreviewed"),
    waiting: flagged("waiting"),
    denied: denials.reduce((sum, { count }) => sum + count, 0),
    denials,
    limits,
    scans: contents.scans,
    knowledge: knowledgeCards(contents),
    policies,
  };
}

/** Only a look at the tree can tell this, so the seed does not have it. */
function unreadableLimits({ unreadable }: CodeLines): Overview["limits"] {
  if (unreadable.length === 0) return [];
  const message = `No code is shown from ${plural(unreadable.length, "file")} that changed or went missing after pinning, such as ${unreadable[0]}.`;
  return [{ message, serious: true }];
}
