import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Analysis } from "../../src/analysis/analysis.js";
import { pinTree } from "../../src/source/manifest.js";
import { parseThreatModelSpec } from "../../src/source/threat-model-file.js";
import { PinnedTree } from "../../src/source/tree.js";
import { scratch } from "../support/scratch.js";
import { MARK, program } from "./generated-programs.js";

const PROGRAMS = Number(process.env.FINDGATE_TEST_PROGRAMS ?? 600);

// Express gives a list for a parameter that is sent twice.
const TEXTS = [MARK, `1${MARK}`, `1\n${MARK}`, `${MARK}a`, `'${MARK}`, [MARK], ["1", MARK], "id", "1"];

/** Runs the handler on every input in turn, as one server would. */
function markArrives(source) {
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
        handler({ query: { text: structuredClone(text), on } }, { status() {} });
      } catch {
        // A request that throws is answered with an error, and the server goes on.
      }
    }
  }
  return queries.some((sql) => sql.includes(MARK));
}

test("the prover never calls a sink safe that marked input reaches when the program runs", async () => {
  const sources = fc.sample(program, PROGRAMS);
  const root = scratch(Object.fromEntries(sources.map((source, index) => [`p${index}.js`, source])));
  const { manifest } = await pinTree(root, { workspace: scratch() });
  const analysis = await Analysis.load(new PinnedTree(root, manifest), { ...parseThreatModelSpec({}, ""), manifest });

  const results = sources.map((source, index) => {
    const location = { path: `p${index}.js`, start_line: source.split("\n").length - 1 };
    return { source, reached: markArrives(source), proven: analysis.prove({ location, cwes: ["CWE-89"] }).proven };
  });

  const unsound = results.filter(({ reached, proven }) => reached && proven).map(({ source }) => source);
  expect(unsound.sort((a, b) => a.length - b.length).slice(0, 3)).toEqual([]);
  // Neither side may be idle, or the property would hold for nothing.
  expect(results.filter(({ reached }) => reached).length).toBeGreaterThan(PROGRAMS / 10);
  expect(results.filter(({ proven }) => proven).length).toBeGreaterThan(PROGRAMS / 10);
});
