// Libraries that check, convert or hand on data, each beside its near misses.
import { expect, test } from "vitest";
import { analyse } from "../cases.js";
import { java, javascript, python } from "../languages.js";

const ZOD = 'const { z } = require("zod");';
const parsed = (schema, use = "v") =>
  `${ZOD} const S = z.object({ v: ${schema}, other: z.string() });\n---const { v, other } = S.parse(req.query);
  db.query(\`SELECT * FROM t WHERE a = \${${use}}\`); // SINK`;
const quoted = (value) => `db.query(\`SELECT * FROM t WHERE a = '\${${value}}'\`); // SINK`;

javascript.proves("sql", "envelope", {
  "a schema's number": parsed("z.coerce.number().int().min(1).default(1)"),
  "a schema's enum": parsed('z.enum(["1", "2"]).optional()'),
  "a schema's UUID, when parsing succeeded": `${ZOD}\n---const r = z.string().uuid().safeParse(x);
    if (!r.success) return;\n${quoted("r.data")}`,
});
javascript.finds("sql", {
  "a schema's text": parsed("z.string().max(20).email()"),
  "another member of the schema": parsed("z.number()", "other"),
  "the input instead of what was parsed": parsed("z.number()", "req.query.v"),
  "a schema's transformation": parsed("z.number().transform(() => globalThis.last)"),
  "a schema's complaint": `${ZOD}\n---const r = z.number().safeParse(x);\n${quoted("r.error.message")}`,
  "a placeholder between quotes": `db.query(mysql.format("SELECT * FROM t WHERE a = '?'", [x])); // SINK`,
  "input in the statement to format": "db.query(mysql.format(`SELECT ${x} FROM t WHERE a = ?`, [1])); // SINK",
  "an event": `const bus = new (require("events"))(); bus.on("q", (q) => db.query(q)); // SINK\n---bus.emit("q", x);`,
  "a socket's message": `require("socket.io")().on("connection", (peer) => peer.on("q", (q) => db.query(q))); // SINK\n---`,
  "a timer's argument": "setTimeout((q) => db.query(q), 10, x); // SINK",
  "what middleware left for the response": `app.use((req, res, next) => { res.locals.t = req.get("t"); next(); });
---${quoted("res.locals.t")}`,
  "an error's message": `try { throw new Error(x); } catch (error) {\n${quoted("error.message")}\n}`,
});
javascript.doubts("sql", {
  "an enum of a list that can change": `${ZOD} const names = ["1"], S = z.enum(names);
---names.push(x);\n${quoted("S.parse(x)")}`,
  "a default that is not a literal": parsed("z.number().default(globalThis.last)"),
  "a digest as raw text": quoted('require("crypto").createHash("md5").update(x).digest("latin1")'),
  "a date in words": quoted('new Date().toLocaleString("en", { timeZone: x })'),
});
javascript.proves("sql", "sanitizer", {
  "a formatted statement": 'db.query(mysql.format("SELECT ?? FROM t WHERE a = ?", [x, x])); // SINK',
  "a digest": quoted('require("crypto").createHash("md5").update(x).digest("hex")'),
  "a date": quoted("new Date(x).toISOString()"),
});

const inside = (check) => `base = "/srv/files"\nfile = ${check}\nopen(file) # SINK`;
const commonPath = (made) => inside(`${made}\nif os.path.commonpath([base, file]) != base: abort(400)`);
const parents = (made) => inside(`${made}\nif Path(base) not in file.parents: abort(400)`);
const SAFE_JOIN = "from werkzeug.utils import safe_join\n---";
const onHost = (hosts, target) =>
  `from django.utils.http import url_has_allowed_host_and_scheme as is_ours
---if not is_ours(x, allowed_hosts=${hosts}): abort(400)\nreturn redirect(${target}) # SINK`;
const selecting = (value) => `db.execute(f"SELECT * FROM t WHERE a = '{${value}}'") # SINK`;

