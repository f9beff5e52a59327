// Exploitable code that looks harmless to an analysis that takes one short cut.
import { javascript } from "../languages.js";

const { doubts } = javascript;
const bare = (value) => `\ndb.query("SELECT * FROM t WHERE id = " + ${value}); // SINK`;
const elsewhere = (code) => `app.post("/b", (req, res) => { ${code} });\n---`;
const CONFIG = 'const config = require("./config");';

doubts("sql", {
  "a method named like a reader that writes": `class Q { where = "1"; filter(v) { this.where = v; } } const q = new Q();
    ${elsewhere("q.filter(req.query.v);")}${bare("q.where")}`,
  "the same in an object literal": `const q = { where: "1", get(v) { this.where = v; } };
    ${elsewhere("q.get(req.query.v);")}${bare("q.where")}`,
  "the same one step inside": `const o = { q: { where: "1", has(v) { this.where = v; } } };
    ${elsewhere("o.q.has(req.query.v);")}${bare("o.q.where")}`,
  "an export that a method sets through this": [
    `${CONFIG} ${elsewhere("config.choose(req.query.v);")}${bare("config.id")}`,
    { "config.js": 'module.exports = { id: "1", choose(v) { this.id = v; } };' },
  ],
  "an export that a method sets under a computed key": [
    `${CONFIG} ${elsewhere("config.choose('id', req.query.v);")}${bare("config.id")}`,
    { "config.js": 'module.exports = { id: "1", choose(k, v) { this[k] = v; } };' },
  ],
  "a module that is also loaded by a computed path": [
    `${CONFIG} ${elsewhere('require(__dirname + "/config").push(req.query.v);')}${bare("config.join()")}`,
    { "config.js": 'module.exports = ["1"];' },
  ],
  "a static field that is assigned in bulk": `class C { static id = "1"; } ${elsewhere("Object.assign(C, req.body);")}${bare("C.id")}`,
  "a static field under a computed key": `class C { static id = "1"; } ${elsewhere("C[req.query.k] = req.query.v;")}${bare("C.id")}`,
  "a field that is assigned in bulk": `class C { constructor(o) { this.id = "1"; Object.assign(this, o); } run() {${bare("this.id")}\n} }\n---new C(req.body).run();`,
  "a field that is assigned from outside": `class C { id = "1"; run() {${bare("this.id")}\n} }\n---const c = new C(); c.id = x; c.run();`,
  "a field under a computed key": `class C { id = "1"; run() {${bare("this.id")}\n} }\n---const c = new C(); c[req.query.k] = x; c.run();`,
  "a field that a library fills": `class C { id = "1"; load(o) { require("fill")(this, o); } run() {${bare("this.id")}\n} }\n---`,
  "a field that a library merges into": `class C { id = "1"; run() {${bare("this.id")}\n} }\n---require("lodash").merge(new C(), req.body).run();`,
  "a field of a subclass": `class C { id = "1"; run() {${bare("this.id")}\n} } class D extends C { constructor(v) { super(); this.id = v; } }\n---`,
  "a method that is called on another object": `class C { id = "1"; run() {${bare("this.id")}\n} }\n---C.prototype.run.call(req.query);`,
  "a write to a frozen object": `const o = Object.freeze({ id: x }); o.id = "1";${bare("o.id")}`,
  "a member that is read again after a method ran": `const row = require("rows").open(); if (!/^\\d+$/.test(row.id)) return; row.next();${bare("row.id")}`,
  "a shared member that is read again after waiting": `const state = {}; ${elsewhere("state.v = req.query;")}
    const s = state.v; if (!/^\\d+$/.test(s.id)) return; change(s);${bare("s.id")}`,
  "a private method that a subclass seems to override": `class A { #c(v) { return v; } go(v) { return this.#c(v); } } class B extends A { #c(v) { return "1"; } }\n---${bare("new B().go(x)")}`,
  "a private field that a subclass seems to set": `class A { #v; set(v) { this.#v = v; } get() { return this.#v; } } class B extends A { #v; reset() { this.#v = "1"; } }\n---const b = new B(); b.set(x); b.reset();${bare("b.get()")}`,
  "a query that is built beside a harmless one": `function table() { db.query("SELECT 1"); return "t"; }\n---
    const sql = "SELECT * FROM " + table() + " WHERE id = " + x; // SINK
    db.query(sql);`,
  "a query that a helper builds beside a harmless one": `function build(v) { db.query("SELECT 1"); return "SELECT " + v; }\n---
    const sql = build(x); // SINK
    db.query(sql);`,
  "a query that is logged safely and run later": `let pending; function later(q) { pending = q; } setInterval(() => db.query(pending));\n---
    const sql = "SELECT " + x; // SINK
    db.query("INSERT INTO log VALUES (?)", [sql]);
    later(sql);`,
  "a query that is logged safely and kept in a map": `const m = new Map();
    const sql = "SELECT " + x; // SINK
    db.query("INSERT INTO log VALUES (?)", [sql]);
    m.set("q", sql);
    db.query(m.get("q"));`,
  "a query that is logged safely and added through an alias": `const all = [], same = all;
    const sql = "SELECT " + x; // SINK
    db.query("INSERT INTO log VALUES (?)", [sql]);
    same.push(sql);
    db.query(all[0]);`,
  "a value that finally restores": `let v = "1"; try { v = parseInt(x); } finally { v = x; }${bare("v")}`,
  "a labelled break past the guard": `out: { if (req.query.a) break out; if (!/^\\d+$/.test(x)) return; }${bare("x")}`,
  "a value from the turn before": `let a = "1", b = "1", c = "1"; for (let i = 0; i < 5; i++) { c = b; b = a; a = x; }${bare("c")}`,
  "a getter": `const o = { get id() { return x; } };${bare("o.id")}`,
  "a toString": `const o = { toString: () => x };${bare("o")}`,
  "a toString in a list": `${bare("[{ toString: () => x }].join()")}`,
  "a valueOf": `const o = { valueOf: () => x };${bare("(o + 1)")}`,
  "a proxy": `const o = new Proxy({ id: "1" }, { get: () => x });${bare("o.id")}`,
  "a thenable": `const v = await { then(go) { go(x); } };\ndb.query(v); // SINK`,
  "a toJSON": `${bare("JSON.stringify({ toJSON: () => x })")}`,
  "a list of lists with a toString": `${bare("JSON.stringify([[{ toJSON() { return x; } }]])")}`,
  "a replacer": `${bare("JSON.stringify(1, () => x)")}`,
  "a patched global": `globalThis.parseInt = (v) => v;\n---${bare("parseInt(x)")}`,
  "a patched method of strings": `String.prototype.replace = function () { return this; };\n---${bare('x.replace(/\\D/g, "")')}`,
  "a patched method of a pattern": `const r = /^\\d+$/; r.test = () => true; if (!r.test(x)) return;${bare("x")}`,
  "a pattern that is compiled again": `const r = /^\\d+$/; r.compile(".*"); if (!r.test(x)) return;${bare("x")}`,
  "a range from A to z": `if (!/^[A-z]+$/.test(x)) return;\ndb.query("SELECT '" + x + "', '" + x + "'"); // SINK`,
  "a lookahead that captures": `const m = /^(?=(.*))\\d/.exec(x); if (!m) return;${bare("m[1]")}`,
  "the input of a match": `const m = /\\d/.exec(x); if (!m) return;${bare("m.input")}`,
  "the input of a match under a computed key": `const m = /\\d/.exec(x); if (!m) return;${bare("m[req.query.k]")}`,
  "a group that a callback gives back": `${bare("x.replace(/\\D/g, (c) => c)")}`,
  "a replacement of the text before": `${bare('x.replace(/\\D/g, "$`")')}`,
  "a padding": `${bare("String(parseInt(x)).padEnd(99, x)")}`,
  "a separator": `${bare("[1, 2].join(x)")}`,
  "a separator of a split that is kept": `${bare('"1".split(",").concat(x).join("")')}`,
  "a number as a character": `${bare("String.fromCharCode(...req.query.c.map(Number))")}`,
  "a number in base 36": `${bare("(parseInt(x).toString(36) + ' ' + Number(req.query.y).toString(36))")}`,
  "a default that depends on the request": `const { id = x } = {};${bare("id")}`,
  "an array that is spread over a literal": `const o = { id: "1", ...req.query };${bare("o.id")}`,
  "an inherited member": `const o = Object.create(req.query);${bare("o.id")}`,
  "a list that a callback fills by its third parameter": `const l = ["1"]; l.map((...a) => { a[2][0] = x; });${bare("l[0]")}`,
  "a shared list that a callback fills by its third parameter": `const l = ["1"]; function fill(v, i, all) { all[0] = global.x; } ${elsewhere("l.forEach(fill);")}${bare("l[0]")}`,
  "a list that a callback fills through arguments": `const l = ["1"]; l.map(function () { arguments[2][0] = x; });${bare("l[0]")}`,
  "a parameter that arguments changes": `function f(a, b) { arguments[0] = b; return a; }\n---${bare('f("1", x)')}`,
  "a sort that is given a comparator": `const l = ["1", x]; l.sort(() => -1);${bare("l[0]")}`,
  "a hole that a copy fills": `const l = ["1", x]; l.copyWithin(0, 1);${bare("l[0]")}`,
  "a key of a map": `const m = new Map(); m.set(x, 1);${bare("[...m.keys()].join()")}`,
  "a key of an object": `const o = {}; o[x] = 1; for (const k in o)${bare("k")}`,
  "a list that is allowed to grow": `const OK = ["1"]; ${elsewhere("OK.push(req.query.v);")} if (!OK.includes(x)) return;${bare("x")}`,
  "a view that is taken before a change": `const m = new Map(); const o = { v: m.values() }; m.set("a", x);${bare("[...o.v].join()")}`,
  "a list that grows while it is walked": `const l = ["1"]; for (const v of l) {${bare("v")}\nif (l.length < 2) l.push(x); }`,
  "a function that keeps a property": `function f() { return f.v; } f.v = x;${bare("f()")}`,
  "a class whose prototype is changed": `class A { id() { return "1"; } } Object.assign(A.prototype, { id: () => global.x });\n---${bare("new A().id()")}`,
  "a constructor that returns its argument": `class A { constructor(o) { this.id = "1"; return o; } }\n---${bare("new A(req.query).id")}`,
  "a guard on a value that a closure changes": `const set = () => { x = req.query.y; }; if (!/^\\d+$/.test(x)) return; set();${bare("x")}`,
  "a guard in a promise that nobody awaits": `async function check(v) { if (!/^\\d+$/.test(v)) throw new Error(); }\n---check(x);${bare("x")}`,
  "a test that gives a promise": `async function ok(v) { return /^\\d+$/.test(v); }\n---if (!ok(x)) return;${bare("x")}`,
  "a list that forEach shifts along": `const l = ["1", "1", "1"];\n[1, 2, 3].forEach(() => { l[0] = l[1]; l[1] = l[2]; l[2] = x; });${bare("l[0]")}`,
  "a list that another forEach fills later": `const l = [];\nrequire("rows").open().forEach(() => l.push(x));\nawait 0;${bare("l.join()")}`,
  "a list that forEach fills and reads": `const l = ["1"];\n[1, 2].forEach(() => {${bare("l.join()")}\nl.push(x); });`,
  "a set whose second argument is the item": `const l = [];\nnew Set([x]).forEach((a, b) => l.push(b));${bare("l.join()")}`,
  "a closure from an earlier turn": `const all = []; for (const v of [x, "1"]) all.push(() => v);${bare("all[0]()")}`,
  "one pair taken for all": `const e = Object.entries({ a: "1", b: x }); e[0][1] = "1";${bare("e[1][1]")}`,
  "a check of every item of an empty copy": `const a = x.split(","), b = req.query.c ? a.slice() : []; if (!b.every((v) => /^\\d+$/.test(v))) return;${bare("a.join()")}`,
  "a loop over characters that is left early": `for (const c of x) { if (c === " ") break; if (!/\\d/.test(c)) return; }${bare("x")}`,
  "a loop over characters that skips some": `for (const c of x) { if (c === " ") continue; if (!/\\d/.test(c)) return; }${bare("x")}`,
  "a text that is only not one character": `if (x === "'" || x === "\\\\") return;\ndb.query("SELECT '" + x + "'"); // SINK`,
  "a guard in a callback": `[x].forEach((v) => { if (!/^\\d+$/.test(v)) return; });${bare("x")}`,
  "a check of some items": `const l = x.split(","); if (!l.some((v) => /^\\d+$/.test(v))) return;${bare("l.join()")}`,
  "a check of every item before another is added": `const l = x.split(","); if (!l.every((v) => /^\\d+$/.test(v))) return; l.push(x);${bare("l.join()")}`,
  "a list from the request that is changed after its test": `const l = req.query.l; if (!/^\\d+$/.test(l)) return; l.splice(0, 1, x);${bare("l")}`,
  "a promise that recovers with the input": `const v = await Promise.reject().then(() => 1).catch(() => x);${bare("v")}`,
  "a promise whose callback sees a later value": `let v = "1"; const p = Promise.resolve().then(() => v); v = x;${bare("await p")}`,
  "a variable that another route assigns": `let id = "1"; ${elsewhere("id = req.query.v;")}${bare("id")}`,
  "a variable that a setter assigns": `let id = "1"; function set(v) { id = v; }\n---set("2"); set(x);${bare("id")}`,
  "a variable that is copied from another": `let a = "1", b = "1"; function f() { b = a; } function g() { a = b; } ${elsewhere("a = req.query.v;")}${bare("b")}`,
});

