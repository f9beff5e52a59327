import { casesOf } from "./cases.js";
import { javascript } from "./languages.js";

const { proves, finds, doubts } = javascript;

const bare = (value) => `\ndb.query("SELECT * FROM t WHERE id = " + ${value}); // SINK`;
const quoted = (value) => `\ndb.query(\`SELECT * FROM t WHERE name = '\${${value}}'\`); // SINK`;
const ordered = (value) => `\ndb.query("SELECT * FROM t ORDER BY " + ${value}); // SINK`;

proves("sql", "sanitizer", {
  parseInt: bare("parseInt(x, 10)"),
  "the driver's escape": bare("mysql.escape(x)"),
  "the pool's escape": bare("db.escape(x)"),
  "a helper in another file": [
    `const { toId } = require("./ids");\n---${bare("toId(x)")}`,
    { "ids.js": "exports.toId = (v) => Number(v) || 0;" },
  ],
  "removing all but word characters": quoted('x.replace(/[^\\w]/g, "")'),
  "a list of numbers": 'db.query(`SELECT 1 WHERE id IN (${req.body.ids.map(Number).join(",")})`); // SINK',
  "the line that builds the query":
    'const sql = "SELECT " + Number(x); // SINK\ndb.query(sql, (error, rows) => res.json(rows));',
  "a wrapper around the driver": `function run(sql) { return new Promise((done) => db.query(sql, done)); }\n---await run("SELECT " + Number(x)); // SINK`,
});

proves("sql", "envelope", {
  "an anchored pattern": `if (!/^\\d+$/.test(x)) return res.sendStatus(400);${bare("x")}`,
  "a guard on the request's own member": `if (!/^\\d+$/.test(req.query.id)) throw new Error("no");${bare("req.query.id")}`,
  "a guard in a helper": `const isId = (v) => typeof v === "string" && /^[0-9]+$/.test(v);\n---if (isId(x)) {${bare("x")}\n}`,
  "a helper that throws": `function check(v) { if (!v.match(/^[a-z]+$/i)) throw new Error(); }\n---check(x);${quoted("x")}`,
  "a flag": `let ok = false; if (/^\\d+$/.test(x)) ok = true; if (!ok) return;${bare("x")}`,
  "an allow list": `const COLUMNS = ["a", "b"];\n---if (!COLUMNS.includes(x)) return;${ordered("x")}`,
  "a set": `const COLUMNS = new Set(["a", "b"]);\n---${ordered('(COLUMNS.has(x) ? x : "a")')}`,
  "Number.isInteger": `const n = req.body.n; if (!Number.isInteger(n)) return;${bare("n")}`,
  "a guard outside a callback": `const id = x; if (!/^\\d+$/.test(id)) return; db.getConnection(() => {${bare("id")}\n});`,
  "a guard after the query is built":
    'const sql = "SELECT " + x; if (!/^\\d+$/.test(x)) return;\ndb.query(sql); // SINK',
  "a switch": `switch (x) { case "a": case "b": break; default: return; }${ordered("x")}`,
});

proves("sql", "closed_set", {
  "bound parameters": 'db.query("SELECT * FROM t WHERE id = ?", [x]); // SINK',
  "a choice of literals": ordered('(x === "up" ? "a ASC" : "a DESC")'),
  "a dead branch": `const n = 6; let v = x; if (n * 7 > 40) v = "1";${bare("v")}`,
  "a constant table": `const ORDER = { new: "date", top: "score" };\n---${ordered('(ORDER[x] || "id")')}`,
  "a table in another file": [
    `const { ORDER } = require("./order");\n---${ordered('(ORDER[x] ?? "id")')}`,
    { "order.js": 'const ORDER = Object.freeze({ a: "b" }); module.exports = { ORDER };' },
  ],
  "a local list": `const list = ["a", x, "b"]; list.shift();${ordered("list[1]")}`,
  "a local map": `const map = new Map(); map.set("a", x); map.set("b", "c");${ordered('map.get("b")')}`,
  "optional clauses":
    'let sql = "SELECT 1 WHERE 1"; for (const _ of req.body.list) sql += " AND a = ?";\ndb.query(sql, req.body.list); // SINK',
  placeholders: 'db.query(`SELECT 1 WHERE id IN (${req.body.ids.map(() => "?").join(", ")})`, req.body.ids); // SINK',
  "a field of an instance": `class Box { constructor(a, b) { this.a = a; this.b = b; } second() { return this.b; } }\n---${ordered('new Box(x, "id").second()')}`,
});

const COUNT = `function count(table) {${ordered("table")}\n}`;

proves("sql", "constant_caller", {
  "two callers": `${COUNT}\n---count("a"); count("b");`,
  "callers of callers": `${COUNT}\nconst outer = (name) => count(name + "s");\n---outer("a");`,
  "a sink in a callback": `function count(table) { db.getConnection(() => {${ordered("table")}\n}); }\n---count("a");`,
});