python.proves("path", "envelope", {
  "a common path": commonPath("os.path.realpath(os.path.join(base, x))"),
  "the parents of a resolved path": parents("(Path(base) / x).resolve()"),
});
python.proves("path", "sanitizer", { safe_join: SAFE_JOIN + inside("safe_join(base, x)") });
python.finds("path", {
  "a common path that was not resolved": commonPath("os.path.join(base, x)"),
  "the parents of a path that was not resolved": parents("Path(base) / x"),
  "safe_join under a folder from the request": SAFE_JOIN + inside('safe_join(x, "a")'),
  "safe_join, decoded afterwards": `${SAFE_JOIN}import urllib.parse\n${inside("urllib.parse.unquote(safe_join(base, x))")}`,
});
python.proves("redirect", "envelope", { "Django's test of the host": onHost('{"example.com"}', "x") });
python.doubts("redirect", {
  "hosts from the request": onHost("{request.host}", "x"),
  "a slash put before a tested address": onHost('{"example.com"}', '"/" + x'),
});
python.proves("sql", "sanitizer", {
  "a clamped number": selecting("max(1, min(int(x), 100))"),
  "a digest": `import hashlib\n---${selecting("hashlib.sha256(x.encode()).hexdigest()")}`,
  "a date": `from datetime import datetime\n---${selecting("datetime.fromisoformat(x).date().isoformat()")}`,
  "an IPv4 address": `import ipaddress\n---${selecting("ipaddress.IPv4Address(x)")}`,
});
python.doubts("sql", {
  "a date with a chosen separator": `from datetime import datetime\n---${selecting("datetime.now().isoformat(x)")}`,
});
python.finds("sql", {
  "the lesser of two texts": selecting("min(x, x)"),
  "an IPv6 address, which may have a zone": `import ipaddress\n---${selecting("ipaddress.ip_address(x)")}`,
  "a failed conversion's message": `try: int(x)\nexcept ValueError as error:\n    ${selecting("error")}`,
  "a thread's argument": `import threading\ndef work(v):\n    ${selecting("v")}\n---threading.Thread(target=work, args=(x,)).start()`,
  "a queue": `import queue\n---waiting = queue.Queue()\nwaiting.put(x)\n${selecting("waiting.get()")}`,
  "an object that was found by its name": `import sys\nclass Echo:\n    def repeat(self, v): return v
---echo = getattr(sys.modules[__name__], os.environ["KIND"])()\n${selecting("echo.repeat(x)")}`,
});
python.carries(
  "sql",
  { harmless: '"1"', hostile: "x" },
  { "an item in a format": 'db.execute("SELECT {0[a]}".format({"a": VALUE, "b": x})) # SINK' },
);
python.proves("command", "sanitizer", { "shlex.join": 'os.system(shlex.join(["ls", "--", x])) # SINK' });
python.doubts("command", {
  "shlex.join of a chosen program": 'os.system(shlex.join([x, "a"])) # SINK',
  "shlex.join of a script for a shell": 'os.system(shlex.join(["sh", "-c", x])) # SINK',
  "shlex.split of a shell's options": 'subprocess.run(shlex.split("sh -c") + [x]) # SINK',
});

const shown = (value) => `\nout.println("<p>" + ${value}); // SINK`;
const keeping = (test) =>
  `StringBuilder kept = new StringBuilder();\nfor (char c : x.toCharArray()) if (${test}) kept.append(c);${shown("kept")}`;
const listing = (item) =>
  `String marks = Arrays.stream(request.getParameterValues("id")).map(id -> ${item}).collect(java.util.stream.Collectors.joining(","));
  db.executeQuery("SELECT * FROM t WHERE id IN (" + marks + ")"); // SINK`;

java.proves("xss", "envelope", { "letters and digits, one by one": keeping("Character.isLetterOrDigit(c)") });
java.proves("xss", "sanitizer", { "a date": shown("java.time.LocalDate.parse(x)") });
java.proves("sql", "closed_set", { "a stream of placeholders": listing('"?"') });
java.finds("sql", { "a stream of values": listing("id") });
java.finds("xss", {
  "all but letters": keeping("!Character.isLetter(c)"),
  "a test of the first letter": `if (!Character.isLetter(x.charAt(0))) return;${shown("x")}`,
  "a table": `String[][] table = new String[2][2]; table[0][1] = x;${shown("table[0][1]")}`,
  "a copied array": `String[] from = { x }, to = new String[1]; System.arraycopy(from, 0, to, 0, 1);${shown("to[0]")}`,
  "a writer in a field": `private PrintWriter page; void show(String v) { page.println(v); } // SINK
---page = response.getWriter(); show(x);`,
  "a failed conversion's message": `try { Integer.parseInt(x); } catch (Exception e) {${shown("e.getMessage()")}\n}`,
});

async function chainsIn(files) {
  return (await analyse(files)).analysis.trace().map(({ weakness, source, sink, local }) => ({
    weakness,
    lines: [source.start_line, sink.start_line],
    local,
  }));
}

test("local data is traced where it is spliced into a command, and not where it is the command or the host", async () => {
  const chains = await chainsIn({
    "a.js": `const { exec } = require("child_process");
exec("git checkout " + process.env.BRANCH);
exec(process.env.EDITOR);
fetch("https://" + process.env.HOST);`,
  });
  expect(chains).toEqual([{ weakness: "command", lines: [2, 2], local: true }]);
});

