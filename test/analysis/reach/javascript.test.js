// The ways in which ordinary code hands a value on. Each must be followed, whether the value is harmless or not.
import { javascript } from "../languages.js";

const { proves, finds, carries } = javascript;
const bare = (value) => `\ndb.query("SELECT * FROM t WHERE id = " + ${value}); // SINK`;
const when = (test) => `let v = x; if (${test}) v = "1";${bare("v")}`;

carries(
  "sql",
  { harmless: '"1"', hostile: "req.query.v" },
  {
    "a field of an instance": `class A { constructor(v) { this.v = v; } get() { return this.v; } }\n---${bare("new A(VALUE).get()")}`,
    "a field that the sink's method reads": `class A { constructor(req) { this.v = VALUE; } run() {${bare("this.v")}\n} }\n---new A(req).run();`,
    "a field of a shared instance": `class A { load(req) { this.v = VALUE; } } const a = new A();\n---a.load(req);${bare("a.v")}`,
    "a static field": `class A { static v = "2"; }\n---A.v = VALUE;${bare("A.v")}`,
    "a static method": `class A { static same(v) { return v; } }\n---${bare("A.same(VALUE)")}`,
    "a variable of the module": `let v; function run() {${bare("v")}\n}\n---v = VALUE; run();`,
    "a variable that a closure assigns": `let v = "2"; const set = () => { v = VALUE; }; set();${bare("v")}`,
    "a helper in another file": [
      `const h = require("./h");\n---${bare("h.same(VALUE)")}`,
      { "h.js": "module.exports = { same(v) { return v; } };" },
    ],
    "a class in another file": [
      `const H = require("./h");\n---${bare("new H().same(VALUE)")}`,
      { "h.js": "module.exports = class { same(v) { return v; } };" },
    ],
    "an instance in another file": [
      `const h = require("./h");\n---${bare("h.same(VALUE)")}`,
      { "h.js": "class H { same(v) { return v; } } module.exports = new H();" },
    ],
    "a factory": `const make = (v) => ({ get: () => v });\n---${bare("make(VALUE).get()")}`,
    "a function that is called at once": `((v) => {${bare("v")}\n})(VALUE);`,
    "call and apply": `function same(v) { return v; }\n---${bare("same.call(null, same.apply(null, [VALUE]))")}`,
    "a helper with the sink": `function run(v) {${bare("v")}\n}\n---run(VALUE);`,
    "a helper that takes options": `function run({ id = "2" }) {${bare("id")}\n}\n---run({ id: VALUE, other: x });`,
    "an async helper with the sink": `async function run(v) {${bare("v")}\n}\n---await run(VALUE);`,
    "an async function": `async function same(v) { return v; }\n---${bare("await same(VALUE)")}`,
    "a promise that is awaited later": `async function same(v) { return v; }\n---const p = same(VALUE);${bare("await p")}`,
    "a resolved promise": bare("await Promise.resolve(VALUE)"),
    "a chain of promises": `Promise.resolve(VALUE).then((v) => v).then((v) => {${bare("v")}\n});`,
    "several promises": `const [v] = await Promise.all([VALUE, x]);${bare("v")}`,
    "a timer": `const v = VALUE; setTimeout(() => {${bare("v")}\n}, 0);`,
    "nested destructuring": `const { a: [, v] } = { a: [x, VALUE] };${bare("v")}`,
    "a rest of arguments": `function last(...all) { return all[1]; }\n---${bare("last(x, VALUE)")}`,
    "a spread object": `const o = { ...{ a: x, b: VALUE }, c: x };${bare("o.b")}`,
    "Object.assign": `const o = Object.assign({}, { a: x }, { b: VALUE });${bare("o.b")}`,
    "Object.entries": `for (const [k, v] of Object.entries({ a: VALUE }))${bare("v")}`,
    "the entries of a map": `for (const [k, v] of new Map([["a", VALUE]]))${bare("v")}`,
    forEach: `[VALUE, "2"].forEach((v) => {${bare("v")}\n});`,
    "forEach that fills a list": `const l = [];\n[VALUE].forEach((v) => l.push(v));${bare('l.join(",")')}`,
    find: bare('[VALUE, "2"].find((v) => v === x)'),
    at: bare("[x, VALUE].at(-1)"),
    splice: `const l = [x, VALUE]; l.splice(0, 1);${bare("l[0]")}`,
    concat: bare('[].concat(VALUE).join(",")'),
    "a set": bare('[...new Set([VALUE])].join(",")'),
    "a list in a map": `const m = new Map(); m.set("a", [VALUE]); m.set("b", [x]);${bare('m.get("a")[0]')}`,
    "a loop that runs once": `let v = x; for (let i = 0; i < 1; i++) v = VALUE;${bare("v")}`,
    "a loop that is left at once": `let v = x; while (true) { v = VALUE; break; }${bare("v")}`,
    "a loop over a list": `let v = x; for (const each of [VALUE]) v = each;${bare("v")}`,
    finally: `let v = x; try { v.trim(); } finally { v = VALUE; }${bare("v")}`,
  },
);