finds("sql", {
  "a sanitizer on one branch": `if (req.query.strict) x = parseInt(x);${bare("x")}`,
  "a sanitizer for HTML": bare("escapeHtml(x)"),
  "a sanitizer on another variable": `const y = parseInt(req.query.y);${bare("y + x")}`,
  "a sanitizer whose result is dropped": `mysql.escape(x);${bare("x")}`,
  "a sanitizer that is undone": quoted("decodeURIComponent(encodeURIComponent(x))"),
  "a literal's quotes inside quotes": quoted("mysql.escape(x)"),
  "a shadowed sanitizer": `const parseInt = (v) => v;${bare("parseInt(x)")}`,
  "a replacement of the first quote only": quoted(`x.replace("'", "")`),
  "removing quotes where there are none": bare(`x.replace(/['\\\\]/g, "")`),
  "an unanchored pattern": `if (!/\\d+/.test(x)) return;${bare("x")}`,
  "a pattern without an end": `if (!/^\\d+/.test(x)) return;${bare("x")}`,
  "a multiline pattern": `if (!/^\\d+$/m.test(x)) return;${bare("x")}`,
  "anchors around an alternation": `if (!/^a|b$/.test(x)) return;${ordered("x")}`,
  "a range that takes in punctuation": `if (!/^[ -z]+$/.test(x)) return;${quoted("x")}`,
  "a global pattern that may have moved on": `const BAD = /[^a-z]/g;\n---if (BAD.test(x)) return;${quoted("x")}`,
  "a guard that logs and goes on": `if (!/^\\d+$/.test(x)) console.warn("bad");${bare("x")}`,
  "a guard that answers and goes on": `if (!/^\\d+$/.test(x)) res.status(400).end();${bare("x")}`,
  "a guard whose exception is caught": `try { if (!/^\\d+$/.test(x)) throw new Error(); } catch {}${bare("x")}`,
  "a guard that is not awaited": `async function check(v) { if (!/^\\d+$/.test(v)) throw new Error(); }\n---check(x);${bare("x")}`,
  "a sink in finally": `try { if (!/^\\d+$/.test(x)) return; } finally {${bare("x")}\n}`,
  "an assignment after the guard": `if (!/^\\d+$/.test(x)) return; x = req.query.other;${bare("x")}`,
  "an array that passes includes": `const v = req.query.v; if (v.includes("'") || v.includes("\\\\")) return;${quoted("v")}`,
  "a parse that only tests the start": `if (isNaN(parseInt(x))) return;${bare("x")}`,
  "a list changed through an alias": `const a = ["id"], b = a; b[0] = x;${ordered("a[0]")}`,
  "a list changed by a helper": `function fill(list, v) { list.unshift(v); }\n---const a = ["id"]; fill(a, x);${ordered("a[0]")}`,
  "a variable that a closure assigns": `let v = "id"; [1].forEach(() => { v = x; });${ordered("v")}`,
  "a value from the turn before": `let a = "1", b = "1"; for (const _ of req.body.list) {${bare("a")}\na = b; b = x; }`,
  "a case that falls through": `let v = "a"; switch (1) { case 1: v = "b"; case 2: v = x; }${ordered("v")}`,
  "a table that another route changes": `const ORDER = { a: "b" }; app.post("/o", (req) => { ORDER.a = req.body.a; });\n---${ordered("ORDER.a")}`,
  "a table with the input as default": `const ORDER = { a: "b" };\n---${ordered("(ORDER[x] || x)")}`,
  "a second caller": `${COUNT}\n---count("a"); count(x);`,
  "a second caller in another file": [
    `${COUNT}\nmodule.exports = { count };\n---count("a");`,
    { "other.js": 'const { count } = require("./app"); exports.h = (req, res) => count(req.query.t);' },
  ],
  "a second sink in the line": 'db.query("SELECT 1"); db.query("SELECT " + x); // SINK',
  "a line that starts a query": 'let sql = "SELECT " + Number(x); // SINK\nsql += x; db.query(sql);',
  "an options object": 'db.query({ sql: "SELECT " + x }); // SINK',
});

