import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mapPaths } from "../../src/sarif/paths.js";
import { readScan } from "../../src/sarif/read.js";
import { at, logOf, resultOf, runOf } from "./logs.js";

describe("rules", () => {
  const rule = (id, cwe, more) => ({ id, properties: { tags: [cwe] }, ...more });
  const tool = {
    driver: { name: "scanner", rules: [rule("A", "CWE-1"), rule("B", "CWE-2"), rule("B", "CWE-3")] },
    extensions: [{ name: "pack", guid: "AB-12", rules: [rule("X", "CWE-4"), rule("Y", "CWE-5", { guid: "cd-34" })] }],
  };

  test.each([
    ["by id", { ruleId: "A" }, "A", "CWE-1"],
    ["by index", { ruleIndex: 1 }, "B", "CWE-2"],
    ["by id when the index disagrees", { ruleId: "A", ruleIndex: 1 }, "A", "CWE-1"],
    ["by index among two definitions", { ruleId: "B", ruleIndex: 2 }, "B", "CWE-3"],
    ["as the first of two definitions", { ruleId: "B", ruleIndex: -1 }, "B", "CWE-2"],
    ["under a longer id", { ruleId: "A/md5" }, "A/md5", "CWE-1"],
    ["in an extension by index", { rule: { index: 1, toolComponent: { index: 0 } } }, "Y", "CWE-5"],
    ["in an extension by GUID", { rule: { guid: "CD-34", toolComponent: { guid: "ab-12" } } }, "Y", "CWE-5"],
    ["in an extension that the result does not name", { ruleId: "X", ruleIndex: 0 }, "X", "CWE-4"],
    ["nowhere, and lends no other rule", { ruleId: "constructor", ruleIndex: 0 }, "constructor", undefined],
  ])("are found %s", (_, reference, id, cwe) => {
    const [result] = runOf([reference], { tool }).results;
    expect([result.rule, result.cwes[0]]).toEqual([id, cwe]);
  });
});

describe("messages", () => {
  const rule = { shortDescription: { text: "Short." }, messageStrings: { use: { text: "{1} {{reaches}} {0} {7}" } } };

  test.each([
    [{ id: "use", arguments: ["$& sink", "{0}"] }, "{0} {reaches} $& sink {7}"],
    [{ text: "Bad {0}.", arguments: ["x"] }, "Bad x."],
    [{ text: "Renders {{ name }} and {0}." }, "Renders {{ name }} and {0}."],
    [
      { text: "From [a\\[0\\]](1) to [here](sarif:/runs/0), see [docs](https://a.example)." },
      "From a[0] to here, see [docs](https://a.example).",
    ],
    [{ markdown: "Only *Markdown*." }, "Only *Markdown*."],
    ["A bare string.", "A bare string."],
    [{ id: "toString" }, "Short."],
    [undefined, "Short."],
  ])("%j reads as %s", (message, expected) => {
    expect(resultOf({ message }, { rule }).message).toBe(expected);
  });

  test("are looked up in the tool's global strings", () => {
    const tool = { driver: { name: "scanner", globalMessageStrings: { hello: { text: "Hello {0}" } } } };
    expect(runOf([{ message: { id: "hello", arguments: ["you"] } }], { tool }).results[0].message).toBe("Hello you");
  });

  test("stay bounded when a template repeats a long argument", () => {
    const message = { text: "{0}".repeat(100_000), arguments: ["x".repeat(100_000)] };
    expect(resultOf({ message }).message).toHaveLength(16_000);
  });

  test.each([
    ["First line.\r\nSecond line.", "First line."],
    ["Artifact: a.tf\nType: terraform", "Short."],
    [
      `This sentence is long enough to stand alone. ${"More ".repeat(50)}`,
      "This sentence is long enough to stand alone.",
    ],
    ["x".repeat(300), `${"x".repeat(199)}…`],
  ])("give a title of one line (%#)", (text, title) => {
    expect(resultOf({ message: { text } }, { rule }).title).toBe(title);
  });
});