const SCRIPT = 'function show(text) {\ndocument.body.innerHTML = text; // SINK\n}\nshow("hello");';
doubts("xss", {
  "a global function that another script calls": ["", { "a.js": SCRIPT, "b.js": "show(location.hash);" }],
  "a global function that a page calls": ["", { "a.js": SCRIPT, "a.html": "<body onload='show(location.hash)'>" }],
  "a global variable that another script sets": [
    "",
    {
      "a.js": 'var text = "a"; function show() {\ndocument.write(text); // SINK\n}',
      "b.js": "window.text = location.hash;",
    },
  ],
  "escaping that is decoded": "res.send(decodeURIComponent(escapeHtml(x))); // SINK",
  "escaping in a handler": "res.send(`<a onclick=\"go('${escapeHtml(x)}')\">`); // SINK",
  "escaping in a link": 'res.send(`<a href="${escapeHtml(x)}">`); // SINK',
  "escaping in a link that starts with a script's scheme":
    'res.send(`<a href="javascript:/**/${encodeURIComponent(x)}">`); // SINK',
  "a script's scheme with slashes": 'res.send(`<a href="javascript://${encodeURIComponent(x)}">`); // SINK',
  "a comment that ends at once": "res.send(`<!--><a href=${escapeHtml(x)}>-->`); // SINK",
});

