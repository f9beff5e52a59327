// What waits for a person.
import type { Finding, Note } from "./finding.js";
import { isClosing, LAPSES } from "./judgements.js";
import { type Standing, standingOf } from "./standing.js";
import type { State } from "./state.js";

/** Most pressing first. */
export const WAITING_REASONS = ["reopened", "uncertain", "recommendation", "absent", "lost"] as const;

export interface Waiting {
  readonly reason: (typeof WAITING_REASONS)[number];
  readonly message: string;
}

export function isClosed({ rebutted, closingReview }: Standing): boolean {
  return rebutted || closingReview !== null;
}

/** A judgement by an advocate, a reproducer or a person stands. A verifier only sums those up. */
export function isReviewed({ advocacy, closingReview, upheld, poc, verdict }: Standing): boolean {
  const wasRun = poc === "reproduced" || poc === "refuted" || verdict === "fixed";
  return advocacy !== null || closingReview !== null || upheld || wasRun;
}

/** Why a person should look at an open finding. Any review that stands answers everything that came before it. */
export function waitingOf(state: State, finding: Finding, time: string): Waiting | null {
  const standing = standingOf(state, finding, time);
  if (isClosed(standing)) return null;
  const review = finding.reviews.findLast(({ outcome }) => outcome !== "regraded");
  const reviewedAt = review?.seq ?? -1;
  const unanswered = (kind: Note["kind"]): Note | undefined =>
    finding.notes.findLast((note) => note.kind === kind && note.seq > reviewedAt);

  const reopened = unanswered("reopened");
  if (reopened) return { reason: "reopened", message: reopened.text };
  if (review && isClosing(review.outcome)) {
    const ending = review.lapsed ? `ended because ${LAPSES[review.lapsed]}` : `expired on ${review.expires}`;
    return { reason: "reopened", message: `The review that closed it as ${review.outcome} ${ending}.` };
  }

  const advocacy = standing.advocacy && standing.advocacy.seq > reviewedAt ? standing.advocacy : undefined;
  if (advocacy?.verdict === "uncertain") return { reason: "uncertain", message: "The advocate is uncertain." };
  if (advocacy?.recommendation) return { reason: "recommendation", message: "The advocate has a recommendation." };

  const absent = finding.scanner?.absentFrom ? unanswered("absent") : undefined;
  if (absent) return { reason: "absent", message: absent.text };
  const lost = unanswered("lost");
  return lost ? { reason: "lost", message: lost.text } : null;
}
