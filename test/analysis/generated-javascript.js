// Small Express handlers in which outside text may or may not reach `db.query`.
import fc from "fast-check";
import { oneOf } from "./generated-support.js";

const variable = fc.constantFrom("a", "a", "b", "c");
const list = fc.constantFrom("list", "alias");
const key = fc.constantFrom('"x"', '"y"', "key");

const TESTS = [
  "/^[0-9]+$/.test($1)",
  "/^\\w*$/.test(String($1))",
  "/^[0-9]+/.test($1)",
  "/^[0-9]+$/m.test($1)",
  "/^[0-9]+|[a-y]+$/.test($1)",
  "/^[ -9a-z]+$/.test($1)",
  "!/'/.test($1)",
  '!String($1).includes("\'")',
  '!$1?.includes?.("\'")',
  '["id", "name"].includes($1)',
  '$1 === "id"',
  '$1 !== "id"',
  'typeof $1 === "number"',
  "!isNaN($1)",
  "!isNaN(parseInt($1))",
  "Number.isInteger($1)",
  "$1?.length < 3",
  "isDigits($1)",
  "hasOnlyDigits(String($1))",
  "list.includes($1)",
  "map.has($1)",
  "$1 in TABLE",
  "$1 == 1",
  "list.every((each) => isDigits(each))",
  "alias.every(isDigits)",
  "String($1).split(',').every((each) => isDigits(each))",
  "list.length > 1",
];

const CONVERSIONS = [
  "parseInt($1, 10)",
  "Number($1)",
  "String($1).trim()",
  "String($1).slice(1)",
  "String($1).replace(/[^0-9]/g, '')",
  "String($1).replace(/[^0-9]/, '')",
  "String($1).replace(\"'\", '')",
  "encodeURIComponent($1)",
  "JSON.stringify($1)",
  "[$1][0]",
  "({ v: $1 }).v",
  "same($1)",
  "constant($1)",
  "(() => $1)()",
  "(TABLE[$1] ?? 'id')",
  "new Holder($1).get()",
  "same.call(null, $1)",
  "digitsOf(String($1))",
  "[$1, 'id'].find((each) => isDigits(each))",
  "['id'].concat($1).at(-1)",
  "Object.values({ v: $1 })[0]",
];

