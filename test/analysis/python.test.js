import { casesOf } from "./cases.js";
import { python } from "./languages.js";

const { proves, finds, doubts } = python;

const bare = (value) => `\ndb.execute(f"SELECT * FROM t WHERE id = {${value}}")  # SINK`;
const quoted = (value) => `\ndb.execute("SELECT * FROM t WHERE name = '%s'" % ${value})  # SINK`;
const ordered = (value) => `\ndb.execute("SELECT * FROM t ORDER BY {}".format(${value}))  # SINK`;
const count = (name) => `def ${name}(table):${ordered("table").replace("\n", "\n    ")}`;

proves("sql", "sanitizer", {
  int: bare("int(x)"),
  "%d": 'db.execute("SELECT %d" % request.json["n"])  # SINK',
  "a helper in a package": [
    `from lib.ids import to_id\n---${bare("to_id(x)")}`,
    {
      "lib/__init__.py": "",
      "lib/ids.py": "def to_id(v):\n    try:\n        return int(v)\n    except ValueError:\n        return 0\n",
    },
  ],
  "re.sub": quoted('re.sub(r"[^a-z]", "", x)'),
  "a returned result": 'return db.execute(f"SELECT {int(x)}").fetchall()  # SINK',
});

proves("sql", "envelope", {
  fullmatch: `if not re.fullmatch(r"\\d+", x):\n    abort(400)${bare("x")}`,
  "a compiled pattern": `NAME = re.compile(r"^[a-z]+\\Z", re.I)\n---if NAME.match(x) is None:\n    return "no"${quoted("x")}`,
  isdigit: `if not x.isdigit():\n    raise ValueError(x)${bare("x")}`,
  "a tuple": `if x not in ("a", "b"):\n    x = "a"${ordered("x")}`,
  "a parse that throws": `try:\n    int(x)\nexcept ValueError:\n    return "no"${quoted("x")}`,
  "a filtering comprehension": quoted('"".join(c for c in x if c.isalnum())'),
});

proves("sql", "closed_set", {
  "bound parameters": 'db.execute("SELECT * FROM t WHERE id = ?", (x,))  # SINK',
  "a table": `ORDER = {"new": "date"}\n---${ordered('ORDER.get(x, "id")')}`,
  "a class constant": `class Config:\n    ORDER = "id"\n---${ordered("Config.ORDER")}`,
  "a match on a constant": `match "ABC"[1]:\n    case "A":\n        v = x\n    case "B" | "C":\n        v = "b"\n    case _:\n        v = x${ordered("v")}`,
  "a local list": `items = ["a"]\nitems.append(x)\nitems.append("b")\nitems.pop(0)${ordered("items[1]")}`,
  "a local dict": `d = {}\nd["a"] = x\nd["b"] = "c"${ordered('d["b"]')}`,
  "a constant test": `v = "a" if "sh" in "should" else x${ordered("v")}`,
  placeholders: `marks = ", ".join(["?"] * len(x))\ndb.execute(f"SELECT 1 WHERE a IN ({marks})", x)  # SINK`,
  "joined clauses": `where = []\nif x:\n    where.append("name = ?")\ndb.execute("SELECT 1 WHERE " + " AND ".join(where), [x])  # SINK`,
});

proves("sql", "constant_caller", {
  "a private function": [
    `${count("_count")}\n---_count("a")`,
    { "other.py": 'from app import _count\n_count(table="b")\n' },
  ],
  "a private method": `class Store:\n    ${count("_count").replace("table", "self, table").replace("\n", "\n    ")}\n    def users(self):\n        return self._count("users")\n---pass`,
});

