// Constructs that are easy to lower wrongly, and those that the grammars read wrongly.
import { describe } from "vitest";
import { java, javascript, python } from "../languages.js";
import { casesIn } from "./files.js";

const either = { harmless: '"a"', hostile: "x" };

describe("Python", () => {
  const { proves, doubts, carries } = python;
  const run = (value) => `\ndb.execute("SELECT " + ${value})  # SINK`;
  carries("sql", either, {
    "a named conditional": `if (v := "b" if len(x) else VALUE):\n    pass${run("v")}`,
    "deleting an item": `items = ["b", "c", VALUE]\ndel (items[0])${run("items[1]")}`,
    "formatting in place": `v = "%s"\nv %= VALUE${run("v")}`,
    "a captured subject": `match VALUE:\n    case "b":\n        v = "b"\n    case other:\n        v = other${run("v")}`,
    "a manager in brackets": `with (open("a") as f):\n    v = VALUE${run("v")}`,
  });
  doubts("sql", {
    "a generator that is kept": `def keep(g):\n    return g\n---v = "a"\ng = keep(v for _ in [1])\nv = x${run('"".join(g)')}`,
    "an assignment through type()": `class Query:\n    ORDER = "id"\n    def sort(self, v):\n        type(self).ORDER = v\n---Query().sort(x)${run("Query.ORDER")}`,
    "a call in a deleted key": `v = "a"\ndel {}[(v := x)]${run("v")}`,
    "a global that a later function declares": `def use():\n    ${run("str(len(input()))").trim()}\ndef swap():\n    global len\n    len = str\n---pass`,
    "a sequence pattern of one item": `match [x]:\n    case v,:\n        pass\n    case _:\n        v = "a"${run("v")}`,
  });
  proves("sql", "envelope", {
    "a guard inside with open": `with open("a") as f:\n    if not x.isdigit():\n        raise ValueError()${run("x")}`,
  });
});

describe("JavaScript", () => {
  const { proves, doubts, finds, carries } = javascript;
  const run = (value) => `\ndb.query("SELECT " + ${value}); // SINK`;
  carries("sql", either, {
    "await before brackets": `const id = async (v) => v;\n---const v = await (id(VALUE));${run("v")}`,
  });
  finds("sql", { "a tag that only tidies": "db.query(String.raw`SELECT ${x}`); // SINK" });
  doubts("sql", {
    "a computed name in a class": `let v = "a";\nclass A { [v = x]() {} }${run("v")}`,
    "a function that answers through a callback": `const name = (r, done) => { done(null, r.query.a); };\n---const v = await require("util").promisify(name)(req);${run("v")}`,
  });
  proves("sql", "closed_set", { "a template without values": run("`a`") });
});

describe("TypeScript", () => {
  const { proves, doubts, finds, carries } = casesIn("src/app.ts", 'import { db } from "./db";');
  const route = (body) =>
    `export async function find(req: Request, n?: number[]) {\nconst x = req.params.p as string;\n${body}\n}`;
  const run = (value) => `db.query("SELECT " + ${value}); // SINK`;
  carries("sql", either, {
    "! after a sum": route(run("VALUE + n!.indexOf(1) * 2")),
    "a generic call after await": `const id = async <T,>(v: T) => v;\n${route(`const v = await id<string>(VALUE);\n${run("v")}`)}`,
    "as const and satisfies": route(`const o = { a: VALUE } as const satisfies object;\n${run("o.a")}`),
    "a parameter property": `class Q { constructor(private readonly v: string) {} text() { return this.v; } }\n${route(run("new Q(VALUE).text()"))}`,
    "a namespace": `namespace Q { export type T = string; export function id(v: T) { return v; } }\n${route(run("Q.id(VALUE)"))}`,
    "a namespace of types": `export namespace T { export interface A {} }\n${route(run("VALUE"))}`,
  });
  finds("sql", { "! before length": route(run("x + n!.length")) });
  proves("sql", "envelope", {
    "an enum": `enum Sort { Name = "name", Date = "date" }\n${route(`if (!Object.values(Sort).includes(x as Sort)) return;\n${run("x")}`)}`,
  });
  doubts("sql", {
    "a namespace's variable": `namespace Q { export let v = "a"; export const get = () => v; }\n${route(`Q.v = x;\n${run("Q.get()")}`)}`,
    "a var in a namespace": `var v = process.argv[2];\nnamespace Q { var v = "a"; }\n${run("v")}`,
    "merged namespaces": `namespace Q { export const v = process.argv[2]; }\nnamespace Q { export const w = "a"; }\n${route(run("Q.v"))}`,
    "a decorator before export": `@fill export class Q { v = "a"; }\n${route(run("new Q().v"))}`,
  });

  const CONFIG = {
    "tsconfig.json": '{ "extends": "./config/base", // the aliases\n}',
    "config/base.json": '{ "compilerOptions": { "baseUrl": "..", "paths": { "@lib/*": ["src/lib/*"] } } }',
    "src/lib/text.ts": "export const id = (v: string) => v;\nexport const COLUMNS = ['a'];",
  };
  carries("sql", either, {
    "an alias": [`import { id } from "@lib/text";\n${route(run("id(VALUE)"))}`, CONFIG],
    "a base folder": [`import { id } from "src/lib/text";\n${route(run("id(VALUE)"))}`, CONFIG],
  });
  doubts("sql", {
    "a list that is changed through an alias": [
      `import { COLUMNS } from "./lib/text";\n${route(run("COLUMNS[0]"))}`,
      {
        ...CONFIG,
        "src/other.ts": 'import { COLUMNS } from "@lib/text";\nexport const add = (v: string) => COLUMNS.unshift(v);',
      },
    ],
  });
  finds("command", {
    createRequire: `import { createRequire } from "node:module";\nconst require = createRequire(import.meta.url);\n${route('require("child_process").exec(x); // SINK')}`,
  });
});

describe("Java", () => {
  const { proves, doubts, finds, carries } = java;
  const run = (value) => `\ndb.executeQuery("SELECT " + ${value}); // SINK`;
  carries("sql", either, {
    "a record": `record Pair(String a, String b) {}\n---${run("new Pair(VALUE, x).a()")}`,
    "a compact constructor": `record Name(String a) { Name { a = a.trim(); } }\n---${run("new Name(VALUE).a()")}`,
    "a field with an initial value": `static class Box { private String v = "b"; void set(String n) { v = n; } String get() { return v; } }\n---Box b = new Box(); b.set(VALUE); new Box().set(x);${run("b.get()")}`,
    "an inherited field": [
      run("new Derived().echo(VALUE)"),
      {
        "shop/Derived.java":
          "package shop; class Base { String v; } class Derived extends Base { String echo(String n) { this.v = n; return v; } }",
      },
    ],
    "a switch expression": `String v = switch (x) { case "a" -> "b"; default -> { yield VALUE; } };${run("v")}`,
    "a text block": 'db.executeQuery("""\n  SELECT %s\n  """.formatted(VALUE)); // SINK',
  });
  finds("sql", {
    "two patterns of one name": `Object o = x;\nif (o instanceof String v) ${run("v").trim()}\nif (o instanceof Integer v) out.flush();`,
  });
  doubts("sql", {
    "a pattern that hides a field": `String v;\n---Object o = "a"; if (o instanceof String v) out.flush();${run("v")}`,
  });
  proves("sql", "sanitizer", { valueOf: run("Integer.valueOf(x)") });
});