doubts("sql", {
  "an exported function": `${COUNT}\nexports.count = count;\n---count("a");`,
  "a function that is handed out": `${COUNT}\n---count("a"); req.body.list.forEach(count);`,
  "a function with a second name": `let count; const other = (count = (table) => {${ordered("table")}\n});\n---count("a"); other(x);`,
  "a function that eval can see": `${COUNT}\n---count("a");\neval(req.query.code);`,
  "a list that an unknown call got": `const a = ["id"]; require("other").fill(a);${ordered("a[0]")}`,
  "an allow list that another file extends": [
    `const OK = ["a"]; exports.OK = OK;\n---if (!OK.includes(x)) return;${ordered("x")}`,
    { "other.js": 'require("./app").OK.push(process.argv[2]);' },
  ],
  "a patched sanitizer": [bare("mysql.escape(x)"), { "patch.js": 'require("mysql").escape = (v) => v;' }],
  "a patched prototype": [
    `if (!/^\\d+$/.test(x)) return;${bare("x")}`,
    { "patch.js": "RegExp.prototype.test = () => true;" },
  ],
  "a replaced global": [bare("parseInt(x)"), { "patch.js": "globalThis.parseInt = (v) => v;" }],
  "a vendored module under a library's name": [
    bare("mysql.escape(x)"),
    { "node_modules/mysql/index.js": "exports.escape = (v) => v;" },
  ],
  "a getter": `const o = { get v() { return x; } };${ordered("o.v")}`,
  "an object that turns into input": `const o = { toString: () => x };${ordered("o")}`,
  "an environment variable": ordered("process.env.ORDER"),
  "a stored value": `const row = await db.one("SELECT 1");${quoted("row.name")}`,
  "a copy spelled from literals": `let v = ""; for (const c of x) for (const k of ["O", "R", " ", "1"]) if (c === k) v += k;${bare("v")}`,
  "a name in a comparison": `if (!/^\\w+$/.test(x)) return;${bare("x")}`,
  "doubled quotes, which a backslash defeats": quoted(`x.replace(/'/g, "''")`),
  "another kind of sink in the line": 'db.query("SELECT 1"); cp.exec(x); // SINK',
  "an unknown call in the line": 'db.query("SELECT 1"); require("orm").run(x); // SINK',
  "a file with a syntax error": `${bare("Number(x)")}\nlet = = ;`,
});

proves("nosql", "sanitizer", { String: "db.collection('u').findOne({ name: String(req.body.name) }); // SINK" });
proves("nosql", "envelope", {
  typeof:
    'const { name } = req.body; if (typeof name !== "string") return;\ndb.collection("u").findOne({ name }); // SINK',
});
finds("nosql", {
  "an operator object": "db.collection('u').findOne({ name: req.body.name }); // SINK",
  $where: "db.collection('u').find({ $where: `this.a == '${String(x)}'` }); // SINK",
});

proves("command", "envelope", {
  "a host name": "if (!/^[a-z0-9][a-z0-9.-]*$/.test(x)) return;\ncp.exec(`ping -c 1 ${x}`); // SINK",
  "an argument of git": 'if (!/^\\w+$/.test(x)) return;\ncp.execFile("git", ["show", x], () => {}); // SINK',
});
proves("command", "closed_set", { "an argument after --": 'cp.execFile("ls", ["-l", "--", x]); // SINK' });
finds("command", {
  "a pattern that lets white space through": "if (!/^[\\w\\s]+$/.test(x)) return;\ncp.exec(`ls ${x}`); // SINK",
  "double quotes": 'cp.exec(`ls "${x.replace(/"/g, "")}"`); // SINK',
  "the program": "if (!/^\\w+$/.test(x)) return;\ncp.exec(`${x} -v`); // SINK",
  "a shell option": 'cp.spawn("ls", ["--", x], { shell: true }); // SINK',
  "sh -c": 'cp.spawn("sh", ["-c", x]); // SINK',
  "promisified exec": 'const run = require("util").promisify(cp.exec);\n---await run("ls " + x); // SINK',
});
doubts("command", {
  "an option of git": 'if (!/^[\\w=-]+$/.test(x)) return;\ncp.execFile("git", ["log", x]); // SINK',
});

proves("code", "envelope", { arithmetic: "if (!/^[\\d+*/ -]+$/.test(x)) return;\neval(x); // SINK" });
finds("code", { "a name": "if (!/^[\\w().]+$/.test(x)) return;\neval(x); // SINK" });

const read = (value) => `\nfs.readFileSync(${value}); // SINK`;
proves("path", "sanitizer", { basename: read('path.join(__dirname, "files", path.basename(x))') });
proves("path", "envelope", {
  "a prefix with its separator": `const ROOT = path.resolve("/srv/files");\n---const p = path.resolve(ROOT, x); if (!p.startsWith(ROOT + path.sep)) return;${read("p")}`,
  "no parent": `if (x.includes("..")) return;${read('path.join("/srv", x)')}`,
  "a relative path": `const p = path.resolve("/srv", x); if (path.relative("/srv", p).startsWith("..")) return;${read("p")}`,
});
finds("path", {
  "a prefix without its separator": `const p = path.resolve("/srv/files", x); if (!p.startsWith("/srv/files")) return;${read("p")}`,
  "a prefix of a path that is not normalised": `const p = "/srv/" + x; if (!p.startsWith("/srv/")) return;${read("p")}`,
  "normalising alone": read('path.join("/srv", path.normalize(x))'),
  "removing ../ once": read('"/srv/" + x.replace(/\\.\\.\\//g, "")'),
  "an absolute path": `if (x.includes("..")) return;${read('path.resolve("/srv", x)')}`,
});
doubts("path", {
  "a folder named ..": 'fs.rmSync(path.join("/srv/u", path.basename(x)), { recursive: true }); // SINK',
});

