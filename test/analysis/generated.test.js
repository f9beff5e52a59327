import { execFileSync } from "node:child_process";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { findProgram, testNeeding } from "../support/needs.js";
import { analyse } from "./cases.js";
import { program as javascript } from "./generated-javascript.js";
import { program as python } from "./generated-python.js";
import { MARK } from "./generated-support.js";

const PROGRAMS = Number(process.env.FINDGATE_TEST_PROGRAMS ?? 2_000);
vi.setConfig({ testTimeout: 100 * PROGRAMS });

// Express gives a list for a parameter that is sent twice.
const TEXTS = [MARK, `1${MARK}`, `1\n${MARK}`, `${MARK}a`, `'${MARK}`, [MARK], ["1", MARK], "id", "1"];

/** Runs the handler on every input in turn, as one server would. */
async function markArrives(source) {
  const queries = [];
  let handler;
  const modules = {
    express: () => ({
      get(_path, given) {
        handler = given;
      },
    }),
    mysql: { createConnection: () => ({ query: (sql) => queries.push(sql) }) },
  };
  runInNewContext(source, { require: (name) => modules[name] });
  for (const text of TEXTS) {
    for (const on of ["1", undefined]) {
      try {
        await handler({ query: { text: structuredClone(text), on } }, { status() {} });
      } catch {
        // A request that throws is answered with an error, and the server goes on.
      }
    }
  }
  return queries.some((sql) => sql.includes(MARK));
}

const PYTHON_SERVER = `
import json, resource, sys, types
resource.setrlimit(resource.RLIMIT_DATA, (1 << 28, 1 << 28))  # Nested loops can double a string without end.
sources, texts, mark = json.load(sys.stdin)
flask = sys.modules["flask"] = types.SimpleNamespace(app=types.SimpleNamespace(route=lambda path: lambda view: view), request=types.SimpleNamespace())
def mark_arrives(source):
    queries, module = [], {}
    flask.db = types.SimpleNamespace(execute=queries.append)
    try: exec(source, module)
    except SyntaxError: return False  # Python forbids := in some places.
    for text in texts:
        for on in ("1", None):
            flask.request.args = {"text": text, "on": on}
            try: module["route"]()
            except Exception: pass
    return any(mark in sql for sql in queries)
json.dump([mark_arrives(source) for source in sources], sys.stdout)`;

/** Each program is a tree of its own, or what one does to a name would keep all others from being proved. */
async function provenAmong(sources, path) {
  const proven = [];
  for (const source of sources) {
    const { analysis } = await analyse({ [path]: source });
    const location = { path, start_line: source.split("\n").length - 1 };
    if (analysis.prove({ location, cwes: ["CWE-89"] }).proven) proven.push(source);
  }
  return proven;
}

async function expectSound(sources, path, reached) {
  const vulnerable = sources.filter((_, index) => reached[index]);
  const unsound = await provenAmong(vulnerable, path);
  expect(unsound.sort((a, b) => a.length - b.length).slice(0, 3)).toEqual([]);

  // Neither side may be idle, or the property would hold for nothing.
  expect(vulnerable.length).toBeGreaterThan(PROGRAMS / 25);
  const others = sources.filter((_, index) => !reached[index]).slice(0, 50);
  expect((await provenAmong(others, path)).length).toBeGreaterThan(20);
}

test("no JavaScript sink is proved safe that marked input reaches when the program runs", async () => {
  const sources = fc.sample(javascript, PROGRAMS);
  const reached = [];
  for (const source of sources) reached.push(await markArrives(source));
  await expectSound(sources, "app.js", reached);
});

testNeeding(findProgram("python3"), "python3")("nor is a Python one", async () => {
  const sources = fc.sample(python, PROGRAMS);
  const input = JSON.stringify([sources, TEXTS.flat(), MARK]);
  await expectSound(sources, "app.py", JSON.parse(execFileSync("python3", ["-I", "-c", PYTHON_SERVER], { input })));
});
