// The ways in which ordinary code hands a value on. Each must be followed, whether the value is harmless or not.
import { python } from "../languages.js";

const { proves, finds, carries } = python;
const bare = (value, indent = "") => `\n${indent}db.execute(f"SELECT * FROM t WHERE id = {${value}}")  # SINK`;
const when = (test) => `v = "1" if ${test} else x${bare("v")}`;

carries(
  "sql",
  { harmless: '"1"', hostile: 'request.args["v"]' },
  {
    "a field of an instance": `class A:\n    def __init__(self, v): self.v = v\n    def get(self): return self.v\n---${bare("A(VALUE).get()")}`,
    "a field that the sink's method reads": `class A:\n    def __init__(self): self.v = VALUE\n    def run(self):${bare("self.v", "        ")}\n---\nA().run()`,
    "a field of a shared instance": `class A:\n    def load(self): self.v = VALUE\na = A()\n---\na.load()${bare("a.v")}`,
    "a field of a base class": `class A:\n    def __init__(self, v): self.v = v\nclass B(A):\n    def __init__(self, v): super().__init__(v)\n---${bare("B(VALUE).v")}`,
    "an abstract base": `from abc import ABC, abstractmethod\nclass A(ABC):\n    @abstractmethod\n    def same(self, v): pass\nclass B(A):\n    def same(self, v): return v\n---${bare("B().same(VALUE)")}`,
    "a class attribute": `class A:\n    v = "2"\n---\nA.v = VALUE${bare("A.v")}`,
    "a static method": `class A:\n    @staticmethod\n    def same(v): return v\n---${bare("A.same(VALUE)")}`,
    "a class method": `class A:\n    @classmethod\n    def same(cls, v): return v\n---${bare("A.same(VALUE)")}`,
    "a global": `v = None\ndef run():${bare("v", "    ")}\n---\nglobal v\nv = VALUE\nrun()`,
    "a nonlocal": `v = "2"\ndef put():\n    nonlocal v\n    v = VALUE\nput()${bare("v")}`,
    "a helper in a package": [
      `import helpers.h\n---${bare("helpers.h.same(VALUE)")}`,
      { "helpers/h.py": "def same(v): return v" },
    ],
    "a factory in a package": [
      `import helpers.h\n---${bare("helpers.h.make().same(VALUE)")}`,
      {
        "helpers/h.py":
          "import os\nclass A:\n    def same(self, v): return v\nclass B:\n    def same(self, v): return '' + v\ndef make():\n    return A() if os.getenv('A') else B()",
      },
    ],
    "a private helper with the sink": `def _run(v):${bare("v", "    ")}\n---\n_run(v=VALUE)`,
    "a nested function with the sink": `def run(v):${bare("v", "    ")}\nrun(VALUE)`,
    "a lambda": bare("(lambda v: v)(VALUE)"),
    "keyword arguments": `def pick(**k): return k["b"]\n---${bare("pick(a=x, b=VALUE)")}`,
    "spread keywords": `def pick(a, b): return b\n---\nk = {"a": x, "b": VALUE}${bare("pick(**k)")}`,
    "a returned pair": `def pair(a, b): return a, b\n---\n_, v = pair(x, VALUE)${bare("v")}`,
    "a list that loses its head": `l = []\nl.append("2")\nl.append(x)\nl.append(VALUE)\nl.pop(0)${bare("l[1]")}`,
    "a list with an item deleted": `l = [x, VALUE]\ndel l[0]${bare("l[0]")}`,
    "a dictionary": `d = {}\nd["a"] = x\nd["b"] = VALUE${bare("d['b']")}`,
    "an update": `d = {"a": x}\nd.update({"b": VALUE})${bare("d['b']")}`,
    "a popped key": `d = {"a": x, "b": VALUE}${bare("d.pop('b')")}`,
    "the items of a dictionary": `for k, v in {"a": VALUE}.items():${bare("v", "    ")}`,
    enumerate: `for i, v in enumerate([VALUE]):${bare("v", "    ")}`,
    zip: `for a, v in zip([x], [VALUE]):${bare("v", "    ")}`,
    "an iterator": `v = next(iter([VALUE]))${bare("v")}`,
    "a comprehension": `l = [v.strip() for v in [VALUE] if v]${bare("l[0]")}`,
    map: `v = ",".join(map(str, [VALUE]))${bare("v")}`,
    "a walrus": `if (v := VALUE):${bare("v", "    ")}`,
    match: `match "ABC"[1]:\n    case "A": v = x\n    case "B": v = VALUE\n    case _: v = x${bare("v")}`,
    "a captured pattern": `match VALUE:\n    case "2": v = "2"\n    case other: v = other${bare("v")}`,
    "a loop that runs once": `v = x\nfor _ in range(1):\n    v = VALUE${bare("v")}`,
    "a loop over a list": `v = x\nfor each in [VALUE]:\n    v = each${bare("v")}`,
    "a with block": `v = x\nwith open("log") as f:\n    v = VALUE${bare("v")}`,
    slices: `v = ("ab" + VALUE + "cd")[2:-2]${bare("v")}`,
    base64: `import base64\nv = base64.b64decode(base64.b64encode(VALUE.encode("utf-8"))).decode("utf-8")${bare("v")}`,
    "a coroutine": `async def same(v): return v\n---${bare("await same(VALUE)")}`,
  },
);

