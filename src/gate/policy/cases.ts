// A reviewer's own cases: requests written as facts, with the decisions that they expect.
import * as z from "zod";
import { type DocumentKind, type PlaceOf, readDocument } from "../../document.js";
import { FIRST_PRINCIPALS, type Principal } from "../../engagement/principals.js";
import { PolicyError } from "../../policy/errors.js";
import { type Field, type Value, valueMismatch } from "../../policy/facts.js";
import type { Decision, PolicySet, Question } from "../../policy/policy-set.js";
import { NAME, ROLES } from "../../policy/solver/translate.js";
import { isRecord } from "../../record.js";
import { plainRequest } from "./plain-request.js";
import { misspelling } from "./spelling.js";
import type { Supplied } from "./supplied.js";

const facts = z.custom<Record<string, unknown>>(isRecord, "write it as keys with values").default({});

const principal = z.union(
  [
    z.string(),
    z.strictObject({
      name: z.string().default("someone"),
      kind: z.enum(["agent", "person"]),
      roles: z.array(z.string()).default([]),
    }),
  ],
  "write a principal's name, or { kind: agent or person, roles: [...], name: ... }",
);

const writtenCase = z.strictObject({
  name: z.string(),
  as: principal,
  action: z.string(),
  resource: facts,
  context: facts,
  expect: z.enum(["allow", "deny"]),
  reasons: z.array(z.string()).optional(),
});

type WrittenCase = z.output<typeof writtenCase>;

const CASES: DocumentKind<{ cases: WrittenCase[] }> = {
  name: "the file",
  schema: z.strictObject({ cases: z.array(writtenCase).min(1, "write at least one case") }),
  error: (message, options) => new PolicyError("invalid-cases", message, options),
};

export interface Case extends Pick<WrittenCase, "name" | "expect" | "reasons"> {
  /** As `file:line:column`. */
  readonly place: string;
  readonly request: Question;
}

export interface CaseResult extends Pick<Case, "name" | "place"> {
  readonly ok: boolean;
  readonly expected: { readonly decision: Case["expect"]; readonly reasons: Case["reasons"] };
  readonly actual: Decision;
}

/** A misspelt action or fact is an error: otherwise the case would pass, and test something else. */
export async function readCases(path: string, supplied: Supplied): Promise<Case[]> {
  const { value, placeOf } = await readDocument(path, CASES);
  return value.cases.map((written, index) => {
    const placeWithin: PlaceOf = (keys) => placeOf(["cases", index, ...keys]);
    const { name, expect, reasons } = written;
    return { name, expect, reasons, place: placeWithin([]), request: requestOf(written, supplied, placeWithin) };
  });
}

export function runCase(policies: PolicySet, { name, place, request, expect, reasons }: Case): CaseResult {
  const actual = policies.decide(policies.project(request));
  // A policy error denies too, but never for the reason that a case has in mind.
  const forTheReasons = reasons
    ? JSON.stringify(reasons.toSorted()) === JSON.stringify(actual.reasons)
    : actual.errors.length === 0;
  return {
    name,
    place,
    ok: actual.decision === expect && forTheReasons,
    expected: { decision: expect, reasons },
    actual,
  };
}

function requestOf(written: WrittenCase, supplied: Supplied, placeOf: PlaceOf): Question {
  const refuse = (keys: readonly string[], problem: string): Error => CASES.error(`${placeOf(keys)}: ${problem}.`);
  const action = supplied.get(written.action);
  const [resource] = action?.resources ?? [];
  if (!action || !resource) throw refuse(["action"], `there is no such action; use ${[...supplied.keys()].join(", ")}`);
  const who = principalOf(written.as);
  if (!who)
    throw refuse(["as"], `no engagement starts with this principal; write { name: ..., kind: agent, roles: [...] }`);

  const stated = new Map<string, Value>([
    [NAME, who.name],
    [ROLES, who.roles],
  ]);
  const state = (keys: readonly string[], record: Record<string, unknown>, fields: readonly Field[]): void => {
    for (const [name, value] of Object.entries(record)) {
      const path = [...keys, name];
      const type = fields.find((field) => field.name === name)?.type;
      if (!type)
        throw refuse(
          path,
          `there is no such fact; ${keys.join(".")} has ${fields.map((field) => field.name).join(", ") || "none"}`,
        );
      if (type.kind === "Record" && isRecord(value)) {
        state(path, value, type.fields);
        continue;
      }
      const mismatch = valueMismatch(type, value);
      if (mismatch !== undefined) throw refuse(path, `${path.join(".")}${mismatch}`);
      const misspelt = misspelling(path.join("."), value);
      if (misspelt) throw refuse(path, misspelt);
      stated.set(path.join("."), value as Value);
    }
  };
  state(["resource"], written.resource, resource[1]);
  state(["context"], written.context, action.context);
  return plainRequest({ action, principal: who.kind === "person" ? "Person" : "Agent", resource: resource[0] }, stated);
}

function principalOf(written: WrittenCase["as"]): Principal | undefined {
  return typeof written === "string" ? FIRST_PRINCIPALS.find(({ name }) => name === written) : written;
}