test("a row of the database is local data", async () => {
  const chains = await chainsIn({
    "A.java": `import java.sql.*;
class A { void run(Statement db, ResultSet row) throws Exception {
  db.execute("DELETE FROM t WHERE a = '" + row.getString(1) + "'");
} }`,
  });
  expect(chains).toEqual([{ weakness: "sql", lines: [3, 3], local: true }]);
});

test("where both reach a sink the chain is the request's, and it starts at the line that the sink reads", async () => {
  const chains = await chainsIn({
    "a.js": `require("express")().post("/", (req, res) => {
  res.status(req.body.a ? 200 : 400);
  require("child_process").exec("ls " + process.env.OPTIONS + req.body.b);
});`,
  });
  expect(chains).toEqual([{ weakness: "command", lines: [3, 3], local: undefined }]);
});

const FLASK = "import os\nfrom flask import Flask, make_response, render_template, request\napp = Flask(__name__)\n";
const route = (body) => `@app.route("/")\ndef view():\n    ${body}\n`;
const TASKS = `${FLASK}class Task: pass
class Greet(Task):
    def remember(self, name): self.name = name
    def run(self): os.system("echo " + self.name)
class Clean(Task):
    def run(self): os.system("rm " + self.name)
`;

test("sibling classes do not share a field that their base class never mentions", async () => {
  const chains = await chainsIn({ "a.py": TASKS + route('Greet().remember(request.args["n"])') });
  expect(chains.map(({ lines }) => lines[1])).toEqual([7]);
});

test("what is put into one member of a shared object does not taint the others", async () => {
  const settings = `${FLASK}from config import load\nclass Settings: pass\nsettings = Settings()\nload(settings)
def used(): os.system("ls " + settings.recent["name"])
def unused(): os.system("ls " + settings.folder)\n`;
  const chains = await chainsIn({ "a.py": settings + route('settings.recent["name"] = request.args["n"]') });
  expect(chains.map(({ lines }) => lines[1])).toEqual([8]);
});

test("a template's result is not its data, also when that is spread", async () => {
  const view = route('return make_response(render_template("a.html", **request.args))');
  expect(await chainsIn({ "a.py": FLASK + view })).toEqual([]);
});

test("a string is not traced into the overload that takes a class", async () => {
  const chains = await chainsIn({
    "A.java": `import javax.servlet.http.*;
class A extends HttpServlet { static class Job { String command; }
  void run(Job job) throws Exception { Runtime.getRuntime().exec("ls " + job); }
  void run(String name) throws Exception { Runtime.getRuntime().exec("ls " + name); }
  protected void doGet(HttpServletRequest request, HttpServletResponse response) throws Exception {
    run(request.getParameter("a"));
} }`,
  });
  expect(chains.map(({ lines }) => lines[1])).toEqual([4]);
});

const BASENAME = 'fs.readFileSync("/srv/" + path.basename(x)); // SINK';
const namesake = "module.exports = (files) => { files.basename = (name) => name; };";
const patched = (code) => [BASENAME, { "files.js": namesake, "setup.js": code }];

javascript.proves("path", "sanitizer", { "a function whose name the tree gives to one of its own": patched("") });
javascript.doubts("path", {
  "a library that is handed to what assigns that name": patched('require("./files")(require("path"));'),
  "the same through an alias": patched('const p = require("node:path"), q = p; require("./files")(q);'),
  "the same through its default": patched('import p from "path"; require("./files")(p);'),
  "the same through a variable that changes": patched('let p = {}; p = require("path"); require("./files")(p);'),
  "the same through an export": patched('module.exports = require("path");'),
  "the same through a list": patched('[require("path")].forEach(require("./files"));'),
  "a library that is patched directly": patched('const p = require("path"); p.basename = (name) => name;'),
});

const PY_BASENAME = 'open("/srv/" + os.path.basename(x)) # SINK';
const withNamesake = (code) => [
  PY_BASENAME,
  { "files.py": `import os\ndef fit(files): files.basename = str\n${code}` },
];

python.proves("path", "sanitizer", { "a function whose name the tree gives to one of its own": withNamesake("") });
python.doubts("path", {
  "a library that is handed to what assigns that name": withNamesake("fit(os.path)"),
  "the same through the package above it": withNamesake("def unpack(system): fit(system.path)\nunpack(os)"),
  "the same through another file's import": withNamesake("import app\nfit(app.os.path)"),
  "a library that is looked up and patched": withNamesake('import sys\nsys.modules["os"].path.basename = str'),
});
