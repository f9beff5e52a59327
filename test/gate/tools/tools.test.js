import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { ACTIONS } from "../../../src/gate/actions/index.js";
import { allTools, toolsFor } from "../../../src/gate/tools/tools.js";
import { readBundle } from "../../../src/policy/bundle.js";
import { PolicySet } from "../../../src/policy/policy-set.js";
import { aFinding, REPOSITORY } from "../../support/engagement.js";

const bundle = await readBundle(join(REPOSITORY, "policies"));
const defaults = PolicySet.load(bundle);
const names = (policies, kind, ...roles) => toolsFor(policies, { name: "ann", kind, roles }).map(({ name }) => name);

test("every action is a tool whose schema compiles", () => {
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const checks = new Map(allTools().map(({ name, input_schema }) => [name, ajv.compile(input_schema)]));
  expect([...checks.keys()]).toEqual(Object.keys(ACTIONS));
  expect(checks.get("store_finding")(aFinding({ idempotency_key: "k" }))).toBe(true);
  expect(checks.get("store_finding")(aFinding({ severity: "dire" }))).toBe(false);
});

test("the list follows the permits, and the forbids that depend only on who asks", () => {
  expect(names(defaults, "agent", "pattern_scout")).toEqual(expect.arrayContaining(["store_finding", "batch"]));
  expect(names(defaults, "agent", "pattern_scout")).not.toContain("advocate_finding");
  expect(names(defaults, "agent", "pattern_scout", "devils_advocate")).not.toContain("store_finding");
  expect(names(defaults, "person", "operator")).toContain("issue_token");
  expect(names(defaults, "agent", "operator", "reviewer")).toEqual(names(defaults, "agent"));
});

test("the list follows a workspace's own policies", () => {
  const text = `
    @id("ann-stores") permit (principal, action == Action::"store_finding", resource)
    when { (principal == Agent::"ann" || principal in Role::"x") && resource.in_scope };
    @id("agents-see-no-code") forbid (principal, action == Action::"read_source", resource) unless { principal is Person };`;
  const own = PolicySet.load({ ...bundle, files: [...bundle.files, { name: "own.cedar", text }] });
  const tools = (kind) => names(own, kind).filter((name) => ["store_finding", "read_source"].includes(name));
  expect([tools("agent"), tools("person")]).toEqual([["store_finding"], ["read_source"]]);
});
