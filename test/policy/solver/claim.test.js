import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PolicySet } from "../../../src/policy/policy-set.js";
import { parseSchema } from "../../../src/policy/schema.js";
import { checkClaim } from "../../../src/policy/solver/claim.js";
import { bundleOf, SCHEMA } from "../small-bundle.js";

const STORE = parseSchema(SCHEMA).actions.get("store");
const PLAIN = {
  "principal.name": "",
  "principal.roles": [],
  "resource.severity": 0,
  "resource.path": "",
  "resource.owner": "",
  "resource.cwes": [],
  "context.cited": false,
  "context.count": 0,
  "context.run.ok": false,
  "context.run.lines": 0,
};

function complete({ principal }, values) {
  const at = (path) => values.get(path) ?? PLAIN[path];
  const record = (prefix, ...names) => Object.fromEntries(names.map((name) => [name, at(`${prefix}.${name}`)]));
  return {
    principal: { type: principal, ...record("principal", "name", "roles") },
    action: "store",
    resource: { type: "Finding", attrs: record("resource", "severity", "path", "owner", "cwes") },
    context: { ...record("context", "cited", "count"), run: record("context.run", "ok", "lines") },
  };
}

// Cedar's validator wants an optional fact guarded, so the policies see it as required.
const REQUIRED = SCHEMA.replace("owner?", "owner");
const rule = (effect, id, when, scope = "principal") =>
  `@id("${id}") ${effect} (${scope}, action == Action::"store", resource) when { ${when} };\n`;
const load = (text, schema = REQUIRED) => PolicySet.load(bundleOf(text, schema));
const check = (policies, when, never = "allowed") => checkClaim(policies, { never, actions: [STORE], when }, complete);
const OPEN = rule("permit", "open", "true");

