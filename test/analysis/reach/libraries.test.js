// Libraries that check, convert or hand on data, each beside its near misses.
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

const bean = (use) => [
  use,
  { "shop/Item.java": "package shop; @lombok.Data @lombok.Builder class Item { private String name, kind; }" },
];

java.finds("xss", {
  "a generated setter": bean(`Item item = new Item(); item.setName(x);${shown("item.getName()")}`),
  "a generated builder": bean(shown('Item.builder().name(x).kind("a").build().getName()')),
});
java.doubts("xss", { "a generated getter": bean(shown('Item.builder().name(x).kind("a").build().getKind()')) });
javascript.finds("sql", {
  "a GraphQL resolver": "module.exports = { Query: { user: (_, { name }) => db.query(name) } }; // SINK\n---",
  "a server's request event":
    'const server = require("http").createServer();\nserver.on("request", (a) => db.query(a.url)); // SINK\n---',
});
python.finds("sql", {
  "a form's field": `from flask_wtf import FlaskForm\nfrom wtforms import StringField
class Search(FlaskForm):\n    name = StringField()\n---${selecting("Search().name.data")}`,
});
python.proves("sql", "envelope", {
  "a helper that raises with the value": `def checked(v):\n    if not v.isdigit(): raise ValueError(f"bad {v}")\n    return v
---${selecting("checked(x)")}`,
});