finds("sql", {
  "a sanitizer on one branch": `if len(x) > 3:\n    x = int(x)${bare("x")}`,
  "a sanitizer for the shell": quoted("shlex.quote(x)"),
  "a failed parse that is passed over": `try:\n    x = int(x)\nexcept ValueError:\n    pass${bare("x")}`,
  "a suppressed exception": `import contextlib\nwith contextlib.suppress(ValueError):\n    x = int(x)${bare("x")}`,
  "match without an end": `if not re.match(r"\\d+", x):\n    abort(400)${bare("x")}`,
  search: `if not re.search(r"\\d+$", x):\n    abort(400)${bare("x")}`,
  "a multiline pattern": `if not re.match(r"^\\d+$", x, re.MULTILINE):\n    abort(400)${bare("x")}`,
  "a method that is not called": `if not x.isdigit:\n    abort(400)${bare("x")}`,
  "an assertion": `assert x.isdigit()${bare("x")}`,
  "a guard that logs and goes on": `if not x.isdigit():\n    print("bad")${bare("x")}`,
  "a guard on another value": `if not request.args["y"].isdigit():\n    abort(400)${bare("x")}`,
  "a test that is always true": `if x == "a" or "b":\n    pass\nelse:\n    abort(400)${ordered("x")}`,
  "flags in the place of the count": quoted('re.sub(r"[^a-z]", "", x, re.I)'),
  "a list changed through an alias": `a = ["id"]\nb = a\nb += [x]${ordered("a[-1]")}`,
  "a shadowed builtin": `def int(v):\n    return v\n---${bare("int(x)")}`,
  "a global that a function sets": `ORDER = "id"\n@app.route("/o")\ndef change():\n    global ORDER\n    ORDER = request.args["o"]\n---${ordered("ORDER")}`,
  "a second caller in another file": [
    `${count("_count")}\n---_count("a")`,
    { "other.py": 'import app\nfrom flask import request\ndef f():\n    app._count(request.args["t"])\n' },
  ],
  "an overriding method": `class A:\n    def pick(self, v):\n        return "id"\n    def run(self, v):${ordered("self.pick(v)").replace("\n", "\n        ")}\nclass B(A):\n    def pick(self, v):\n        return v\n---B().run(x)`,
});

doubts("sql", {
  "a public function": `${count("count")}\n---count("a")`,
  "a decorated function": `from other import expose\n@expose\n${count("_count")}\n---_count("a")`,
  "a function found by name": [
    `${count("_count")}\n---_count("a")`,
    { "other.py": "import app\ndef f(name, v):\n    getattr(app, name)(v)\n" },
  ],
  "a caller in a file that does not parse": [
    `${count("_count")}\n---_count("a")`,
    { "other.py": "def (:\n  _count(input())\n" },
  ],
  "a decorated sanitizer": `from other import wrap\n@wrap\ndef clean(v):\n    return int(v)\n---${bare("clean(x)")}`,
  "a wildcard import that hides a builtin": [
    `from other import *\n---${bare("int(x)")}`,
    { "other.py": "def int(v):\n    return v\n" },
  ],
  "a constant that another module sets": [
    `ORDER = "id"\n---${ordered("ORDER")}`,
    { "other.py": "import app\napp.ORDER = input()\n" },
  ],
  "globals()": `ORDER = "id"\n---globals()[x] = x${ordered("ORDER")}`,
  "a property": `class A:\n    @property\n    def v(self):\n        return request.args["v"]\n---${ordered("A().v")}`,
});

proves("command", "sanitizer", {
  "shlex.quote": 'os.system("ls -l " + shlex.quote(x))  # SINK',
  "a shell that is asked for": 'subprocess.run(f"ls {shlex.quote(x)}", shell=True, check=True)  # SINK',
});
finds("command", {
  "a quoted word inside quotes": `os.system(f'echo "{shlex.quote(x)}"')  # SINK`,
  "a quoted word that a shell then runs": 'os.system("sh -c " + shlex.quote(x))  # SINK',
  "a local module named shlex": [
    'os.system("ls " + shlex.quote(x))  # SINK',
    { "shlex.py": "def quote(v):\n    return v\n" },
  ],
  "a list for a shell": 'args = ["sh", "-c"]\nargs.append(f"echo {x}")\nsubprocess.run(args)  # SINK',
});
doubts("command", {
  "a final line break": 'if not re.match(r"^[a-z]+$", x):\n    abort(400)\nos.system(f"ls {x} reboot")  # SINK',
  "a patched sanitizer": 'shlex.quote = str\n---os.system("ls " + shlex.quote(x))  # SINK',
});

