// Small Flask routes in which outside text may or may not reach `db.execute`.
import fc from "fast-check";
import { oneOf } from "./generated-support.js";

const variable = fc.constantFrom("a", "a", "b", "c");
const list = fc.constantFrom("items", "alias");
const key = fc.constantFrom('"x"', '"y"', "key");

const TESTS = [
  "$1.isdigit()",
  "$1.isalnum()",
  're.match(r"\\d+", $1)',
  're.match(r"^\\d+$", $1)',
  're.match(r"^\\d+$", $1, re.M)',
  're.fullmatch(r"\\w+", $1)',
  're.search(r"[^a-z0-9]", $1) is None',
  `"'" not in $1`,
  '$1 in ("id", "name")',
  '$1 in "id name"',
  "$1 in items",
  "$1 in box",
  '$1 == "id"',
  '$1 != "id"',
  "all(each.isdigit() for each in $1)",
  "any(each.isdigit() for each in $1)",
  `not any(each in $1 for each in "'\\\\")`,
  "$1[:1].isdigit()",
  "is_digits($1)",
  "items",
  '"y" in box',
];

const CONVERSIONS = [
  "str(int($1))",
  "$1.strip()",
  "$1[1:]",
  "$1.lower()",
  're.sub(r"\\D", "", $1)',
  're.sub(r"\\D", "", $1, count=1)',
  `$1.replace("'", "").replace("\\\\", "")`,
  `$1.replace("'", "", 1)`,
  '"".join(each for each in $1 if each.isdigit())',
  '",".join(map(str, [$1]))',
  '$1.split(",")[0]',
  "[$1][-1]",
  'dict(v=$1)["v"]',
  "same($1)",
  "same(**dict(value=$1))",
  "constant($1)",
  "(lambda: $1)()",
  'TABLE.get($1, "id")',
  "Holder($1).get()",
  '("%s" % $1)',
  '"{}".format($1)',
  "next(iter([$1]))",
  "(c := $1)",
];

const indent = (block) => `\n${block}`.replaceAll("\n", "\n    ");

const { statements } = fc.letrec((tie) => ({
  condition: fc.oneof(
    { maxDepth: 2, depthSize: "small" },
    fc.constantFrom("on", "True", "False", "7 // 2 > 3", '"ab"[1] == "a"'),
    oneOf(TESTS, variable),
    oneOf(TESTS, variable),
    oneOf(["(not $1)", "($1 and $2)", "($1 or $2)"], tie("condition"), tie("condition")),
  ),
  value: fc.oneof(
    { maxDepth: 2, depthSize: "small" },
    fc.constantFrom('"id"', '"7"', 'request.args["text"]'),
    variable,
    oneOf(["$1[0]", "$1[-1]", '"".join($1)', "$1.pop()", "$1.pop(0)"], list),
    oneOf(
      [
        "box[$1]",
        'box.get($1, "id")',
        "box.pop($1)",
        "shared",
        "later()",
        "holder.get()",
        "kept.value",
        "Holder.last",
        '"".join(view)',
      ],
      key,
    ),
    oneOf(CONVERSIONS, tie("value")),
    oneOf(
      ["($1 + $2)", "($1 or $2)", "($1 and $2)", "($1 if $3 else $2)"],
      tie("value"),
      tie("value"),
      tie("condition"),
    ),
  ),
  statement: fc.oneof(
    { maxDepth: 3, depthSize: "small" },
    {
      weight: 3,
      arbitrary: oneOf(["$1 = $2", "$1 = $2", "$1 += $2", "$1, c = c, $2", "int($1)"], variable, tie("value")),
    },
    oneOf(
      [
        "$1.append($2)",
        "$1.insert(0, $2)",
        "$1[0] = $2",
        "$1.reverse()",
        "add($1, $2)",
        "$1 = [$2]",
        "alias = items",
        "$1 += [$2]",
        "del $1[0]",
        "$1 = $1[:]",
        "holder.add($1)",
      ],
      list,
      tie("value"),
    ),
    oneOf(
      [
        "box[$1] = $2",
        "box.update({$1: $2})",
        "box.setdefault($1, $2)",
        "del box[$1]",
        "shared = $2",
        "later = lambda: $2",
        "holder.set($2)",
        "kept.filter($2)",
        "holder = kept",
        "Holder.last = $2",
        'setattr(holder, "val" + "ue", $2)',
      ],
      key,
      tie("value"),
    ),
    oneOf(
      [
        "for each in $3[:]: $1 = each",
        "for _, each in box.items(): $1 = each",
        "for _, each in enumerate([$2]): $1 = each",
        `for each in ["'", "\\\\"]: $1 = $1.replace(each, "")`,
      ],
      variable,
      tie("value"),
      list,
    ),
    {
      weight: 2,
      arbitrary: oneOf(
        ["if not $1: return", "if not $1: raise ValueError()", "if not $1: print", 'if not $1: $2 = "id"'],
        tie("condition"),
        variable,
      ),
    },
    oneOf(
      [
        "if $1:$2\nelse:$3",
        "try:$2\n    if $1: raise ValueError()$3\nexcept Exception: pass",
        "try:$2\nfinally:$3",
        "with suppress(Exception):$2$3",
        "for _ in range(2):$2\n    if $1: continue$3",
        "for _ in range(20):$2\n    if $1: break\nelse:$3",
        "while True:$2\n    if $1: break$3\n    break",
      ],
      tie("condition"),
      tie("statements").map(indent),
      tie("statements").map(indent),
    ),
  ),
  statements: fc.array(tie("statement"), { minLength: 1, maxLength: 3 }).map((all) => all.join("\n")),
}));

const held = fc.constantFrom(
  "a",
  "a",
  "b",
  "c",
  "items[0]",
  '"".join(alias)',
  'box["x"]',
  "shared",
  "later()",
  "holder.get()",
  "kept.get()",
  "Holder.last",
);

/** The query stands alone on the line before the last. */
export const program = oneOf(
  [
    `import re
from contextlib import suppress
from flask import app, db, request
TABLE = {"id": "id", "name": "name"}
shared = "id"
def same(value): return value
def constant(value): return "id"
def add(into, value): into.append(value)
def is_digits(value): return value.isdigit()
class Holder:
    last = "id"
    def __init__(self, value): self.value = value
    def get(self): return self.value
    def set(self, value): self.value = value
    def filter(self, value): self.value = value
    def add(self, into): into.append(self.value)
kept = Holder("id")
@app.route("/")
def route():
    global shared
    a, b, c, on = request.args["text"], "id", "name", request.args.get("on")
    items, alias, later, holder = ["id"], ["name"], lambda: "id", Holder("id")
    box, key = {"x": "id", "y": "name"}, "x" if on else "y"
    view = box.values()$1$2
    db.execute("SELECT * FROM t WHERE v = '" + $3 + "'")
`,
  ],
  statements.map(indent),
  statements.map(indent),
  oneOf(["$1", "$1 + $2"], held, held),
);
