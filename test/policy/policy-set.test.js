import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withCedar } from "../../src/policy/cedar.js";
import { MAX_REMEMBERED_CHARACTERS, PolicySet } from "../../src/policy/policy-set.js";
import { MAX_RULE_DEPTH, MAX_RULES } from "../../src/policy/rules.js";
import { bundleOf, SCHEMA, storeQuestion } from "./small-bundle.js";

const load = (text, schema) => PolicySet.load(bundleOf(text, schema));
const ALLOW_ALL = '@id("all") permit (principal, action, resource);\n';
const onStore = (effect, id, condition) =>
  `@id("${id}") ${effect} (principal, action == Action::"store", resource) when { ${condition} };\n`;

describe("deciding", () => {
  const rules = `
    @id("scouts") @rule("Scouts write.") permit (principal in Role::"scout", action in Action::"writes", resource);
    ${onStore("forbid", "uncited", "!context.cited")}${onStore("forbid", "empty", "context.count == 0")}`;

  test("gives the sorted ids of the deciding rules, or default-deny", () => {
    const policies = load(rules);
    expect(policies.decide(storeQuestion())).toEqual({ decision: "allow", reasons: ["scouts"], errors: [] });
    expect(policies.decide(storeQuestion({ roles: [] })).reasons).toEqual(["default-deny"]);
    const denied = policies.decide(storeQuestion({ context: { cited: false, count: 0 } }));
    expect(denied).toEqual({ decision: "deny", reasons: ["empty", "uncited"], errors: [] });
  });

  test("knows its actions, and the permits that reach them through groups", () => {
    const policies = load(rules);
    expect(["store", "writes", "constructor"].map((action) => policies.declares(action))).toEqual([true, false, false]);
    expect(policies.permitsFor("store")).toMatchObject([
      { id: "scouts", line: 2, annotations: { rule: "Scouts write." } },
    ]);
    expect(policies.permitsFor("close")).toEqual([]);
  });

  test("a forbid that errors denies", () => {
    const policies = load(ALLOW_ALL + onStore("forbid", "overflow", "context.count * 9223372036854775807 < 0"));
    expect(policies.decide(storeQuestion({ context: { count: 2 } }))).toMatchObject({
      decision: "deny",
      reasons: ["policy-error"],
      errors: [expect.stringContaining("overflow")],
    });
  });

  const cyclic = { lines: 1 };
  cyclic.ok = cyclic;
  test.each([
    ["a missing fact", { context: { cited: undefined } }, "context.cited is missing"],
    ["an undeclared fact", { context: { extra: 1 } }, "does not declare"],
    ["a lone surrogate", { attrs: { path: "\ud800" } }, "resource.path"],
    ["a lone surrogate in a role", { roles: ["\ud800"] }, "roles"],
    ["a BigInt", { context: { count: 1n } }, "context.count"],
    ["a fraction", { context: { count: 0.5 } }, "context.count"],
    ["endless nesting", { context: { run: cyclic } }, "context.run.ok"],
    ["data posing as an entity", { context: { run: { __entity: { type: "Role", id: "x" } } } }, "context.run"],
    ["a wrong element", { attrs: { cwes: [89] } }, "resource.cwes[]"],
  ])("%s is denied even under a blanket permit", (_, change, error) => {
    const policies = load(ALLOW_ALL);
    expect(policies.decide(storeQuestion()).decision).toBe("allow");
    const expected = { decision: "deny", reasons: ["policy-error"], errors: [expect.stringContaining(error)] };
    expect(policies.decide(storeQuestion(change))).toEqual(expected);
  });

  test("an unknown action, a wrong resource type and no question at all are denied", () => {
    const policies = load(ALLOW_ALL);
    for (const question of [{ ...storeQuestion(), action: "writes" }, { ...storeQuestion(), action: "close" }, null]) {
      expect(policies.decide(question).reasons).toEqual(["policy-error"]);
    }
  });

  test("goes on after Cedar's stack has overflowed", () => {
    const policies = load(rules);
    expect(policies.decide(storeQuestion()).decision).toBe("allow");
    const before = withCedar((engine) => engine);
    expect(() => load(onStore("permit", "deep", `${"(".repeat(5000)}true${")".repeat(5000)}`))).toThrow(/too deeply/);
    expect(withCedar((engine) => engine)).not.toBe(before);
    expect(policies.decide(storeQuestion({ context: { count: 7 } })).decision).toBe("allow");
  });

  test("project keeps only what the schema declares, at every depth", () => {
    const newer = storeQuestion({ attrs: { age: 1 }, context: { later: true, run: { ok: true, lines: 3, more: 1 } } });
    expect(load(ALLOW_ALL).project(newer)).toEqual(storeQuestion());
  });
});