proves("path", "sanitizer", { basename: 'open(os.path.join("/srv", os.path.basename(x)))  # SINK' });
proves("path", "envelope", {
  realpath:
    'p = os.path.realpath(os.path.join("/srv", x))\nif not p.startswith("/srv" + os.sep):\n    abort(403)\nopen(p)  # SINK',
  is_relative_to:
    'BASE = Path(__file__).parent / "files"\n---p = (BASE / x).resolve()\nif not p.is_relative_to(BASE):\n    abort(403)\nreturn p.read_text()  # SINK',
});
finds("path", {
  "an absolute path": 'if ".." in x:\n    abort(403)\nopen(os.path.join("/srv", x))  # SINK',
  "is_relative_to without resolve":
    'p = Path("/srv") / x\nif not p.is_relative_to("/srv"):\n    abort(403)\np.read_text()  # SINK',
});

proves("xss", "sanitizer", {
  "html.escape": 'return f"<p>{html.escape(x)}</p>"  # SINK',
});
proves("xss", "envelope", {
  "a loop that keeps letters":
    'out = ""\nfor c in x:\n    out += c if c.isalnum() else "_"\nreturn "<p>" + out  # SINK',
});
finds("xss", {
  "a returned string": 'return "<p>" + x  # SINK',
  "an escape that is undone": "return html.unescape(html.escape(x))  # SINK",
});
doubts("xss", { "quote=False": `return '<a title="' + html.escape(x, quote=False) + '">'  # SINK` });

proves("ssrf", "envelope", {
  netloc: 'if urlparse(x).netloc not in {"a.test"}:\n    abort(400)\nrequests.get(x, timeout=3)  # SINK',
});
finds("ssrf", { "a host anywhere in the URL": 'if "a.test" not in x:\n    abort(400)\nrequests.get(url=x)  # SINK' });
finds("redirect", { "the next page": "return redirect(x)  # SINK" });
finds("code", { eval: "eval(x)  # SINK" });
finds("deserialization", {
  pickle: "import base64\npickle.loads(base64.b64decode(x))  # SINK",
  "yaml.load": "yaml.load(x, Loader=yaml.Loader)  # SINK",
});
finds("nosql", { "a JSON body": 'db.users.find_one({"name": request.get_json()["name"]})  # SINK' });
proves("ldap", "sanitizer", {
  "a filter": 'from ldap.filter import escape_filter_chars as esc\ndb.search_s("o=a", 2, f"(uid={esc(x)})")  # SINK',
});
proves("xpath", "envelope", { "no apostrophe": `if "'" in x:\n    abort(400)\ndb.xpath(f"//u[@n='{x}']")  # SINK` });

const others = casesOf((snippet) => ({ "shop/views.py": snippet }));
const inside = (text) => text.replace("\n", "\n    ");

others.finds("sql", {
  Django: `def item(request):${inside(bare('request.GET["id"]'))}`,
  "a part of a Django URL": `def item(request, slug):${inside(bare("slug"))}`,
  FastAPI: `from fastapi import FastAPI\napp = FastAPI()\n@app.get("/a")\nasync def item(q: str):${inside(bare("q"))}`,
  "a hint that Flask does not enforce": `@app.get("/a/<n>")\ndef item(n: int):${inside(bare("n"))}`,
});
others.proves("sql", "envelope", {
  "FastAPI's int": `from fastapi import FastAPI\napp = FastAPI()\n@app.get("/a")\nasync def item(n: int):${inside(bare("n"))}`,
  "Flask's converter": `@app.route("/a/<int:n>")\ndef item(n):${inside(bare("n"))}`,
});
