// Runs share nothing, so no real test fails at will on one of three. These are the records that one would leave.
import { expect, test } from "vitest";
import { asLinks, witnessFaults } from "../../src/engagement/fix-chain.js";

const passes = { capture: "", status: 0, stopped: null, line: null, no_code: false, failure: null, stated: null };
const fails = { ...passes, status: 1, line: 3, failure: "assertion" };
const thrice = (run) => [run, run, run];

function codesOf({ before = thrice(fails), after = thrice(passes), ...rest }) {
  const witness = {
    touches_own_test: false,
    no_longer_loaded: [],
    reproducers: [],
    declared: [],
    project_tests: null,
    cases: [],
    ...rest,
  };
  return asLinks(witnessFaults({ ...witness, test: { before, after } })).map(({ code }) => code);
}

test("a test must end alike three times on each side", () => {
  expect(codesOf({})).toEqual([]);
  for (const sides of [
    { before: [fails, passes, fails] },
    { before: [fails, fails, { ...fails, line: null }] },
    { before: [fails, { ...fails, failure: "import" }, fails] },
    { after: [passes, passes, fails] },
    { after: [passes] },
    { before: [] },
  ]) {
    expect(codesOf(sides)).toEqual(["fix-test-not-repeatable"]);
  }
});

test("a test that hangs after its assertion did not fail by it", () => {
  expect(codesOf({ before: [{ ...fails, status: null, stopped: "time" }] })).toEqual([
    "fix-test-fails-without-assertion",
  ]);
});

test.each([
  ["fewer failures", { failures: { before: 2, after: 1 } }, []],
  [
    "as many failures and fewer passes",
    { failures: { before: 1, after: 1 }, passes: { before: 1, after: 0 } },
    ["fix-project-tests-worse"],
  ],
  ["the same uncounted failure", { same_output: true }, []],
  ["another uncounted failure", {}, ["fix-project-tests-not-comparable"]],
  [
    "a missing module",
    { same_output: true, before: { ...fails, failure: "import" } },
    ["fix-project-tests-not-comparable"],
  ],
])("project tests that fail on both sides, with %s", (_, seen, codes) => {
  const failing = {
    before: fails,
    after: fails,
    failures: { before: null, after: null },
    passes: {},
    same_output: false,
  };
  expect(codesOf({ project_tests: { ...failing, ...seen } })).toEqual(codes);
});
