// Code that would take forever to follow ends in an answer, and never in a proof.
import { expect, test } from "vitest";
import { World } from "../../src/analysis/interpreter/world.js";
import { Catalog } from "../../src/analysis/library/catalog.js";
import { loadProgram } from "../../src/analysis/program/load.js";
import { analyse } from "./cases.js";

const times = (count, make, separator = "\n") =>
  Array.from({ length: count }, (_, index) => make(index)).join(separator);
const route = (body, top = "") => ({
  "app.js": `${top}\napp.get("/", (req, res) => {\nlet v = req.query.v;\n${body}\ndb.query("SELECT " + v); // SINK\n});`,
});

const HOSTILE = {
  "deep blocks": route(`${"if (req.a) {".repeat(3000)}${"}".repeat(3000)}`),
  "deep brackets": route(`v = ${"(".repeat(5000)}v${")".repeat(5000)};`),
  "a long sum": route(`v = v${" + v".repeat(5000)};`),
  "a long chain of calls": route(`v = v${".trim()".repeat(5000)};`),
  "a long chain of else": route(times(3000, (n) => `if (req.a === ${n}) v += "${n}";`, " else ")),
  "a huge function": route(times(8000, (n) => `const a${n} = req.a ? v : "${n}";`)),
  "a text that doubles": route(times(200, () => "v = req.a ? v + v : v + 'a';")),
  "a list that doubles": route(`let l = [v];\n${times(200, () => "l = [...l, ...l];")}\nv = l.join();`),
  "a list that is joined to itself": route(`let l = [v];\n${times(200, () => "l = l.concat(l);")}\nv = l.join();`),
  "objects that share their members": route(
    `let o = [v];\n${times(200, () => "o = [o, o, o, o, o, o, o, o, o, o, o, o];")}\nv = JSON.stringify(o);`,
  ),
  "branches that multiply": route(times(300, (n) => `if (req.a${n}) v += "${n}";`)),
  "loops in loops": route(`${times(30, (n) => `for (const a${n} of [1, 2, 3]) { v += a${n};`)}${"}".repeat(30)}`),
  "finalizers in finalizers": route(`${"try { if (req.a) return; } finally {".repeat(60)}${"}".repeat(60)}`),
  "calls that multiply": route(
    "v = f0(v);",
    `${times(60, (n) => `function f${n}(v) { return f${n + 1}(v) + f${n + 1}(v) + f${n + 1}(v); }`)}\nfunction f60(v) { return v; }`,
  ),
  "mutual recursion": route("v = a(v);", "function a(v) { return b(v + 1); } function b(v) { return v.x ? a(v) : v; }"),
  "variables that feed each other": route(
    "a0 = v; v = a1;",
    times(200, (n) => `let a${n} = ""; function f${n}() { a${n} = a${(n + 1) % 200} + a${(n + 7) % 200}; }`),
  ),
  "a pattern of many choices": route(`if (!/${"(a|b|')".repeat(90)}/.test(v)) return;`),
  "callers that multiply": {
    "app.js": `require("a");\nfunction f0(v) {\ndb.query("SELECT " + v); // SINK\n}\n${times(40, (n) => `function f${n + 1}(v) { f${n}(1); f${n}(2); f${n}(3); f${n}(v); }`)}`,
  },
  "deep blocks in Python": {
    "a.py": `def f(v):\n${times(400, (n) => `${" ".repeat(n + 1)}if v:`)}\n${" ".repeat(401)}db.execute("SELECT " + v)  # SINK`,
  },
  "a long sum in Java": {
    "A.java": `class A { public void f(java.sql.Statement db, String v) {\ndb.executeQuery(v${" + v".repeat(5000)}); // SINK\n} }`,
  },
  "classes that extend each other": {
    "A.java":
      "class A extends B { public void f(java.sql.Statement db) {\ndb.executeQuery(g()); // SINK\n} } class B extends A {}",
  },
};

test.each(Object.entries(HOSTILE))("%s ends with a reason", async (_, files) => {
  const { analysis, location } = await analyse(files);
  const { obstacle } = analysis.prove({ location, cwes: ["CWE-89"] });
  expect(obstacle.code).toMatch(
    /^(budget|parse-error|tainted|unknown-value|unknown-call|escaping-function|exported-function)$/,
  );
  const { unparsed, exhausted } = analysis.map();
  // Whatever hid the flow from the tracer is named.
  if (obstacle.code === "budget" && files["app.js"]?.includes("req.query"))
    expect([...analysis.trace(), ...unparsed, ...exhausted]).not.toEqual([]);
});

test("the steps of the interpreter grow in line with the tree", async () => {
  const stepsFor = async (count) => {
    const file = (n) => `const next = require("./m${(n + 1) % count}"); let seen = "";
      exports.f = (v) => { seen = v; for (const c of v) v = next.f(v + c) + next.f(seen); return v; };
      app.get("/${n}", (req) => db.query(exports.f(req.query.v)));`;
    const { tree } = await analyse(Object.fromEntries(Array.from({ length: count }, (_, n) => [`m${n}.js`, file(n)])));
    const world = new World(await loadProgram(tree, new Catalog({ sources: [], sinks: [], sanitizers: [] })));
    const runs = world.program.modules.flatMap(({ functions }) =>
      functions.map((fn) => world.run(fn, { allowance: 1200 })),
    );
    return runs.reduce((sum, { run }) => sum + run.steps, 0);
  };
  expect(await stepsFor(80)).toBeLessThan(4.4 * (await stepsFor(20)));
});
