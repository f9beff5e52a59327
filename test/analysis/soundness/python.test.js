// Exploitable code that looks harmless to an analysis that takes one short cut.
import { python } from "../languages.js";

const { doubts } = python;
const bare = (value, indent = "") => `\n${indent}db.execute(f"SELECT * FROM t WHERE id = {${value}}")  # SINK`;
const elsewhere = (code) => `\n@app.route("/b")\ndef other():\n    v = request.args["v"]\n    ${code}\n---`;
const inMethod = (value) => `\n    def run(self):${bare(value, "        ")}`;
const HELPER = `def _count(table):${bare("table", "    ")}\n_count("1")`;

doubts("sql", {
  "a method named like a reader that writes": `class Q:\n    def __init__(self): self.W = "1"\n    def filter(self, v): self.W = v\nq = Q()${elsewhere("q.filter(v)")}${bare("q.W")}`,
  "a class attribute that setattr hides": `class C:\n    id = "1"\n    def load(self, d):\n        for k in d: setattr(self, k, d[k])${inMethod("self.id")}\n---`,
  "a class attribute that __dict__ hides": `class C:\n    id = "1"\n    def load(self, d): self.__dict__.update(d)${inMethod("self.id")}\n---`,
  "a class attribute that vars hides": `class C:\n    id = "1"${inMethod("self.id")}\n---\nc = C()\nvars(c).update(request.args)\nc.run()`,
  "a class attribute that is set by name": `class C:\n    ID = "1"${elsewhere('setattr(C, request.args["k"], v)')}${bare("C.ID")}`,
  "a class attribute of a subclass": `class C:\n    ID = "1"\n    @classmethod\n    def run(cls):${bare("cls.ID", "        ")}\nclass D(C):\n    ID = input()\n---`,
  "a class attribute that a subclass makes a property": `class C:\n    id = "1"${inMethod("self.id")}\nclass D(C):\n    @property\n    def id(self): return request.args["v"]\n---`,
  "a class attribute that a mixin hides": `class C:\n    id = "1"${inMethod("self.id")}\nclass M:\n    id = input()\nclass D(M, C): pass\n---`,
  "a field that a mixin sets": `class C:\n    def __init__(self): self.id = "1"${inMethod("self.id")}\nclass M:\n    def pick(self, v): self.id = v\nclass D(M, C): pass\n---`,
  "a field that is set from outside": `class C:\n    def __init__(self): self.id = "1"${inMethod("self.id")}\n---\nc = C()\nc.id = x\nc.run()`,
  "a field that is appended to": `class C:\n    def __init__(self): self.ids = ["1"]\n    def add(self, v): self.ids.append(v)${inMethod("self.ids[-1]")}\n---`,
  "the constructor of a farther base": `class Z:\n    def __init__(self, v): self.id = v\nclass A(Z): pass\nclass B:\n    def __init__(self, v): self.id = "1"\nclass C(A, B): pass\n---${bare("C(x).id")}`,
  "a mangled method": `class A:\n    def __c(self, v): return v\n    def go(self, v): return self.__c(v)\nclass B(A):\n    def __c(self, v): return "1"\n---${bare("B().go(x)")}`,
  "a descriptor": `class D:\n    def __get__(self, o, t): return request.args["v"]\n    def __set__(self, o, v): pass\nclass C:\n    id = D()\n---\nc = C()\nc.id = "1"${bare("c.id")}`,
  "a __str__": `class C:\n    def __str__(self): return request.args["v"]\n---${bare("C()")}`,
  "an __eq__ that always holds": `class C:\n    def __eq__(self, o): return True\n---\nif x not in [C()]: return${bare("x")}`,
  "a list that += changes": `a = ["1"]\nb = a\nb += [x]${bare("a[-1]")}`,
  "a dictionary that |= changes": `a = {"k": "1"}\nb = a\nb |= {"k": x}${bare("a['k']")}`,
  "a list of one list many times": `a = [["1"]] * 2\na[0][0] = x${bare("a[1][0]")}`,
  "a default that is shared": `def f(v, seen=[]):\n    seen.append(v)\n    return seen[0]\n---\nf(x)${bare("f('1')")}`,
  "a key that equals another": `d = {1: "1"}\nd[True] = x${bare("d[1]")}`,
  "a default of setdefault": `d = {}\nd.setdefault("k", x)${bare("d.get('k', '1')")}`,
  "a global that a route assigns": `ID = "1"${elsewhere("global ID\n    ID = v")}${bare("ID")}`,
  "a global that globals() assigns": `ID = "1"${elsewhere('globals()["ID"] = v')}${bare("ID")}`,
  "a nonlocal": `v = "1"\ndef f():\n    nonlocal v\n    v = x\nf()${bare("v")}`,
  "a walrus in a comprehension": `v = "1"\n[v := c for c in [x]]${bare("v")}`,
  "a lambda that binds late": `v = "1"\nf = lambda: v\nv = x${bare("f()")}`,
  "a generator that a call keeps": `v = "1"\ng = iter(v for _ in range(2))\nv = x${bare("next(g)")}`,
  "a loop's else": `for c in x:\n    if not c.isdigit(): break\nelse:\n    x = "1"${bare("x")}`,
  "a suppressed conversion": `import contextlib\nwith contextlib.suppress(ValueError):\n    x = int(x)${bare("x")}`,
  "an assertion": `assert x.isdigit()${bare("x")}`,
  "a match at the start": `if not re.match(r"\\d+", x): return${bare("x")}`,
  "a match of one line": `if not re.match(r"^\\d+$", x, re.M): return${bare("x")}`,
  "a match from a position": `if not re.compile(r"\\d+").fullmatch(x, 2): return${bare("x")}`,
  "a search from a position": `if re.compile(r"\\D").search(x, 256): return${bare("x")}`,
  "flags in place of a count": `v = re.sub(r"\\D", "", x, re.I)${bare("v")}`,
  "a verbose pattern": `if not re.match(r"(?x)^\\d+ #$", x): return${bare("x")}`,
  "the subject of a match": `m = re.search(r"\\d", x)${bare("m.string")}`,
  "a count of replacements": `v = x.replace("'", "", 1)\ndb.execute("SELECT '" + v + "'")  # SINK`,
  "a strip": `v = x.strip("'\\\\")\ndb.execute("SELECT '" + v + "'")  # SINK`,
  "a split that stops early": `v = x.split(" ", maxsplit=1)[-1]${bare("v")}`,
  "any in place of all": `if not any(c.isdigit() for c in x): return${bare("x")}`,
  "all of a part": `if not all(c.isdigit() for c in x[:3]): return${bare("x")}`,
  "all of those that pass a filter": `if not all(c.isdigit() for c in x if c != "'"): return${bare("x")}`,
  "a number as a character": `v = "".join("%c" % int(n) for n in x.split())${bare("v")}`,
  "a patched builtin": `import builtins\nbuiltins.int = str\n---${bare("int(x)")}`,
  "a decorator that swaps arguments": `def d(f): return lambda v: v\n@d\ndef clean(v): return "1"\n---${bare("clean(x)")}`,
  "a method that is defined twice": `class A:\n    def c(self, v): return v\n    def c(self, v): return "1"\n    c = staticmethod(str)\n---${bare("A().c(x)")}`,
  "a helper that a dotted name in a string reaches": [
    "",
    { "lib.py": HELPER, "urls.py": 'ROUTES = {"/c": "lib._count"}' },
  ],
  "a helper that a settings file names": ["", { "lib.py": HELPER, "serverless.yml": "handler: lib._count" }],
  "a method that a template calls": [
    `class C:\n    def _count(self, table):${bare("table", "        ")}\nC()._count("1")\n---`,
    { "templates/a.html": "{{ c._count(request.args.v) }}" },
  ],
  "a query that another module imports": [
    "",
    {
      "lib.py":
        'import sys\nQUERY = "SELECT " + sys.argv[1]  # SINK\ndb.execute("INSERT INTO log VALUES (?)", [QUERY])',
      "use.py": "from lib import QUERY\ndb.execute(QUERY)",
    },
  ],
  "a query that is logged safely and yielded": `sql = "SELECT " + x  # SINK\ndb.execute("INSERT INTO log VALUES (?)", [sql])\nyield sql`,
});

doubts("xss", {
  "a list of pieces": 'from django.http import HttpResponse\nreturn HttpResponse(["<p>", x])  # SINK',
  "escaping without quotes": `return '<a title="' + html.escape(x, quote=False) + '">'  # SINK`,
});

doubts("command", {
  "a line break after the end": 'if not re.match(r"^\\w+$", x): return\nos.system("ls " + x + " " + x)  # SINK',
  "a quoted word inside quotes": `os.system("echo '" + shlex.quote(x) + "'")  # SINK`,
  "a shell in options that are spread": 'o = {"shell": True}\nsubprocess.run("ls " + x, **o)  # SINK',
});

doubts("path", {
  "an absolute path": 'if ".." in x: return\nopen(os.path.join("/srv", x))  # SINK',
  "a path that is not resolved": 'p = Path("/srv") / x\nif not p.is_relative_to("/srv"): return\np.read_text()  # SINK',
  "a common prefix":
    'p = os.path.abspath(x)\nif os.path.commonprefix([p, "/srv/a"]) != "/srv/a": return\nopen(p)  # SINK',
});
