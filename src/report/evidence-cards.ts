// The cards that take evidence files to write: what the gate proved, and what it ran.
import type { Proof } from "../analysis/results.js";
import { formatLocation } from "../engagement/finding.js";
import { outcomeOf } from "../engagement/run-outcome.js";
import type { Run } from "../engagement/runs.js";
import type { Casebook } from "../gate/casebook.js";
import { eventAt, proofOf } from "../gate/views/detail.js";
import type { Capture } from "../sandbox/runner.js";
import { truncate } from "../text.js";
import { known } from "./cards.js";
import { reportsSecret } from "./code.js";
import { whoIs } from "./history.js";
import type { SeedFinding } from "./seed-finding.js";
import { type Card, formatTime, type Pair } from "./view.js";

// The timeline has every run. These many of the latest get a card, as does the one that proved a fix.
const MAX_RUNS = 5;
const MAX_PATCH_LENGTH = 6000;
const OUTPUT_TAIL = 1000;

const HEADINGS = { reproducer: "Reproducer", fix_proof: "Fix proof", comparison: "Behaviour comparison" };
const TONES = { reproduced: "bad", refuted: "doubt", inconclusive: "plain" } as const;

/** By finding. `tree` is the hash of the manifest that the handoff is about. */
export async function readEvidenceCards(
  casebook: Casebook,
  findings: readonly SeedFinding[],
  tree: string,
): Promise<Map<string, Card[]>> {
  const byFinding = new Map<string, Card[]>();
  for (const finding of findings) {
    const { id, advocacy, runs, fix } = finding;
    const proof = await proofOf(casebook, advocacy);
    const cards = proof ? [proofCard(proof)] : [];
    const shown = runs.filter((run, index) => index >= runs.length - MAX_RUNS || run.id === fix?.run);
    for (const run of shown.flatMap((each) => casebook.state.runs.get(each.id) ?? [])) {
      cards.push({
        heading: `${HEADINGS[run.kind]} ${run.id}`,
        badge: badgeOf(run, finding),
        text: (await eventAt(casebook, run.seq)).message,
        // A patch or an output that deals with a secret is likely to quote it.
        quotes: reportsSecret(finding) ? [] : await quotesOf(casebook, run),
        facts: known(
          ["By", `${whoIs(run)}, ${formatTime(run.time)}`],
          ["Ran on", run.tree === tree ? undefined : "an earlier revision of the tree"],
        ),
      });
    }
    if (cards.length > 0) byFinding.set(id, cards);
  }
  return byFinding;
}

function proofCard({ weaknesses, sinks, witnesses, assumptions, files }: Proof): Card {
  return {
    heading: "The gate's proof",
    text: `Every value that can reach ${sinks.map(formatLocation).join(", ")} is harmless (${weaknesses.join(", ")}).`,
    facts: known(
      ...witnesses.map((witness): Pair => ["Because", `${witness.why} (${formatLocation(witness)})`]),
      ["Assuming", assumptions.join("\n")],
      ["From", files.map(({ path }) => path).join(", ")],
    ),
  };
}

function badgeOf(run: Run, { fix }: SeedFinding): Card["badge"] {
  if (run.kind === "comparison") return undefined;
  if (run.kind === "fix_proof") {
    return run.id === fix?.run ? { text: "accepted", tone: "good" } : { text: "not accepted", tone: "plain" };
  }
  const { outcome } = outcomeOf(run);
  return { text: outcome, tone: TONES[outcome] };
}

async function quotesOf(casebook: Casebook, run: Run): Promise<Pair[]> {
  const hash = run.kind === "reproducer" ? run.execution?.capture : run.patch.evidence;
  if (hash === undefined || casebook.state.withdrawn.has(hash)) return [];
  const text = new TextDecoder().decode(await casebook.evidence(hash));
  if (run.kind !== "reproducer") return [["Patch", truncate(text.trimEnd(), MAX_PATCH_LENGTH)]];
  const { stdout, stderr }: Capture = JSON.parse(text);
  const tailOf = (output: string): string => output.trimEnd().slice(-OUTPUT_TAIL).toWellFormed();
  return known(["End of its output", tailOf(stdout)], ["End of its errors", tailOf(stderr)]);
}