const { statements } = fc.letrec((tie) => ({
  condition: fc.oneof(
    { maxDepth: 2, depthSize: "small" },
    fc.constantFrom("req.query.on", "true", "false", "7 * 3 > 20", "'ab'[1] === 'a'"),
    oneOf(TESTS, variable),
    oneOf(TESTS, variable),
    oneOf(["!($1)", "($1 && $2)", "($1 || $2)"], tie("condition"), tie("condition")),
  ),
  value: fc.oneof(
    { maxDepth: 2, depthSize: "small" },
    fc.constantFrom('"id"', '"7"', "1", "req.query.text"),
    variable,
    oneOf(["$1[0]", "$1[1]", "$1.at(-1)", "$1.join()", "$1.pop()", "$1.shift()"], list),
    oneOf(
      [
        "map.get($1)",
        "box[$1]",
        "box.x",
        "shared",
        "later()",
        "holder.get()",
        "kept.value",
        "Holder.last",
        "[...view].join()",
      ],
      key,
    ),
    oneOf(CONVERSIONS, tie("value")),
    oneOf(
      ["($1 + $2)", "`${$1}-${$2}`", "($1 || $2)", "($1 && $2)", "($3 ? $1 : $2)"],
      tie("value"),
      tie("value"),
      tie("condition"),
    ),
  ),
  statement: fc.oneof(
    { maxDepth: 3, depthSize: "small" },
    {
      weight: 3,
      arbitrary: oneOf(
        [
          "$1 = $2;",
          "$1 = $2;",
          "$1 += $2;",
          "$1 ||= $2;",
          "[$1] = [$2];",
          "$1 = await eventually($2);",
          "$1 = await Promise.resolve($2).then((each) => each);",
        ],
        variable,
        tie("value"),
      ),
    },
    oneOf(
      [
        "$1.push($2);",
        "$1.unshift($2);",
        "$1[0] = $2;",
        "$1.reverse();",
        "add($1, $2);",
        "$1 = [$2];",
        "alias = list;",
        "$1.splice(0, 1, $2);",
        "$1.fill($2);",
        "$1 = $1.filter((each) => isDigits(each));",
        "$1 = [$2].map((each) => each);",
        "box.y = $1;",
        "holder.add($1);",
        "fixed.push($2);",
        "[1, 2].forEach(() => { fixed.unshift($2); });",
        "$1 = fixed;",
        "$1 = String($2).split(',');",
      ],
      list,
      tie("value"),
    ),
    oneOf(
      [
        "map.set($1, $2);",
        "box[$1] = $2;",
        "Object.assign(box, { x: $2 });",
        "shared = $2;",
        "later = () => $2;",
        "holder.set($2);",
        "kept.filter($2);",
        "Holder.last = $2;",
        "map.delete($1);",
        "delete box[$1];",
        "holder = new Holder($2);",
        "holder = kept;",
        "holder[$1 === 'x' ? 'value' : 'other'] = $2;",
      ],
      key,
      tie("value"),
    ),
    oneOf(
      [
        "later();",
        "later = () => { $1 = $2; };",
        "$3.forEach((each) => { $1 = each; });",
        "for (const each of $3) $1 = each;",
        "for (const each of [$2, 'id']) { if (isDigits(each)) break; $1 = each; }",
        "for (const [, each] of map) $1 = each;",
        "for (const [, each] of Object.entries(box)) $1 = each;",
        "[$1, c] = [c, $1];",
      ],
      variable,
      tie("value"),
      list,
    ),
    {
      weight: 2,
      arbitrary: oneOf(
        ["if (!($1)) return;", "if (!($1)) throw new Error();", "if (!($1)) res.status(400);", "if (!($1)) $2 = 'id';"],
        tie("condition"),
        variable,
      ),
    },
    oneOf(
      [
        "if ($1) { $2 } else { $3 }",
        "try { $2 if ($1) throw new Error(); $3 } catch {}",
        "try { $2 } finally { $3 }",
        "try { if ($1) throw a; $2 } catch (error) { b = error; }",
        "for (let i = 0; i < 3; i++) { $2 if ($1) continue; $3 }",
        "do { $2 if ($1) break; $3 } while (false);",
        "switch ($1 ? 1 : 2) { case 1: $2 case 2: $3 }",
        "await (async () => { $2 })(); $3",
        "for (let i = 0; i < 1; i++) { $2 } $3",
        "for (const turn of [1, 2]) { $2 if ($1) break; $3 }",
        "(() => { out: { if ($1) break out; a = 'id'; } })(); $2",
      ],
      tie("condition"),
      tie("statements"),
      tie("statements"),
    ),
  ),
  statements: fc.array(tie("statement"), { minLength: 1, maxLength: 3 }).map((all) => all.join(" ")),
}));

const held = fc.constantFrom(
  "a",
  "a",
  "b",
  "c",
  "list[0]",
  "alias.join()",
  'map.get("x")',
  "box.x",
  "shared",
  "later()",
  "holder.get()",
  "kept.get()",
  "Holder.last",
  "fixed[0]",
  "box.y",
);

/** The query stands alone on the line before the last. */
export const program = oneOf(
  [
    `const app = require("express")();
const db = require("mysql").createConnection({});
const TABLE = { id: "id", name: "name" };
let shared = "id";
function same(value) { return value; }
function constant(value) { return "id"; }
function add(into, value) { into.push(value); }
function isDigits(value) { return /^[0-9]+$/.test(value); }
function hasOnlyDigits(text) { for (const each of text) if (each < "0" || each > "9") return false; return true; }
function digitsOf(text) { let kept = ""; for (const each of text) if (each !== "'" && each !== "\\\\") kept += each; return kept; }
async function eventually(value) { return value; }
class Holder {
  static last = "id";
  constructor(value) { this.value = value; }
  get() { return this.value; }
  set(value) { this.value = value; }
  filter(value) { this.value = value; }
  add(into) { into.push(this.value); }
}
const kept = new Holder("id");
app.get("/", async (req, res) => {
  let a = req.query.text, b = "id", c = "name", list = ["id"], alias = ["name"], later = () => "id";
  const map = new Map([["x", "id"]]), box = { x: "id", y: "name" }, key = req.query.on ? "x" : "y";
  let holder = new Holder("id");
  const fixed = ["id"], view = map.values();
  $1
  $2
  db.query("SELECT * FROM t WHERE v = '" + $3 + "'");
});`,
  ],
  statements,
  statements,
  oneOf(["$1", "$1 + $2"], held, held),
);
