import { join } from "node:path";
import { expect, test } from "vitest";
import { scopeOf } from "../../src/source/threat-model.js";
import { parseThreatModelSpec, readThreatModelFile } from "../../src/source/threat-model-file.js";
import { scratch } from "../support/scratch.js";

const read = (name, contents) => readThreatModelFile(join(scratch({ [name]: contents }), name));

const DEFAULTS = { scope: { include: ["**"], exclude: [] }, sources: [], sinks: [], sanitizers: [] };
const WRITTEN = { description: "Café", scope: { exclude: ["test"] }, sinks: [{ function: "db.raw", weakness: "sql" }] };
const FORMS = {
  "model.json": JSON.stringify(WRITTEN, null, "\t"),
  "model.yaml":
    "description: Café\n\nscope:\n  exclude: [test]\nsources:\nsinks:\n- function: db.raw\n  weakness: sql\n",
};

test.each(Object.entries(FORMS))("reads %s however it was saved", async (name, text) => {
  const saved = [
    text,
    `\ufeff\n${text}\n\n`,
    text.replaceAll("\n", "\r\n"),
    text.replaceAll("\n", "\r"),
    Buffer.from(`\ufeff${text}`, "utf16le"),
    Buffer.from(text, "latin1"),
  ];
  const expected = { ...DEFAULTS, ...WRITTEN, scope: { include: ["**"], exclude: ["test"] } };
  for (const contents of saved) expect(await read(name, contents)).toEqual(expected);
});

test("an empty model has the defaults", async () => {
  expect(parseThreatModelSpec({}, "model")).toEqual(DEFAULTS);
  expect(await read("model.yaml", "# nothing yet\n")).toEqual(DEFAULTS);
});

test.each([
  ["m.yaml", "scope:\n  includes: [a]", "m.yaml:2:3: scope.includes: there is no such key; use include, exclude."],
  ["m.json", '{\n "__proto__": {}}', "m.json:2:2: __proto__: there is no such key"],
  ["m.json", '{"sinks": [],\n "sinks": []}', "m.json:2:2: Map keys must be unique"],
  ["m.json", '{"sinks": [,]}', "m.json:1:12: not valid JSON"],
  ["m.yaml", "sinks:\n- weakness: sql", "m.yaml:2:3: sinks[0].function: this key is missing; add it, as text."],
  ["m.yaml", "sinks:\n- {function: a, weakness: sqli}", "m.yaml:2:17: sinks[0].weakness: write one of sql, nosql"],
  ["m.yaml", "test_command: npm test", "m.yaml:1:1: test_command: write the command as a list of words"],
  ["m.yaml", "scope:\n  exclude:\n  - *.js", "m.yaml:3:5: a value that starts with * needs quotes"],
  ["m.yaml", "scope: {include: ['!a']}", "m.yaml:1:19: scope.include[0]: a pattern cannot be negated"],
  ["m.yaml", "scope:\n\tinclude: [a]", /m.yaml:2:1: Tabs are not allowed as indentation. Correct it there.$/],
  ["m.yaml", "scope:\n  exclude:\n  - !a", /m.yaml:3:5: .* or ! needs quotes/],
  ["m.yaml", "- a", "m.yaml:1:1: threat model: write it as keys with values."],
])("names the place and the fix in %s: %j", async (name, text, message) => {
  await expect(read(name, text)).rejects.toThrow(message);
});

test("scope takes globs, folders and endings", () => {
  const inScope = scopeOf({ scope: { include: ["./src/", "bin/*.{js,ts}"], exclude: ["*.min.js", "src\\vendor"] } });
  const inside = ["src/a.js", "src/.hidden/a\nb.js", "bin/run.ts", "src/lib/vendor/a.js"];
  const outside = ["srcs/a.js", "bin/run.py", "src/lib/a.min.js", "src/vendor/a.js"];
  expect([...inside, ...outside].filter(inScope)).toEqual(inside);
});
