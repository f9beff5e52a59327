import { FindgateError } from "../errors.js";
import { plural, positionAt } from "../text.js";

export type PolicyErrorCode =
  | "no-policies"
  | "invalid-bundle"
  | "policies-too-large"
  | "invalid-policies"
  | "policies-refused"
  | "invalid-cases"
  | "unknown-action";

/** Something wrong at one place in a policy file or the schema. */
export interface Problem {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

export class PolicyError extends FindgateError<PolicyErrorCode> {
  override readonly name = "PolicyError";
  readonly problems: readonly Problem[];

  constructor(code: PolicyErrorCode, message: string, options: ErrorOptions & { problems?: readonly Problem[] } = {}) {
    super("input", code, message, options);
    this.problems = options.problems ?? [];
  }
}

export function problemAt(file: { name: string; text: string }, offset: number, message: string): Problem {
  return { file: file.name, ...positionAt(file.text, offset), message };
}

export function formatProblem({ file, line, column, message }: Problem): string {
  return `${file}:${line}:${column}: ${message}`;
}

const PROBLEMS_SHOWN = 20;

export function invalidPolicies(problems: readonly Problem[]): PolicyError {
  const lines = problems.slice(0, PROBLEMS_SHOWN).map(formatProblem);
  lines.push(`The policies have ${plural(problems.length, "problem")}. Correct them, then run: findgate policy check`);
  return new PolicyError("invalid-policies", lines.join("\n"), { problems });
}
