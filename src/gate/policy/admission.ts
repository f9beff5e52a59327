// What a bundle must pass to be pinned, by `init` or by `apply_policies`. These checks are not Cedar rules, because
// one bundle could then switch them off for the next.
import type { Admission, BrokenInvariant } from "../../engagement/policy-history.js";
import { isOperator, type Principal } from "../../engagement/principals.js";
import { State } from "../../engagement/state.js";
import { type Bundle, filesOf } from "../../policy/bundle.js";
import { invalidPolicies, PolicyError, type Problem, problemAt } from "../../policy/errors.js";
import { firstDifference } from "../../policy/format.js";
import type { PolicySet } from "../../policy/policy-set.js";
import { redactValues } from "../secrets/redact.js";
import { questionOf } from "../steps/judge.js";
import { checkInvariants, explainResult } from "./invariants.js";
import { findUnsupplied, type Supplied, suppliedFacts } from "./supplied.js";

/** Throws a `PolicyError` unless the policies may be pinned. `accepted` are the invariants that they may break. */
export async function admit(
  policies: PolicySet,
  principals: readonly Principal[],
  accepted: readonly string[],
): Promise<Admission> {
  const supplied = await suppliedFacts();
  const problems = await findUnfit(policies, supplied);
  if (problems.length > 0) throw invalidPolicies(problems);
  const lockout = findLockout(policies, principals);
  if (lockout) throw new PolicyError("policies-refused", lockout);

  const results = checkInvariants(policies, supplied);
  const unknown = accepted.find((id) => !results.some((result) => result.id === id));
  if (unknown !== undefined) {
    const message = `There is no invariant ${JSON.stringify(unknown)}. They are: ${results.map(({ id }) => id).join(", ")}.`;
    throw new PolicyError("policies-refused", message);
  }
  const unaccepted = results.filter(({ id, status }) => status !== "holds" && !accepted.includes(id));
  if (unaccepted.length > 0) {
    const lines = unaccepted.map(
      (result) => `The invariant ${result.id} is ${result.status}: ${result.statement} ${explainResult(result)}`,
    );
    const flags = unaccepted.map(({ id }) => `--break-invariant ${id}`).join(" ");
    lines.push(
      `If that is meant, add ${flags} (in a request: \`break_invariants\`). The journal and every report will say so.`,
    );
    throw new PolicyError("policies-refused", lines.join("\n"));
  }
  const broken = results.flatMap(({ id, statement, status }): BrokenInvariant[] =>
    status === "holds" ? [] : [{ id, statement, status }],
  );
  return { broken_invariants: broken };
}

/** What keeps valid Cedar from serving this gate. */
export async function findUnfit(policies: PolicySet, supplied: Supplied): Promise<Problem[]> {
  return [...findUnsupplied(policies, supplied), ...(await findSecrets(policies.bundle))];
}

/** A bundle is stored as it is, because redacting a rule would change what it decides. */
async function findSecrets(bundle: Bundle): Promise<Problem[]> {
  const files = filesOf(bundle);
  const redacted = await redactValues(files.map(({ text }) => text));
  return files.flatMap((file, index) => {
    const clean = redacted[index] ?? "";
    if (clean === file.text) return [];
    return [
      problemAt(
        file,
        firstDifference(file.text, clean),
        "this looks like a secret, and pinned policies stay in the journal for good; remove it",
      ),
    ];
  });
}

/** Some operator must be able to pin other policies from the command line, which needs no token that could expire. */
export function findLockout(policies: PolicySet, principals: readonly Principal[]): string | undefined {
  // Asked as the gate would really ask, since a mistake here could never be mended.
  const state = new State(
    { engagement: "", principals, source: { relative: "" } },
    { specifier_hash: "", tree: "", files: 0 },
    "",
  );
  const asked = { via: "claimed", action: "apply_policies", input: {}, observed: null, time: "" } as const;
  const decisions = principals
    .filter(isOperator)
    .map((operator) => questionOf(state, operator, { ...asked, principal: operator.name }, {}))
    .map((question) => policies.decide(policies.project(question)));
  if (decisions.some(({ decision }) => decision === "allow")) return undefined;
  const reasons = new Set(decisions.flatMap(({ reasons, errors }) => [...reasons, ...errors]));
  return `These policies lock the operator out: no person with the role operator could apply_policies again (${[...reasons].join(", ")}). Permit that.`;
}