describe("the cache", () => {
  const CONDITIONS = [
    "context.cited",
    "context.count > resource.severity",
    "context.run.ok && context.run.lines == 1",
    "context.run == { ok: true, lines: 0 }",
    "context == { cited: true, count: 1, run: { ok: true, lines: 1 } }",
    "{ all: context }.all.count == 2",
    '(if context.cited then resource else resource).path like "test/*"',
    'resource.cwes.contains("CWE-89")',
    "resource has owner",
    'resource has owner && resource["owner"] == resource.path',
    'principal == Agent::"ada"',
    'principal is Person || principal in Role::"judge"',
    'action in Action::"writes"',
    'Action::"edits" in Action::"writes"',
    "context.count * 9223372036854775807 > 0",
  ];
  const small = fc.integer({ min: 0, max: 2 });
  const text = fc.constantFrom("test/a", "src/a", '","', "");
  const questions = fc.record({
    principal: fc.record({
      type: fc.constantFrom("Agent", "Person"),
      name: fc.constantFrom("ada", "__proto__"),
      roles: fc.subarray(["scout", "judge"]),
    }),
    action: fc.constant("store"),
    resource: fc.record({
      type: fc.constant("Finding"),
      attrs: fc.record(
        { severity: small, path: text, cwes: fc.subarray(["CWE-79", "CWE-89"]), owner: text },
        { requiredKeys: ["severity", "path", "cwes"] },
      ),
    }),
    context: fc.record({ cited: fc.boolean(), count: small, run: fc.record({ ok: fc.boolean(), lines: small }) }),
  });

  /** Cedar by the book: every rule, every fact, the schema, and nothing kept between calls. */
  function evaluateAfresh(staticPolicies, { principal, action, resource, context }) {
    const cedar = createRequire(import.meta.url)("@cedar-policy/cedar-wasm/nodejs");
    const who = { type: principal.type, id: principal.name };
    const what = { type: resource.type, id: "" };
    const { decision, diagnostics } = cedar.isAuthorized({
      principal: who,
      action: { type: "Action", id: action },
      resource: what,
      context,
      schema: SCHEMA,
      validateRequest: true,
      policies: { staticPolicies },
      entities: [
        { uid: who, attrs: {}, parents: principal.roles.map((id) => ({ type: "Role", id })) },
        { uid: what, attrs: resource.attrs, parents: [] },
      ],
    }).response;
    if (diagnostics.errors.length > 0) return { decision: "deny", reasons: ["policy-error"] };
    return { decision, reasons: diagnostics.reason.length > 0 ? diagnostics.reason.sort() : ["default-deny"] };
  }

  test("a remembered decision equals a fresh evaluation", () => {
    const rule = fc.tuple(fc.constantFrom("permit", "permit", "forbid"), fc.constantFrom(...CONDITIONS));
    const rules = fc.array(rule, { minLength: 1, maxLength: 3 });
    let hits = 0;
    fc.assert(
      fc.property(rules, fc.array(questions, { minLength: 20, maxLength: 20 }), (drawn, asked) => {
        const texts = Object.fromEntries(drawn.map(([effect, when], i) => [`r${i}`, onStore(effect, `r${i}`, when)]));
        const policies = load(Object.values(texts).join(""));
        const expected = asked.map((question) => evaluateAfresh(texts, question));
        expect(asked.map((question) => policies.decide(question))).toMatchObject(expected);
        hits += asked.length - policies.remembered;
        expect(asked.map((question) => policies.decide(question))).toMatchObject(expected);
      }),
      { numRuns: 50 },
    );
    expect(hits).toBeGreaterThan(0);
  });

  test("is bounded", () => {
    const policies = load(onStore("permit", "paths", 'resource.path like "a*"'));
    const padding = "a".repeat(MAX_REMEMBERED_CHARACTERS / 10);
    for (let i = 0; i < 25; i++) {
      expect(policies.decide(storeQuestion({ attrs: { path: padding + i } })).decision).toBe("allow");
      expect(policies.remembered).toBeLessThan(10);
    }
  });

  test("cannot be changed through an answer", () => {
    expect(() => load(ALLOW_ALL).decide(storeQuestion()).reasons.push("x")).toThrow(TypeError);
  });
});

