// A value that is harmless by itself, in surroundings that make it dangerous again.
import { java, javascript, python } from "../languages.js";

javascript.doubts("sql", {
  "a placeholder inside quotes": `db.query("select * from t where a like '%?%'", [String(x)]); // SINK`,
  "an escaped value that may hold a placeholder":
    'db.query("select " + mysql.escape(String(x)) + ", ?", [String(req.query.b)]); // SINK',
  "raw SQL that is bound": 'const by = mysql.raw(x);\ndb.query("select 1 order by ?", [by]); // SINK',
  "raw SQL that is formatted": 'const by = mysql.raw(x);\ndb.query(mysql.format("select 1 order by ?", [by])); // SINK',
  "an optional field that leaves an earlier one in place": `const { z } = require("zod");
---
const checked = z.object({ id: z.number().optional() }).parse(req.body);
db.query("select " + { id: x, ...checked }.id); // SINK`,
});
javascript.proves("sql", "sanitizer", {
  "numbered placeholders that a callback makes": `const ids = [].concat(req.body.ids);
db.query("select 1 where id in (" + ids.map((_, i) => "$" + (i + 1)).join(",") + ")", ids); // SINK`,
});
python.doubts("sql", {
  "a placeholder inside quotes": `import psycopg2\n---psycopg2.connect("").cursor().execute("select '%s'", (x,)) # SINK`,
  "a harmless query on the line that builds another": `q = "select %d, '%s'" % (int(db.execute("select 1").fetchone()[0]), x) # SINK
db.execute(q)`,
  "a value that is passed by name": 'db.execute("select " + str(object=x)) # SINK',
});
java.doubts("sql", {
  "a batch that is run on a later line": `db.addBatch("delete from t where a = '" + x + "'");
db.addBatch("commit"); db.executeBatch(); // SINK`,
});

javascript.doubts("path", {
  "a contained path with a suffix": `const file = path.resolve("/srv/a", x);
if (path.relative("/srv/a", file).startsWith("..")) return;
fs.readFileSync(file + ".json"); // SINK`,
  "a first segment that may be empty": `const folder = path.basename(x);
if (folder.includes("..")) return;
fs.readFileSync(folder + "/" + path.basename(req.query.b)); // SINK`,
  "a file URL, which is decoded": `if (x.includes("..")) return;
fs.readFileSync(new URL("file:///srv/" + x)); // SINK`,
  "a harmless look at a folder on the line that builds a path": `const file = path.join(fs.existsSync("/a") ? "/a" : "/b", x); // SINK
fs.readFileSync(file);`,
  "a root that holds everything": 'res.sendFile(x, { root: path.resolve("/") }); // SINK',
});
python.doubts("path", {
  "a relative path that may be empty": `if ".." in x or x.startswith("/"): abort(400)
open(x + "/settings.json") # SINK`,
  "a folder that is passed by name": 'import glob\n---glob.glob("*.txt", root_dir=x) # SINK',
});
java.doubts("path", {
  "the parent of a contained path": `Path base = Paths.get("/srv/a"), file = base.resolve(x).normalize();
if (!file.startsWith(base)) return;
Files.list(file.resolve("..")); // SINK`,
  "a file URI, which is decoded": `if (x.contains("..")) return;
new FileReader(new File(new java.net.URI("file:///srv/" + x))); // SINK`,
  "a constant file on the line that builds a path": `String name = new File("/srv").getAbsolutePath() + "/" + x; // SINK
new FileReader(name);`,
});

python.doubts("command", {
  "a quoted word for an interpreter that another program starts":
    'os.system("uv run python -c " + shlex.quote(x)) # SINK',
  "the same after two dashes": 'subprocess.run(["podman", "exec", "--", "web", "sh", "-c", x]) # SINK',
  "a quoted word that is piped to another machine": 'os.system("echo " + shlex.quote(x) + " | ssh backup") # SINK',
  "a shell that reads its input": `child = subprocess.Popen("sh", shell=True, stdin=subprocess.PIPE) # SINK
child.communicate(x.encode())`,
  "a variable that the shell expands": 'os.environ["TASK"] = x\nos.system("$TASK") # SINK',
});
javascript.doubts("command", {
  "a database client that reads its input":
    'const child = cp.spawn("sqlite3", ["a.db"]); // SINK\nchild.stdin.write(x);',
});

javascript.doubts("code", {
  "a literal that evaluates a variable": 'eval("eval(x)"); // SINK',
  "a literal that is given input as its context": 'require("vm").runInNewContext("eval(y)", { y: x }); // SINK',
});
python.doubts("code", {
  "a package that is chosen by name": 'import importlib\n---importlib.import_module(".plugin", package=x) # SINK',
});

javascript.doubts("xss", {
  "JSON that is sent as a page": 'res.set("Content-Type", "text/html");\nres.json({ x }); // SINK',
  "a sanitizer whose defaults were changed": `const clean = require("sanitize-html"); clean.defaults.allowedTags.push("script");
---
res.send(clean(x)); // SINK`,
});
python.doubts("xss", {
  "a media type that is changed afterwards": `from flask import Response
---
answer = Response(x, mimetype="text/plain") # SINK
answer.mimetype = request.args["type"]
return answer`,
  "a body in pieces": 'from flask import Response\n---return Response(("<p>", x, "</p>")) # SINK',
});

javascript.doubts("ssrf", {
  "a client whose base address is set later": `const api = require("axios").create({ timeout: 5 });
api.defaults.baseURL = x;
await api.get("/status"); // SINK`,
  "a checked URL whose host is lengthened": `if (new URL(x).hostname !== "example.com") return;
await fetch(x + ".example.net/"); // SINK`,
});
python.doubts("ssrf", {
  "a session with a chosen proxy": `session = requests.Session()
session.proxies = {"http": x}
session.get("http://example.com/") # SINK`,
});

javascript.doubts("redirect", {
  "a listed host in a URL that a script navigates to": `if (new URL(x).hostname !== "example.com") return;
location.href = x; // SINK`,
});
java.doubts("redirect", {
  "a host that a browser reads otherwise": `if (!new java.net.URL(x).getHost().equals("example.com")) return;
response.sendRedirect(x); // SINK`,
});

javascript.doubts("nosql", {
  "a string that a pipeline reads as a field": `const users = new (require("mongodb").MongoClient)("").db().collection("users");
users.updateOne({ a: 1 }, [{ $set: { about: String(x) } }]); // SINK`,
});