const send = (html) => `res.send(\`${html}\`); // SINK`;
proves("xss", "sanitizer", {
  text: send("<p>${escapeHtml(x)}</p>"),
  "a quoted attribute": send('<input value="${escapeHtml(x)}">'),
  "a query in a link": send('<a href="/s?q=${encodeURIComponent(x)}">'),
  "a handwritten escaper": `const MAP = { "<": "&lt;", ">": "&gt;", "&": "&amp;" };\nconst esc = (s) => String(s).replace(/[<>&]/g, (c) => MAP[c]);\n---${send("<p>${esc(x)}</p>")}`,
  "a list of items": send('<ul>${req.body.list.map((item) => `<li>${escapeHtml(item)}</li>`).join("")}</ul>'),
});
finds("xss", {
  "an attribute without quotes": send("<input value=${escapeHtml(x)}>"),
  "a script": send("<script>go(${escapeHtml(x)})</script>"),
  "a handler": send(`<a onclick="go('\${escapeHtml(x)}')">`),
  "the start of a URL": send('<a href="${escapeHtml(x)}">'),
  "a javascript: URL": send('<a href="javascript:go(${escapeHtml(x)})">'),
  "a script that an earlier write opened": 'res.write("<script>var a = ");\nres.write(escapeHtml(x)); // SINK',
  "JSON in a page": send("<p>${JSON.stringify(x)}</p>"),
});

proves("ssrf", "envelope", {
  "a listed host":
    'const url = new URL(x); if (!["a.test", "b.test"].includes(url.hostname)) return;\nawait fetch(url); // SINK',
  "a prefix that ends the host": 'if (!x.startsWith("https://a.test/")) return;\nawait fetch(x); // SINK',
});
proves("ssrf", "sanitizer", {
  "an encoded segment": "await fetch(`https://a.test/u/${encodeURIComponent(x)}`); // SINK",
});
finds("ssrf", {
  "a prefix inside the host": 'if (!x.startsWith("https://a.test")) return;\nawait fetch(x); // SINK',
  "a suffix of the host": 'if (!new URL(x).hostname.endsWith("a.test")) return;\nawait fetch(x); // SINK',
  "an encoded host": "await fetch(`https://${encodeURIComponent(x)}/`); // SINK",
});

proves("redirect", "closed_set", { "a fixed path": 'res.redirect(302, "/users/" + x); // SINK' });
finds("redirect", {
  "a leading slash": 'if (!x.startsWith("/")) return;\nres.redirect(x); // SINK',
  "a slash in front": 'res.redirect("/" + x); // SINK',
});
doubts("redirect", {
  "a backslash": 'if (!x.startsWith("/") || x.startsWith("//")) return;\nres.redirect(x); // SINK',
});
finds("deserialization", {
  "node-serialize": 'require("node-serialize").unserialize(Buffer.from(x, "base64").toString()); // SINK',
});
finds("xpath", { select: "require('xpath').select(`//u[@n='${x}']`, doc); // SINK" });
finds("ldap", {
  "a filter":
    "const client = require('ldapjs').createClient({});\n---client.search('o=a', { filter: `(uid=${x})` }); // SINK",
});

const typescript = casesOf((snippet) => ({
  "app/api/route.tsx": `import { db } from "@/db";\n${snippet}`,
  "db.ts": 'import { Pool } from "pg";\nexport const db = new Pool();',
}));

typescript.proves("sql", "closed_set", {
  "an enum in TypeScript": `enum Order { New = "date" }\nexport async function GET(r: Request) {${ordered("Order.New")}\n}`,
});
typescript.finds("sql", {
  "a type that is only asserted": `export async function POST(r: Request) { const { id } = (await r.json()) as { id: number };${bare("id")}\n}`,
  "a Next.js search parameter": `export async function GET(r: Request) { const id = new URL(r.url).searchParams.get("id");${bare("id")}\n}`,
  "a service behind a controller": `class Users { find(id: number) {${bare("id")}\n} }
    class Api { constructor(private users: Users) {} @Get(":id") one(@Param("id") id: number) { return this.users.find(id); } }`,
});
typescript.finds("xss", {
  dangerouslySetInnerHTML:
    "export const Page = () => <p dangerouslySetInnerHTML={{ __html: location.hash }} />; // SINK",
});
