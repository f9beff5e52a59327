import { SEVERITIES, type Severity } from "../../engagement/severity.js";
import type { Facts, FactType, Field, Value } from "../../policy/facts.js";
import type { Question } from "../../policy/policy-set.js";
import type { Setting } from "../../policy/solver/claim.js";
import { NAME, ROLES } from "../../policy/solver/translate.js";

/** Text facts are "none" when there is nothing to tell, except these. */
const PLAIN_TEXTS: ReadonlyMap<string, string> = new Map([
  ["context.call.via", "claimed"],
  ["resource.path", ""],
  ["resource.origin", "agent"],
  ["resource.severity", "info"],
  ["resource.verdict", "insufficient_evidence"],
]);

/** A request with the stated facts, by path. All others are false, 0, empty or "none". */
export function plainRequest({ action, principal, resource }: Setting, stated: ReadonlyMap<string, Value>): Question {
  const values = new Map([...impliedSeverity(stated), ...stated]);
  const record = (prefix: string, fields: readonly Field[]): Facts =>
    Object.fromEntries(fields.map(({ name, type }) => [name, factAt(`${prefix}.${name}`, type)]));
  const factAt = (path: string, type: FactType): Value => {
    if (type.kind === "Record") return record(path, type.fields);
    return values.get(path) ?? { Bool: false, Long: 0, Set: [], String: PLAIN_TEXTS.get(path) ?? "none" }[type.kind];
  };
  return {
    principal: {
      type: principal,
      name: String(values.get(NAME) ?? "someone"),
      roles: (values.get(ROLES) ?? []) as string[],
    },
    action: action.name,
    resource: { type: resource, attrs: record("resource", action.resources.get(resource) ?? []) },
    context: record("context", action.context),
  };
}

/** `severity` and `severity_rank` are one fact in two spellings, and a review leaves it as it is unless it says so. */
function impliedSeverity(stated: ReadonlyMap<string, Value>): [string, Value][] {
  const named = SEVERITIES.indexOf(stated.get("resource.severity") as Severity);
  const rank = named === -1 ? Number(stated.get("resource.severity_rank") ?? 0) : named;
  return [
    ["resource.severity", SEVERITIES[rank] ?? "info"],
    ["resource.severity_rank", rank],
    ["context.new_severity_rank", rank],
  ];
}
