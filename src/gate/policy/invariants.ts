// What findgate promises under its default policies, and checks of any others.
import { SEVERITIES } from "../../engagement/severity.js";
import type { PolicySet } from "../../policy/policy-set.js";
import type { ActionShape } from "../../policy/schema.js";
import { type Claim, type ClaimResult, checkClaim } from "../../policy/solver/claim.js";
import { plural } from "../../text.js";
import { plainRequest } from "./plain-request.js";
import type { Supplied } from "./supplied.js";

interface Invariant extends Omit<Claim, "actions"> {
  readonly id: string;
  readonly statement: string;
  readonly about: (action: ActionShape) => boolean;
}

const REAL_SEVERITY = SEVERITIES.map(
  (severity, rank) => `resource.severity == "${severity}" && resource.severity_rank == ${rank}`,
).join(" || ");

// Replay holds every pinned bundle to this list. An invariant that is added or tightened later, also by moving an
// existing action into `administer`, must not be applied to entries with older `rules`.
const INVARIANTS: readonly Invariant[] = [
  {
    id: "advocate-never-stores",
    statement: "An advocate never stores a finding.",
    about: ({ name }) => name === "store_finding",
    when: 'principal in Role::"devils_advocate"',
    never: "allowed",
  },
  {
    id: "no-uncited-finding",
    statement: "No finding is stored without a citation that resolves.",
    about: ({ name }) => name === "store_finding",
    when: "context.citations >= 0 && context.citations == context.unresolved_citations",
    never: "allowed",
  },
  {
    id: "no-unproven-rebuttal",
    statement: "No rebuttal is accepted without a witness that the gate proved.",
    about: ({ name }) => name === "advocate_finding",
    when: 'context.verdict == "rebutted" && context.proven_witnesses == 0',
    never: "allowed",
  },
  {
    id: "no-agent-reviews-or-administers",
    statement: "No agent reviews a finding or administers the engagement.",
    about: ({ name, groups }) => name === "review_finding" || groups.includes("administer"),
    when: "principal is Agent",
    never: "allowed",
  },
  {
    id: "nothing-withheld-without-cause",
    statement: "Nothing is withheld from the handoff without a standing rebuttal or review.",
    about: ({ name }) => name === "emit_to_seed",
    when: `!resource.rebuttal_stands && resource.closing_review == "none" && (${REAL_SEVERITY})`,
    never: "forbidden",
  },
];

export type InvariantResult = { readonly id: string; readonly statement: string } & ClaimResult;

/** The policies' schema must ask for nothing that is not `supplied`. */
export function checkInvariants(policies: PolicySet, supplied: Supplied): InvariantResult[] {
  return INVARIANTS.map(({ id, statement, about, when, never }) => {
    const claim = { actions: [...supplied.values()].filter(about), when, never };
    return { id, statement, ...checkClaim(policies, claim, plainRequest) };
  });
}

/** How a result was reached, in one sentence. */
export function explainResult(result: InvariantResult): string {
  if (result.status === "undecided") return `Neither shown to hold nor to be broken: ${result.why}.`;
  if (result.status === "holds") {
    const method = result.method === "enumeration" ? "By enumerating the facts" : "By partial evaluation";
    const why = result.rules.length > 0 ? `it rests on ${result.rules.join(", ")}` : "no rule opens the way";
    return `${method}, in ${plural(result.cases, "case")}: ${why}.`;
  }
  const { request, facts, reasons } = result.counterexample;
  const { type, name, roles } = request.principal;
  const who = `the ${type.toLowerCase()} ${JSON.stringify(name)} with the roles ${JSON.stringify(roles)}`;
  const given = Object.entries(facts)
    .filter(([path]) => !path.startsWith("principal."))
    .map(([path, value]) => `${path} = ${JSON.stringify(value)}`);
  const outcome = request.action === "emit_to_seed" ? "forbidden" : "allowed";
  return `${request.action} is ${outcome} (${reasons.join(", ")}) for ${who}${given.length > 0 ? `, when ${given.join(", ")}` : ""}.`;
}