describe("severity", () => {
  const scored = (score) => ({ properties: { "security-severity": score } });

  test.each([
    [{}, scored(9), "critical", "security-severity"],
    [{}, scored("8.9"), "high", "security-severity"],
    [{}, scored("7"), "high", "security-severity"],
    [{}, scored(4), "medium", "security-severity"],
    [{ level: "error" }, scored("3.9"), "low", "security-severity"],
    [scored("Critical"), scored(1), "critical", "security-severity"],
    [{ level: "error" }, scored("null"), "high", "level"],
    [{ level: "note" }, scored("undefined"), "low", "level"],
    [{ level: "error" }, scored("0.0"), "high", "level"],
    [{ level: "note", properties: { issue_severity: "HIGH" } }, {}, "high", "issue_severity"],
    [{ level: "error" }, { properties: { "problem.severity": "recommendation" } }, "low", "problem.severity"],
    [{ level: "error", properties: { severity: 1 } }, {}, "high", "level"],
    [{ level: "warning" }, { defaultConfiguration: { level: "error" } }, "medium", "level"],
    [{}, { defaultConfiguration: { level: "error" } }, "high", "level"],
    [{ kind: "informational" }, {}, "info", "kind"],
    [{ level: "constructor" }, {}, "medium", "default"],
  ])("of %j under the rule %j is %s", (result, rule, severity, severityFrom) => {
    expect(resultOf(result, { rule })).toMatchObject({ severity, severityFrom });
  });

  test("follows the level that the invocation configured", () => {
    const invocations = [
      { ruleConfigurationOverrides: [{ descriptor: { index: 0 }, configuration: { level: "error" } }] },
    ];
    expect(resultOf({}, { rule: { defaultConfiguration: { level: "note" } }, invocations }).severity).toBe("high");
  });
});

describe("CWEs", () => {
  const taxonomies = [{ name: "OWASP" }, { name: "CWE", guid: "aa", taxa: [{ id: "611" }, { id: "918", guid: "bb" }] }];
  const related = (target, kinds) => ({ relationships: [{ target, kinds }] });

  test.each([
    [{}, { properties: { tags: ["CWE-89: SQL", "external/cwe/cwe-079", "CWE-89", "2021"] } }, ["CWE-79", "CWE-89"]],
    [{ properties: { cwe: "CWE-200 Information Exposure" } }, { properties: { cwe: [22] } }, ["CWE-22", "CWE-200"]],
    [{}, related({ id: "22", toolComponent: { name: "CWE" } }), ["CWE-22"]],
    [{}, related({ id: "CWE-327" }), ["CWE-327"]],
    [{}, related({ id: "CWE-327" }, ["disjoint"]), []],
    [{}, related({ id: "3", toolComponent: { index: 0 } }), []],
    [{ taxa: [{ index: 0, toolComponent: { index: 1 } }] }, {}, ["CWE-611"]],
    [{ taxa: [{ guid: "BB", toolComponent: { guid: "AA" } }] }, {}, ["CWE-918"]],
  ])("of %j under the rule %j", (result, rule, cwes) => {
    expect(resultOf(result, { rule, taxonomies }).cwes).toEqual(cwes);
  });
});

describe("locations", () => {
  test("are all kept, those in files first", () => {
    const locations = [
      { logicalLocations: [{ index: 0 }] },
      at({ index: 0 }, { startLine: "3", endLine: 2 }),
      at("b.js"),
    ];
    const run = {
      artifacts: [{ location: { uri: "a.js" }, hashes: { "sha-256": "A".repeat(64) } }],
      logicalLocations: [{ name: "main" }],
    };
    expect(resultOf({ locations }, run).locations).toMatchObject([
      { file: { path: "a.js", sha256: "a".repeat(64) }, region: { startLine: 3, endLine: 3 } },
      { file: { path: "b.js" }, region: undefined },
      { file: undefined, logical: "main" },
    ]);
  });

  test("fall back to the file that was analysed", () => {
    expect(resultOf({ analysisTarget: { uri: "a.js" } }).locations[0].file.path).toBe("a.js");
  });

  test("have no snippet where Semgrep asks for a login", () => {
    const snippetOf = (text) =>
      resultOf({ locations: [at("a.js", { snippet: { text } })] }).locations[0].region.snippet;
    expect([snippetOf("eval(x)"), snippetOf("requires login")]).toEqual(["eval(x)", undefined]);
  });

  test("of code flows are read, also from the run's shared list", () => {
    const steps = [{ index: 0 }, { location: { ...at("b.js", { startLine: 9 }), message: { text: "sink" } } }];
    const run = { threadFlowLocations: [{ location: at("a.js", { startLine: 1 }) }] };
    expect(resultOf({ codeFlows: [{ threadFlows: [{ locations: steps }] }] }, run).flows).toMatchObject([
      [{ file: { path: "a.js" } }, { file: { path: "b.js" }, message: "sink" }],
    ]);
  });
});