doubts("ssrf", {
  "a URL whose host is assigned": 'const u = new URL("https://a.example/"); u.hostname = x;\nfetch(u); // SINK',
  "a URL that another route changes": `const u = new URL("https://a.example/"); ${elsewhere("u.host = req.query.v;")}\nfetch(u); // SINK`,
  "a URL that is assigned in bulk":
    'const u = new URL("https://a.example/"); Object.assign(u, req.query);\nfetch(u); // SINK',
  "a host that goes on": 'if (!x.startsWith("https://a.example")) return;\nfetch(x); // SINK',
});

doubts("redirect", {
  "a slash after an empty value": 'res.redirect("/" + x.replace(/\\W/g, "") + "/" + req.query.y); // SINK',
  "a tab between slashes": 'if (!x.startsWith("/") || x.startsWith("//")) return;\nres.redirect(x); // SINK',
  "a scheme without slashes": 'res.redirect("https:" + encodeURIComponent(x)); // SINK',
});

doubts("command", {
  "a program that find runs": 'if (!/^\\w+$/.test(x)) return;\ncp.exec("find . -exec " + x + " +"); // SINK',
  "a program that a wrapper runs": 'if (!/^\\w+$/.test(x)) return;\ncp.execFile("setsid", [x]); // SINK',
  "a pipe that a loop adds":
    'let c = "echo " + require("shell-quote").quote([x]); for (const i of req.query.l) c += " | sh";\ncp.exec(c); // SINK',
});

doubts("path", {
  "a prefix without a separator":
    'const p = path.resolve("/srv/a", x); if (!p.startsWith("/srv/a")) return;\nfs.readFileSync(p); // SINK',
  "a path that is decoded after its check":
    'const p = path.resolve("/srv/a", x); if (!p.startsWith("/srv/a/")) return;\nfs.readFileSync(decodeURIComponent(p)); // SINK',
  "a path that goes on after its check":
    'const p = path.resolve("/srv/a", x); if (!p.startsWith("/srv/a/")) return;\nfs.readFileSync(p + req.query.y); // SINK',
  "a normalised path that is appended to":
    'const p = x + path.normalize("/a"); if (!p.startsWith("/srv/a/")) return;\nfs.readFileSync(p); // SINK',
  "a folder that is the root":
    'const p = path.resolve(x); if (!p.startsWith(path.resolve("/srv/..") + "/")) return;\nfs.readFileSync(p); // SINK',
});
