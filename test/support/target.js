// A small faulty program with a reproducer, a fix and a test, for the tests of everything that runs evidence.
import { createTwoFilesPatch } from "diff";
import { proveFix, reproduce } from "../../src/pipeline/evidence.js";
import { newEngagement } from "./engagement.js";

export const SOURCE = [
  "exports.greet = (name) => {",
  '  if (name === "") throw new Error("no name");',
  '  return "<p>" + name + "</p>";',
  "};",
  "exports.version = 1;",
  "",
].join("\n");

export const TREE = {
  "app.js": SOURCE,
  "cli.js": 'console.log(require("./app.js").greet(process.argv[2]));\n',
};

const location = { path: "app.js", start_line: 3 };
export const FINDING = {
  title: "Markup in a name reaches the page",
  severity: "medium",
  cwes: ["CWE-79"],
  location,
  citations: [{ type: "code", ...location, quote: "name" }],
};

export const script = (body, name = "poc.js") => ({
  name,
  text: `const assert = require("node:assert");\nconst app = require("./app.js");\n${body}\n`,
});
export const FIRES = script('console.log("findgate:", app.greet("<b>").includes("<b>") ? "reproduced" : "refuted");');
export const SILENT = script('app.greet("Ada"); console.log("findgate: refuted");');
export const TEST = script(
  'console.log(app.greet("<i>")); assert.ok(!app.greet("<i>").includes("<i>"));',
  "regression.js",
);

export const diff = (path, before, after) =>
  createTwoFilesPatch(before === undefined ? "/dev/null" : `a/${path}`, `b/${path}`, before ?? "", after);
/** A patch that puts `expression` in the place of the name. */
export const patchTo = (expression) =>
  diff(
    "app.js",
    SOURCE,
    SOURCE.replace("+ name +", () => `+ ${expression} +`),
  );
export const FIX = patchTo('name.replaceAll("<", "&lt;")');

export const casesOf = (...names) => ({
  command: ["node", "cli.js"],
  cases: names.map((name) => ({ name, args: [name] })),
});

/** An engagement on `TREE` with the finding F-1. */
export async function newTarget({ files, threatModel } = {}) {
  const target = await newEngagement({ ...TREE, ...files }, { threatModel });
  await target.as("pattern_scout").storeFinding(FINDING);
  return {
    ...target,
    poc: (script, request) => reproduce(target.gate, { finding: "F-1", script, ...request }),
    prove: (request) => proveFix(target.gate, { finding: "F-1", patch: FIX, test: TEST, ...request }),
    verdict: async () => (await target.engagement.show("F-1")).verdict,
  };
}

export async function reproducedTarget(options) {
  const target = await newTarget(options);
  await target.poc(FIRES);
  return target;
}