describe("a claim that uncited requests are never allowed", () => {
  const UNCITED = "!context.cited";
  const excepting = (when) => load(OPEN + rule("forbid", "cite", `!context.cited && !(${when})`));

  test("holds by partial evaluation when one rule settles it, and names that rule alone", () => {
    const policies = load(OPEN + rule("forbid", "a", "context.count > 3") + rule("forbid", "cite", UNCITED));
    expect(check(policies, UNCITED)).toEqual({
      status: "holds",
      method: "partial-evaluation",
      cases: 2,
      rules: ["cite"],
    });
  });

  test("holds by enumeration when rules share the work", () => {
    const halves =
      rule("forbid", "low", `${UNCITED} && context.count < 5`) + rule("forbid", "high", "context.count >= 5");
    expect(check(load(OPEN + halves), UNCITED)).toEqual({
      status: "holds",
      method: "enumeration",
      cases: 4,
      rules: ["high", "low"],
    });
  });

  test("holds when no permit reaches such a request", () => {
    expect(check(load(rule("permit", "cited", "context.cited")), UNCITED)).toMatchObject({
      status: "holds",
      rules: [],
    });
  });

  test.each([
    ['principal == Agent::"mallory"', { "principal.name": "mallory" }],
    [
      'principal in Role::"a" && principal in [Role::"b"] && !(principal in Role::"c")',
      { "principal.roles": ["a", "b"] },
    ],
    ['resource.path == "vendor/é.js"', { "resource.path": "vendor/é.js" }],
    [
      'resource.path like "a*" && resource.path like "*\\**z" && !(resource.path like "a\\**")',
      { "resource.path": expect.stringMatching(/^a[^*]\*z$/) },
    ],
    [
      'resource.path like "ab*" && !["ab", "abc"].contains(resource.path)',
      { "resource.path": expect.stringMatching(/^ab[^c]$/) },
    ],
    ['resource.path == resource.owner && resource.owner like "x*y"', { "resource.path": "xy" }],
    ["context.count == 31337", { "context.count": 31337 }],
    ["context.count * 3 == -9", { "context.count": -3 }],
    ["context.count - resource.severity > 40 && resource.severity > 2", { "context.count": 44 }],
    [
      'resource.cwes.containsAll(["a", "b"]) && !["a", "b"].containsAll(resource.cwes)',
      { "resource.cwes": ["a", "b", "other"] },
    ],
    ["context.run == { ok: true, lines: 7 }", { "context.run.ok": true, "context.run.lines": 7 }],
  ])("is broken by an exception for %s", (exception, facts) => {
    const policies = excepting(exception);
    const { counterexample } = check(policies, UNCITED);
    expect(counterexample).toMatchObject({ facts, reasons: ["open"], request: { context: { cited: false } } });
    expect(policies.decide(counterexample.request).decision).toBe("allow");
  });

  test.each([
    'resource.path like "a*" && resource.path like "b*"',
    'resource.path like "*.test.js" && !(resource.path like "*.js")',
    'resource.path like "ab" && resource.path != "ab"',
    'resource.path == "a" && resource.owner == "a" && resource.path != resource.owner',
    "context.count > 3 && context.count < 4",
    "context.count * 2 == 7",
    "context.count < resource.severity && resource.severity < context.run.lines && context.run.lines < context.count",
    'resource.cwes.isEmpty() && resource.cwes.contains("a")',
    'principal == Agent::"a" && principal == Agent::"b"',
    "context has unheard_of",
  ])("survives the impossible exception %s", (exception) => {
    expect(check(excepting(exception), UNCITED).status).toBe("holds");
  });

  test.each([
    "context.count * resource.severity == 391",
    "context.count == 9223372036854775807",
    "resource.cwes.contains(resource.path)",
    '(if context.run.ok then "a" else "b") == resource.path',
  ])("is undecided, never said to hold, with an exception for %s", (exception) => {
    expect(check(excepting(exception), UNCITED)).toEqual({
      status: "undecided",
      why: expect.stringContaining("expression in cite"),
    });
  });

  test("an expression that is not understood does no harm where it does not matter", () => {
    const policies = load(rule("permit", "odd", "context.count * context.count > 3") + rule("forbid", "cite", UNCITED));
    expect(check(policies, UNCITED).status).toBe("holds");
  });

  test("nor does one that spells out to millions of tests", () => {
    const huge = `${"(".repeat(22)}context.run.ok${" == context.run.ok)".repeat(22)}`;
    const policies = load(OPEN + rule("forbid", "huge", huge) + rule("forbid", "cite", UNCITED));
    expect(check(policies, UNCITED).status).toBe("holds");
  });

  test("is broken by one of thousands of listed exceptions", () => {
    const paths = JSON.stringify(Array.from({ length: 5000 }, (_, index) => `src/${index}.js`));
    expect(check(excepting(`${paths}.contains(resource.path)`), UNCITED).status).toBe("broken");
  });

  test("is broken when the schema hides the fact from the policies", () => {
    const guarded = OPEN + rule("forbid", "cite", "context has cited && !context.cited");
    expect(check(load(guarded), UNCITED).status).toBe("holds");
    expect(check(load(guarded, REQUIRED.replace("cited: Bool,", "")), UNCITED).status).toBe("broken");
  });

  test("is undecided when there are too many cases", () => {
    // Eleven pigeons in ten holes: no request is allowed, but only by counting can that be seen.
    const seat = (pigeon, hole) => `resource.cwes.contains("${pigeon} ${hole}")`;
    const range = (length) => Array.from({ length }, (_, index) => index);
    const homeless = range(11).map((pigeon) =>
      range(10)
        .map((hole) => `!${seat(pigeon, hole)}`)
        .join(" && "),
    );
    const crowded = range(10).flatMap((hole) =>
      range(11).flatMap((a) => range(a).map((b) => `${seat(a, hole)} && ${seat(b, hole)}`)),
    );
    const policies = load(OPEN + [...homeless, ...crowded].map((when, index) => rule("forbid", index, when)).join(""));
    expect(check(policies, UNCITED)).toEqual({ status: "undecided", why: expect.stringContaining("too many cases") });
  });
});

test("a default denial is not a forbidding", () => {
  expect(check(load(rule("permit", "cited", "context.cited")), "true", "forbidden").status).toBe("holds");
  const result = check(load(rule("forbid", "floor", "resource.severity < 2")), "resource.severity >= 0", "forbidden");
  expect(result.counterexample.reasons).toEqual(["floor"]);
});