proves("sql", "closed_set", {
  arithmetic: when("7 * 42 - 86 > 200 and 500 // 42 == 11 and 500 / 42 > 11 and 2 ** 3 == 8"),
  "a part of a literal": when('"should" in "This should always happen"'),
  "an item of a literal list": when('"a" in ["a", "b"]'),
  "a key that is not there": when('"c" not in {"a": 1}'),
  "an empty list": when("not []"),
  "a flag of a class": `class C:\n    ON = True\n---\n${when("C.ON")}`,
  "a list of placeholders": `marks = ",".join("?" * len(x))\ndb.execute(f"SELECT * FROM t WHERE id IN ({marks})", x)  # SINK`,
  "placeholders from a list": `marks = ", ".join(["%s"] * len(x))\ndb.execute(f"SELECT * FROM t WHERE id IN ({marks})", x)  # SINK`,
});

proves("sql", "envelope", {
  "all characters": `if not all(c.isdigit() for c in x): return${bare("x")}`,
  "all characters from a list": `if not all(c in "0123456789" for c in x): return${bare("x")}`,
  "no forbidden character": `if any(c in x for c in "'\\\\"): return\ndb.execute("SELECT '" + x + "'")  # SINK`,
  "a loop over forbidden characters": `for c in ["'", "\\\\"]:\n    if c in x: return\ndb.execute("SELECT '" + x + "'")  # SINK`,
  "a pattern of the module": `DIGITS = re.compile(r"\\d+")\n---\nif DIGITS.fullmatch(x) is None: abort(400)${bare("x")}`,
  "a filter of characters": `v = "".join(c for c in x if c.isdigit())${bare("v")}`,
});
proves("sql", "sanitizer", {
  "a map to numbers": `v = ",".join(map(str, map(int, x.split(","))))${bare("v")}`,
  "a loop of replacements": `for c in ["'", "\\\\"]:\n    x = x.replace(c, "")\ndb.execute("SELECT '" + x + "'")  # SINK`,
});

finds("sql", {
  "a property": `class A:\n    def __init__(self, v): self._v = v\n    @property\n    def v(self): return self._v\n---${bare("A(x).v")}`,
  "a generator": `def each(v):\n    yield v\n---\nfor v in each(x):${bare("v", "    ")}`,
  "a dataclass": `from dataclasses import dataclass\n@dataclass\nclass A:\n    v: str\n---${bare("A(x).v")}`,
});
