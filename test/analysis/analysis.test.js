import { describe, expect, test } from "vitest";
import { cwesOfRule } from "../../src/analysis/weakness.js";
import { isReason } from "../../src/analysis/witness.js";
import { analyse } from "./cases.js";

const CLEANED = {
  "app.js": `const { toId } = require("./ids");
exports.show = (req, res) => {
  const unrelated = escape(req.query.other); // UNRELATED
  const id = toId(req.query.id);
  db.query(
    "SELECT * FROM t WHERE id = " + id, // SINK
  );
  res.json({ unrelated }); // ELSEWHERE
};`,
  "ids.js": "exports.toId = (text) =>\n  parseInt(text, 10); // REASON",
  "main.go": "package main // GOLANG",
};

describe("a proof", () => {
  test("names its sinks, the files it rests on and its assumptions", async () => {
    const { analysis, location, find } = await analyse(CLEANED);
    const { proof } = analysis.prove({ location, cwes: ["CWE-89"] });
    expect(proof.sinks).toEqual([{ path: "app.js", start_line: 5, end_line: 7, note: "query" }]);
    expect(proof.witnesses).toMatchObject([{ ...find("REASON"), type: "sanitizer" }]);
    expect(proof.files.map(({ path }) => path)).toEqual(["app.js", "ids.js"]);
    expect(proof.assumptions.join()).toContain("pinned code");
  });

  test("bears out only the place and the type that are the reason", async () => {
    const { analysis, location, find } = await analyse(CLEANED);
    const { proof } = analysis.prove({ location, cwes: ["CWE-89"] });
    expect(isReason(proof, { ...find("REASON"), type: "sanitizer" })).toBe(true);
    expect(isReason(proof, { ...find("REASON"), type: "envelope" })).toBe(false);
    expect(isReason(proof, { ...find("UNRELATED"), type: "sanitizer" })).toBe(false);
    expect(isReason(proof, { ...location, type: "closed_set" })).toBe(false);
    expect(isReason(proof, { path: "ids.js", start_line: 1, end_line: 500, type: "sanitizer" })).toBe(false);
  });

  test.each([
    ["no CWE", "SINK", [], "unknown-weakness"],
    ["a weakness that is not about data flow", "SINK", ["CWE-327"], "unknown-weakness"],
    ["such a weakness beside a provable one", "SINK", ["CWE-89", "CWE-862"], "unknown-weakness"],
    ["a second weakness that has no sink there", "SINK", ["CWE-89", "CWE-79"], "no-sink"],
    ["lines without a sink", "ELSEWHERE", ["CWE-89"], "no-sink"],
    ["another language", "GOLANG", ["CWE-89"], "unsupported-language"],
  ])("is refused for %s", async (_, word, cwes, code) => {
    const { analysis, find } = await analyse(CLEANED);
    expect(analysis.prove({ location: find(word), cwes }).obstacle.code).toBe(code);
  });
});

const LAYERED = {
  "routes.js": `const store = require("./store");
app.get("/users", (req, res) => {
  const name = req.query.name;
  store.find(name);
});`,
  "store.js": `exports.find = function find(name) {
  const sql = "SELECT * FROM u WHERE name = '" + name + "'";
  pool.connect((error, client) => client.query(sql));
};`,
  "broken.py": "def (:",
};

test("a chain lists its hops across files and callbacks", async () => {
  const { analysis } = await analyse(LAYERED);
  const [chain, ...others] = analysis.trace();
  expect(others).toEqual([]);
  expect(chain.hops.map(({ path, start_line }) => `${path}:${start_line}`)).toEqual([
    "routes.js:3",
    "routes.js:4",
    "store.js:1",
    "store.js:2",
    "store.js:3",
  ]);
  expect([chain.source, chain.sink]).toEqual([chain.hops[0], chain.hops.at(-1)]);
});

test("a sink outside the scope is not traced", async () => {
  const { analysis } = await analyse(LAYERED, { scope: { include: ["**"], exclude: ["store.js"] } });
  expect(analysis.trace()).toEqual([]);
});

test("the map lists routes and the files that were not understood", async () => {
  const map = (await analyse(LAYERED)).analysis.map();
  expect(map.routes).toEqual([{ path: "routes.js", start_line: 2, method: "GET", pattern: "/users" }]);
  expect(map.unparsed).toEqual([{ path: "broken.py", reason: "it has a syntax error at line 1" }]);
  expect(map.languages[0]).toEqual({ language: "javascript", files: 2, lines: 9, functions: 3 });
});

describe("a threat model", () => {
  const FILES = {
    "worker.js": `const queue = require("acme-queue"), acme = require("@acme/db");
const { tidy } = require("./tidy");
function onMessage(message) {
  acme.send("log", "SELECT " + message); // PARAMETER
  acme.send("log", "SELECT " + queue.receive()); // RESULT
  acme.send("log", "SELECT " + process.argv[2]); // PROPERTY
  acme.send(queue.receive(), "SELECT '" + tidy(queue.receive()) + "'"); // QUOTED
  acme.send("log", "SELECT " + tidy(queue.receive())); // BARE
}`,
    "tidy.js": 'exports.tidy = (text) => require("native").tidy(text);',
  };
  const MODEL = {
    sources: [
      { function: "acme-queue.receive" },
      { function: "process.argv" },
      { function: "onMessage", file: "worker.js", parameters: [0] },
    ],
    sinks: [{ function: "@acme/db.send", weakness: "sql", arguments: [1] }],
    sanitizers: [{ function: "tidy", file: "tidy.js", weakness: "sql", only_in_quotes: true }],
  };

  test("adds sources and sinks", async () => {
    expect((await analyse(FILES)).analysis.trace()).toEqual([]);
    const { analysis, find } = await analyse(FILES, MODEL);
    const lines = ["PARAMETER", "RESULT", "PROPERTY", "BARE"].map((word) => find(word).start_line);
    expect(analysis.trace().map(({ sink }) => sink.start_line)).toEqual(lines);
  });

  test("adds a sanitizer, which holds only where it says", async () => {
    const { analysis, find } = await analyse(FILES, MODEL);
    expect(analysis.prove({ location: find("QUOTED"), cwes: ["CWE-89"] }).proof.witnesses[0].type).toBe("sanitizer");
    expect(analysis.prove({ location: find("BARE"), cwes: ["CWE-89"] }).obstacle.code).toBe("tainted");
  });
});

test.each([
  ["Bandit", "B608", ["CWE-89"]],
  ["ruff", "S602", ["CWE-78"]],
  ["ESLint", "security/detect-non-literal-fs-filename", ["CWE-22"]],
  ["SpotBugs", "XSS_SERVLET", ["CWE-79"]],
  ["CodeQL", "py/path-injection", ["CWE-22"]],
  ["Bandit", "B324", []],
  ["another tool", "B608", []],
])("%s's rule %s means %j", (tool, rule, cwes) => {
  expect(cwesOfRule(tool, rule)).toEqual(cwes);
});