describe("state", () => {
  test.each([
    [[], false],
    [[{ kind: "inSource" }], true],
    [[{ status: "accepted" }], true],
    [[{ status: "rejected" }], false],
    [[{ state: "underReview" }], false],
    [[{ status: "accepted" }, { status: "rejected" }], false],
  ])("with the suppressions %j is suppressed: %s", (suppressions, suppressed) => {
    expect(resultOf({ suppressions })).toMatchObject({
      suppressed: suppressed ? expect.any(String) : undefined,
      skipped: false,
    });
  });

  test("is skipped only when the result reports no problem", () => {
    const skipped = (result) => resultOf(result).skipped;
    expect([{ kind: "pass" }, { kind: "notApplicable" }, { baselineState: "absent" }].map(skipped)).not.toContain(
      false,
    );
    expect(
      [{ kind: "review" }, { kind: "open" }, { kind: "odd" }, { baselineState: "new" }].map(skipped),
    ).not.toContain(true);
  });

  test("has fingerprints of any shape, but not Semgrep's placeholder", () => {
    const result = {
      guid: "g",
      fingerprints: { b: { value: "1" }, c: "requires login" },
      partialFingerprints: { a: 2 },
    };
    expect(resultOf(result).fingerprints).toEqual([
      ["a", "2"],
      ["b", "1"],
      ["guid", "g"],
    ]);
  });
});

describe("a scan", () => {
  const error = { level: "error", message: { text: "Out of memory." }, locations: [at("big.js")] };

  test.each([
    [logOf([]), "complete", undefined],
    [logOf(undefined, { invocations: [{ executionSuccessful: true }] }), "complete", undefined],
    [
      logOf([], { invocations: [{ toolExecutionNotifications: [error] }] }),
      "partial",
      "scanner: big.js: Out of memory.",
    ],
    [logOf([{}], { invocations: [{ executionSuccessful: false }] }), "failed", "its run failed"],
    [logOf(undefined), "failed", "no list of results"],
    [logOf([], { externalPropertyFileReferences: { results: [{}] } }), "failed", "external property files"],
    [{ runs: [logOf([]).runs[0], logOf(null).runs[0]] }, "failed", "no list of results"],
    [{ runs: null }, "failed", "no run"],
  ])("says whether it can be trusted to be whole (%#)", (log, status, problem) => {
    expect(readScan(log)).toMatchObject({ status, problems: problem ? [expect.stringContaining(problem)] : [] });
  });

  test("names what was scanned", () => {
    const run = { automationDetails: { id: "nightly/js/17" }, versionControlProvenance: [{ revisionId: "abc" }] };
    expect(runOf([], run)).toMatchObject({ category: "nightly/js", commits: ["abc"] });
  });

  test("keeps and marks malformed results", () => {
    const { results } = runOf([
      null,
      "Just text",
      { locations: [{}] },
      { message: "m", locations: [at("a.js", { startLine: 0 })] },
    ]);
    expect(results.map(({ title, flaws }) => [title, flaws])).toEqual([
      ["Result 0 of scanner, with no message", ["The result is not a JSON object."]],
      ["Just text", ["The result is not a JSON object."]],
      ["Result 2 of scanner, with no message", ["The result has no message.", "Its location names no file."]],
      ["m", ["Its start line is not a number from 1 up."]],
    ]);
  });

  test("yields one titled result for each in the log, whatever stands in their properties", () => {
    const key = fc.constantFrom(
      ..."tool driver rules extensions id index ruleId ruleIndex rule message text arguments locations physicalLocation artifactLocation uri uriBaseId region startLine snippet properties tags taxa toolComponent codeFlows threadFlows location suppressions fingerprints invocations originalUriBaseIds artifacts toString __proto__".split(
        " ",
      ),
    );
    const { object } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 5 },
        fc.jsonValue({ maxDepth: 0 }),
        key,
        tie("object"),
        fc.array(tie("object"), { maxLength: 2 }),
      ),
      object: fc.dictionary(key, tie("value"), { maxKeys: 6 }),
    }));
    fc.assert(
      fc.property(object, fc.array(object, { maxLength: 4 }), (run, results) => {
        const read = runOf(results, run);
        mapPaths(read, ["uri", "a/text"]);
        expect(read.results.map(({ title }) => /^\S.*$/.test(title))).toEqual(results.map(() => true));
      }),
      { numRuns: 300 },
    );
  });
});