describe("loading", () => {
  const chain = (length) => Array(length).fill("context.cited").join(" && ");

  test.each([
    ["a syntax error after accents", "// é\n/* é", /^rules\.cedar:2:4: invalid token/],
    ["an unknown fact", `// é\n${ALLOW_ALL}${onStore("forbid", "é", "context.citd")}`, /^rules\.cedar:3:73: .*`cited`/],
    ["a missing id", `${ALLOW_ALL}  permit (principal, action, resource) when { true };`, /^rules\.cedar:2:3: .*@id/],
    ["a repeated id", `// ${ALLOW_ALL}${ALLOW_ALL}@id("all") forbid (principal, action, resource);`, /:3:1: .*cedar:2/],
    ["a reserved id", ALLOW_ALL.replace("all", "default-deny"), /choose another @id/],
    ["a template", '@id("t") permit (principal == ?principal, action, resource);', /:1:1: .*templates/],
    ["too long a chain", onStore("permit", "long", chain(MAX_RULE_DEPTH)), /more than 50 operators/],
    ["too many rules", ALLOW_ALL.repeat(MAX_RULES + 1), /limit of 1000 rules/],
    ["too much text", `//${"x".repeat(2 ** 20)}`, /limit of 1 MiB/],
  ])("refuses %s", (_, text, message) => {
    expect(() => load(text)).toThrow(message);
  });

  test("the longest chain that loads also evaluates", () => {
    expect(load(onStore("permit", "long", chain(MAX_RULE_DEPTH - 2))).decide(storeQuestion()).decision).toBe("allow");
  });

  const twenty = (type) => Array.from({ length: 20 }, (_, i) => `f${i}: ${type}`);
  const multiplying = ["T1", "T2", "T3", "T4", "T5", "Long"]
    .map((type, i) => `type T${i} = { ${twenty(type)} };`)
    .join("");

  test.each([
    ["an unknown type", SCHEMA.replace("path: String", "path: Text"), /^findgate\.cedarschema:4:40: .*Text/],
    ["an entity as a fact", SCHEMA.replace("path: String", "path: Role"), /`path` has a type that no fact has/],
    ["an escape as a fact", SCHEMA.replace("path: String", '"__extn": String'), /`__extn` is not a plain name/],
    ["attributes of principals", SCHEMA.replace("in [Role]", "in [Role] { team: String }"), /`team`/],
    ["a namespace", `namespace Acme { ${SCHEMA} }`, /namespace/],
    ["a cycle of types", `${SCHEMA} type A = B; type B = A;`, /cycle/],
    [
      "a fact whose type is a cycle",
      SCHEMA.replace("type Run = { ok: Bool, lines: Long }", "type Run = B; type B = Run"),
      /cycle/,
    ],
    ["a type that holds itself", SCHEMA.replace("ok: Bool", "ok: Run"), /cycle|deep/],
    ["types that multiply", SCHEMA.replace("ok: Bool", "ok: T0") + multiplying, /limit of 100000 facts/],
    [
      "too many actions",
      `${SCHEMA} action ${Array.from({ length: 1000 }, (_, i) => `a${i}`)};`,
      /limit of 1000 actions/,
    ],
    ["a cycle of groups", SCHEMA.replace("action writes", "action writes in [edits]"), /cycle/],
  ])("refuses a schema with %s", (_, schema, message) => {
    expect(() => load(ALLOW_ALL, schema)).toThrow(message);
  });

  test("a pinned bundle is not validated again, and an ill-typed rule in it denies", () => {
    const bundle = bundleOf(ALLOW_ALL + onStore("forbid", "typo", "context.citd"));
    expect(PolicySet.loadPinned(bundle).decide(storeQuestion()).reasons).toEqual(["policy-error"]);
    expect(() => PolicySet.load(bundle)).toThrow(/citd/);
  });

  test("a bundle that was changed after loading is loaded anew", () => {
    const bundle = bundleOf(ALLOW_ALL);
    expect(PolicySet.load(bundle).decide(storeQuestion()).decision).toBe("allow");
    bundle.files[0].text = "";
    expect(PolicySet.load(bundle).decide(storeQuestion()).decision).toBe("deny");
  });

  test("an id is only a name", () => {
    expect(load(ALLOW_ALL.replace("all", "__proto__")).decide(storeQuestion()).reasons).toEqual(["__proto__"]);
  });

  test("Cedar is not started until a bundle is loaded", () => {
    const script = `
      let started = 0;
      WebAssembly.Module = new Proxy(WebAssembly.Module, { construct: (real, args) => (started++, new real(...args)) });
      const { PolicySet } = await import(${JSON.stringify(new URL("../../dist/policy/policy-set.js", import.meta.url))});
      const before = started;
      PolicySet.load(${JSON.stringify(bundleOf(ALLOW_ALL))});
      console.log(String([before, started]));`;
    expect(execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" })).toBe("0,1\n");
  });
});