proves("sql", "closed_set", {
  "a flag that is never changed": `let debug = false;\n---${when("!debug")}`,
  "a flag in a frozen object": `const F = Object.freeze({ on: true });\n---${when("F.on")}`,
  "a function that always says yes": `function yes() { return true; }\n---${when("yes()")}`,
  arithmetic: when("(7 * 42) - 86 > 200 && 2 ** 3 === 8 && (6 & 3) === 2"),
  "a table with a default": `const T = { a: "1" };\n---${bare('(Object.hasOwn(T, x) ? T[x] : "2")')}`,
  "conditions that a forEach collects": `const w = [];\nObject.keys(req.query).forEach((k) => { if (k === "a") w.push("a = ?"); else w.push("b = ?"); });${bare('w.join(" AND ")')}`,
  "a list of placeholders": `db.query("SELECT * FROM t WHERE id IN (" + req.body.ids.map(() => "?").join(",") + ")", req.body.ids); // SINK`,
  "placeholders from an array of a length": `db.query("SELECT * FROM t WHERE id IN (" + new Array(req.body.ids.length).fill("?").join(",") + ")"); // SINK`,
});

proves("sql", "envelope", {
  "every item": `const l = x.split(","); if (!l.every((v) => /^\\d+$/.test(v))) return;${bare('l.join(",")')}`,
  "a helper that throws": `function check(v) { if (!/^\\d+$/.test(v)) throw new Error(); }\n---check(x);${bare("x")}`,
  "a switch": `switch (x) { case "1": case "2": break; default: return; }${bare("x")}`,
  "a guard around a callback": `if (!/^\\d+$/.test(x)) return; db.getConnection((e, c) => {${bare("x")}\n});`,
});

finds("sql", {
  "a field of a base class": `class A { constructor(v) { this.v = v; } } class B extends A { n = 1; get() { return this.v; } }\n---${bare("new B(x).get()")}`,
  "a getter": `class A { constructor(v) { this.w = v; } get v() { return this.w; } }\n---${bare("new A(x).v")}`,
  "a constructor function": `function A(v) { this.v = v; }\n---${bare("new A(x).v")}`,
  "a callback": `function give(v, then) { then(v); }\n---give(x, (v) => {${bare("v")}\n});`,
  "a new promise": `const v = await new Promise((resolve) => resolve(x));${bare("v")}`,
  "forEach that builds a text": `let s = ""; [x].forEach((v) => { s = v; });${bare("s")}`,
  reduce: bare('[x].reduce((all, v) => all + "," + v, "0")'),
  JSON: bare("JSON.parse(JSON.stringify({ v: x })).v"),
  "a buffer": bare('Buffer.from(Buffer.from(x).toString("base64"), "base64").toString()'),
  "a generator": `function* all(v) { yield v; }\n---for (const v of all(x))${bare("v")}`,
  "a request that is kept in a field": `class A { constructor(req) { this.req = req; } run() {${bare("this.req.query.v")}\n} }\n---new A(req).run();`,
  "a member that middleware sets": `app.use((req, res, next) => { req.wanted = req.query.v; next(); });\n---${bare("req.wanted")}`,
});