describe("against Cedar itself, on generated policies", () => {
  const texts = ["", "a", "b", "ab", "ba", "aba", "*"];
  const quoted = fc.constantFrom(...texts).map((text) => JSON.stringify(text));
  const spell = (words, ...parts) => fc.tuple(...parts).map((drawn) => String.raw({ raw: words }, ...drawn));
  const list = spell`[${quoted}, ${quoted}]`;
  const small = fc.integer({ min: -3, max: 3 });
  const number = fc.constantFrom("context.count", "resource.severity", "context.run.lines");
  const comparison = fc.constantFrom("==", "!=", "<", "<=", ">", ">=");
  const text = fc.constantFrom("resource.path", "resource.owner");
  const pattern = fc.array(fc.constantFrom("a", "b", "*", "*", "\\*"), { maxLength: 3 }).map((parts) => parts.join(""));
  const tests = fc.oneof(
    fc.constantFrom(
      "context.cited",
      "context.run.ok",
      "principal is Person",
      "resource.cwes.isEmpty()",
      "context has run.ok",
    ),
    spell`${number} ${comparison} ${small}`,
    spell`${small} * ${number} ${comparison} ${small}`,
    spell`-(${number}) + ${small} ${comparison} ${small} - ${number}`,
    spell`${text} == ${fc.oneof(quoted, text)}`,
    spell`${text} like "${pattern}"`,
    spell`${list}.contains(${text})`,
    spell`resource.cwes.${fc.constantFrom("containsAll", "containsAny")}(${list})`,
    spell`${list}.${fc.constantFrom("containsAll", "containsAny")}(resource.cwes)`,
    spell`resource.cwes == ${list}`,
    spell`principal in [Role::${quoted}, Role::${quoted}]`,
    spell`principal is Agent in Role::${quoted}`,
    spell`[Agent::${quoted}].contains(Agent::${quoted}) || principal in Agent::${quoted}`,
    spell`context.run == { ok: context.cited, lines: ${small} }`,
  );
  const { condition } = fc.letrec((tie) => ({
    condition: fc.oneof(
      { maxDepth: 2 },
      tests,
      spell`!(${tie("condition")})`,
      spell`(${tie("condition")}) ${fc.constantFrom("&&", "||", "==")} (${tie("condition")})`,
      spell`if ${tie("condition")} then ${tie("condition")} else ${tie("condition")}`,
    ),
  }));
  const scope = fc.constantFrom(
    "principal",
    "principal",
    'principal in Role::"a"',
    'principal == Agent::"a"',
    'principal is Person in Role::"b"',
  );
  const drawnRule = fc.tuple(fc.constantFrom("permit", "forbid"), condition, scope);
  const policySets = fc
    .array(drawnRule, { minLength: 1, maxLength: 4 })
    .map((rules) => rules.map(([effect, when, who], index) => rule(effect, index, when, who)).join(""));
  const someText = fc.constantFrom(...texts);
  const FACTS = {
    "principal.name": someText,
    "principal.roles": fc.subarray(texts),
    "resource.severity": small,
    "resource.path": someText,
    "resource.owner": someText,
    "resource.cwes": fc.subarray(texts, { minLength: 1, maxLength: 3 }),
    "context.cited": fc.boolean(),
    "context.count": small,
    "context.run.ok": fc.boolean(),
    "context.run.lines": small,
  };
  const requests = fc.tuple(fc.constantFrom("Agent", "Person"), fc.record(FACTS));
  const questionOf = ([principal, facts]) => complete({ principal }, new Map(Object.entries(facts)));

  /** The condition that only this request meets. */
  function exactly([principal, { "principal.name": name, "principal.roles": roles, ...facts }]) {
    const memberships = texts.map((role) => `${roles.includes(role) ? "" : "!"}(principal in Role::"${role}")`);
    const values = Object.entries(facts).map(([path, value]) => `${path} == ${JSON.stringify(value)}`);
    return [`principal == ${principal}::"${name}"`, ...memberships, ...values].join(" && ");
  }

  test("a claim about one request holds exactly when Cedar denies it", () => {
    const seen = new Set();
    fc.assert(
      fc.property(policySets, fc.array(requests, { minLength: 4, maxLength: 4 }), (source, asked) => {
        const policies = load(source);
        for (const request of asked) {
          const { decision } = policies.decide(questionOf(request));
          seen.add(decision);
          expect(check(policies, exactly(request)).status).toBe(decision === "allow" ? "broken" : "holds");
        }
      }),
      { numRuns: 120 },
    );
    expect(seen.size).toBe(2);
  });

  test("a claim about many requests never holds if Cedar allows one of them", () => {
    const counts = { holds: 0, broken: 0, undecided: 0 };
    fc.assert(
      fc.property(
        policySets,
        condition,
        fc.array(requests, { minLength: 40, maxLength: 40 }),
        (source, when, asked) => {
          const { status } = check(load(source), when);
          counts[status] += 1;
          if (status !== "holds") return;
          const confined = load(source + rule("forbid", "premise", `!(${when})`));
          for (const request of asked) expect(confined.decide(questionOf(request)).decision).toBe("deny");
        },
      ),
      { numRuns: 120 },
    );
    expect(Math.min(counts.holds, counts.broken)).toBeGreaterThan(20);
    expect(counts.undecided).toBeLessThan(3);
  });
});
