// A finding's evidence and the judgements on it, in words.

import { type Evidence, formatLocation } from "../engagement/finding.js";
import { isClosing, LAPSES, MECHANICAL_VERIFIER, type Review } from "../engagement/judgements.js";
import type { State } from "../engagement/state.js";
import { truncate } from "../text.js";
import { whoIs } from "./history.js";
import type { SeedContents } from "./seed.js";
import type { SeedFinding } from "./seed-finding.js";
import { type Card, formatTime, inWords, type Pair } from "./view.js";

const MAX_QUOTE_LENGTH = 2000;

/** `established` are the cards for what the gate itself proved and ran. */
export function cardsOf(finding: SeedFinding, state: State, time: string, established: readonly Card[]): Card[] {
  return [
    ...advocacyCards(finding),
    ...established,
    ...finding.reviews.map((review) => reviewCard(review, time)),
    ...verificationCards(finding),
    ...scannerCards(finding),
    ...finding.evidence.flatMap((evidence) => citationCards(evidence, state)),
  ];
}

export function knowledgeCards({ attack_chains, knowledge_triples }: SeedContents): Card[] {
  return [
    ...attack_chains.map(({ id, title, description, findings }) => ({
      heading: `Attack chain ${id}: ${title}`,
      text: description,
      findings,
    })),
    ...knowledge_triples.map(({ subject, predicate, object, confidence, principal, findings }) => ({
      heading: `${subject} → ${predicate} → ${object}`,
      text: `Confidence ${confidence}, by ${principal}'s own estimate.`,
      findings,
    })),
  ];
}

/** The pairs whose value is there. */
export function known(...pairs: (readonly [string, string | null | undefined])[]): Pair[] {
  return pairs.flatMap(([label, value]) => (value ? [[label, value] as const] : []));
}

function citationCards(evidence: Evidence, state: State): Card[] {
  switch (evidence.type) {
    case "code":
      return [
        { heading: "Cited code", quotes: [[formatLocation(evidence), truncate(evidence.quote, MAX_QUOTE_LENGTH)]] },
      ];
    case "hypothesis":
      return [{ heading: `Hypothesis ${evidence.id}`, text: state.hypotheses.get(evidence.id)?.statement }];
    default:
      return [];
  }
}

function scannerCards({ scanner, evidence }: SeedFinding): Card[] {
  if (!scanner) return [];
  const result = evidence.findLast((item) => item.type === "analyzer");
  const facts = known(
    ["Rule", scanner.rule],
    ["Help", scanner.help_uri],
    ["Severity from", scanner.severity_from],
    ["Suppressed in source", scanner.suppressed],
    ["Evidence", result && `${result.evidence.slice(0, 12)}…, run ${result.run}, result ${result.result}`],
  );
  return [{ heading: `Reported by ${scanner.tool}`, facts }];
}

function advocacyCards({ advocacy }: SeedFinding): Card[] {
  if (!advocacy) return [];
  const { verdict, reason, recommendation, witnesses } = advocacy;
  const tones = { confirmed: "bad", uncertain: "doubt", rebutted: "good" } as const;
  const quotes = witnesses.map((witness): Pair => {
    const grade = witness.grade === "proven" ? "proved by the gate" : "in the code, but not proved";
    const caption = `Witness: ${inWords(witness.type)} at ${formatLocation(witness)}, ${grade}`;
    return [caption, truncate(witness.quote, MAX_QUOTE_LENGTH)];
  });
  const facts = known(["Recommends", recommendation], ["By", whoIs(advocacy)]);
  return [{ heading: "Advocate", badge: { text: verdict, tone: tones[verdict] }, text: reason, quotes, facts }];
}

function reviewCard(review: Review, time: string): Card {
  const { outcome, severity, reason, expires, lapsed } = review;
  const hasExpired = expires !== undefined && Date.parse(expires) <= Date.parse(time);
  return {
    heading: "Review",
    badge: { text: inWords(outcome), tone: isClosing(outcome) ? "plain" : "doubt" },
    text: reason,
    facts: known(
      ["By", `${whoIs(review)}, ${formatTime(review.time)}`],
      ["Severity", severity],
      [hasExpired ? "Expired" : "Stands until", expires],
      ["No longer stands", lapsed && LAPSES[lapsed]],
    ),
  };
}

function verificationCards({ verification }: SeedFinding): Card[] {
  const attempt = verification?.attempt;
  // The mechanical verifier only repeats what the other cards say.
  if (!attempt || (attempt.verifier === MECHANICAL_VERIFIER && attempt.outcome === "completed")) return [];
  return [
    {
      heading: "Verifier",
      badge: { text: attempt.outcome, tone: attempt.outcome === "completed" ? "plain" : "doubt" },
      text: attempt.detail,
      facts: known(["Strategy", attempt.strategy], ["Root cause", attempt.root_cause], ["By", whoIs(verification)]),
    },
  ];
}
