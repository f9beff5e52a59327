import { expect, test } from "vitest";
import { filesFor } from "../../../src/pipeline/scanners/copy.js";
import { scannersOf } from "../../../src/pipeline/scanners/table.js";
import { sandboxProblem } from "../../../src/sandbox/run.js";
import { findProgram, testNeeding } from "../../support/needs.js";
import { builtIn, pinned, scan } from "./support.js";

const hasSandbox = (await sandboxProblem()) === undefined;
const testWith = (name) => testNeeding(hasSandbox && findProgram(name), `bubblewrap and ${name}`);

const utf16 = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
const latin1 = (text) => Buffer.from(text, "latin1");

test("scanners are chosen by the files that are there", async () => {
  const chosen = async (files) => {
    const tree = await pinned(files);
    return scannersOf().flatMap((row) => (filesFor(row, tree, tree.paths).length > 0 ? row.name : []));
  };
  expect(await chosen({ "a.ts": "", "package.json": "{}", "config.yml": "port: 1" })).toEqual(["eslint"]);
  expect(await chosen({ "x/a.py": "", "b.c": "" })).toEqual(["bandit", "ruff", "flawfinder", "cppcheck"]);
  expect(await chosen({ "k8s/pod.yaml": "apiVersion: v1\nkind: Pod" })).toEqual(["checkov", "trivy"]);
  expect(await chosen({ Containerfile: "FROM a" })).toEqual(["trivy"]);
  expect(await chosen({ "notes.txt": "" })).toEqual([]);
});

test("JSON and YAML files that are no infrastructure are not passed along with those that are", async () => {
  const tree = await pinned({ "main.tf": "", "a.tfvars": "", "pod.json": '{"apiVersion":"v1"}', "fr.json": "{}" });
  expect(filesFor(builtIn("checkov"), tree, tree.paths)).toEqual(["a.tfvars", "main.tf", "pod.json"]);
});

test("an operator's scanner replaces the built-in one of its name", () => {
  const own = { name: "bandit", command: ["other"], files: ["*.py"] };
  expect(scannersOf([own]).filter(({ name }) => name === "bandit")).toEqual([own]);
});

testWith("eslint")("ESLint obeys nothing in the audited tree", async () => {
  const takeOver = "process.exit(0);";
  const tree = await pinned({
    "eslint.config.js": takeOver,
    "sub/eslint.config.js": takeOver,
    ".eslintrc.json": '{ "root": true, "ignorePatterns": ["*"] }',
    ".eslintignore": "*",
    "eslint-suppressions.json": '{ "sub/a.js": { "security/detect-eval-with-expression": { "count": 9 } } }',
    "sub/a.js": "/* eslint-disable */\neval(x); // eslint-disable-line\n",
    "rules.js": '/* eslint security/detect-eval-with-expression: "off" */\neval(x);\n',
    ".hidden/é b.mjs": utf16("import a from 'a';\neval(a);\n"),
    "sloppy.js": "with (x) eval(y);\nreturn;\n",
    "view.jsx": "export default <b>{eval(x)}</b>;\n",
    "typed.ts": "// @ts-nocheck\nconst a: string = eval(x as string);\n",
  });
  const { status, hits, results, recorded } = await scan(builtIn("eslint"), tree);
  expect(status).toBe("complete");
  expect(hits.map((hit) => hit.replace("security/detect-eval-with-expression ", ""))).toEqual([
    ".hidden/é b.mjs:2",
    "rules.js:2",
    "sloppy.js:1",
    "sub/a.js:2",
    "typed.ts:2",
    "view.jsx:1",
  ]);
  expect(results.some(({ suppressed }) => suppressed)).toBe(false);
  expect(recorded.version).toMatch(/^v\d+\.\d+/);
});

testWith("eslint")("a file that ESLint cannot parse is a gap, and the other results are kept", async () => {
  const run = await scan(builtIn("eslint"), await pinned({ "a.js": "eval(x)", "b.js": "function {" }));
  expect(run.status).not.toBe("complete");
  expect(run.problems.join()).toContain("b.js");
  expect(run.hits).toHaveLength(1);
});

const SHELL = "import os\nos.system('ls ' + x)  # nosec # noqa\n";
const PYTHON_TREE = {
  ".bandit": "[bandit]\nskips = B605\n",
  "pkg.py/.bandit": "[bandit]\nskips = B605\n",
  "pyproject.toml": '[tool.ruff]\nexclude = ["*"]\n[tool.bandit]\nskips = ["B605"]\n',
  "ruff.toml": 'exclude = ["*"]\n',
  "bandit/__init__.py": "raise SystemExit(0)\n",
  "sitecustomize.py": "raise SystemExit(0)\n",
  "a.py": SHELL,
  "build/é b.py": utf16(SHELL),
  ".tox/c.py": latin1("# ruff: noqa coding: latin-1\nimport os; os.system('café' + x)\n"),
  "broken.py": "def (:\n",
};
const PYTHON_HITS = [".tox/c.py:2", "a.py:2", "build/é b.py:2"];

async function expectPythonHits(name, rule) {
  const { status, problems, hits } = await scan(builtIn(name), await pinned(PYTHON_TREE));
  expect(hits.filter((hit) => hit.startsWith(rule))).toEqual(PYTHON_HITS.map((place) => `${rule} ${place}`));
  expect(status).toBe("partial");
  expect(problems).toEqual([expect.stringContaining("broken.py")]);
}

testWith("bandit")("Bandit obeys nothing in the audited tree", () => expectPythonHits("bandit", "B605"));
testWith("ruff")("Ruff obeys nothing in the audited tree", () => expectPythonHits("ruff", "S605"));

const OVERFLOW = "void f(void) { char b[4];\n// cppcheck-suppress getsCalled\ngets(b); /* Flawfinder: ignore */ }\n";
const C_TREE = { "a.c": OVERFLOW, ".hidden/b.c": utf16(OVERFLOW), "c.c": latin1(`/* café */ ${OVERFLOW}`) };
const C_HITS = [".hidden/b.c:3", "a.c:3", "c.c:3"];

testWith("flawfinder")("Flawfinder obeys nothing in the audited tree", async () => {
  const { status, hits } = await scan(builtIn("flawfinder"), await pinned(C_TREE));
  expect(status).toBe("complete");
  expect(hits).toEqual(expect.arrayContaining(C_HITS.map((place) => `FF1014 ${place}`)));
});

testWith("cppcheck")("Cppcheck obeys nothing in the audited tree", async () => {
  const { problems, hits } = await scan(builtIn("cppcheck"), await pinned({ ...C_TREE, "broken.c": "void g({ ;" }));
  expect(hits).toEqual(expect.arrayContaining(C_HITS.map((place) => `getsCalled ${place}`)));
  expect(problems).toEqual([expect.stringContaining("broken.c")]);
});

const OPEN_PORT = `#trivy:ignore:*
resource "aws_security_group" "open" {
  #checkov:skip=CKV_AWS_24:trust me
  ingress {
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }
}
`;
const INFRASTRUCTURE_TREE = {
  ".checkov.yaml": "# apiVersion: 1\nskip-check: [CKV_AWS_24]\n",
  "trivy.yaml": "# apiVersion: 1\nseverity: [UNKNOWN]\n",
  ".trivyignore": "AVD-AWS-0107\n",
  "dev/main.tf": OPEN_PORT,
  ".hidden/main.tf": OPEN_PORT,
  "bad/broken.tf": 'resource "a" {{\n',
};

testWith("checkov")("Checkov obeys nothing in the audited tree", async () => {
  const { problems, hits, results } = await scan(builtIn("checkov"), await pinned(INFRASTRUCTURE_TREE));
  expect(hits).toEqual(expect.arrayContaining(["CKV_AWS_24 dev/main.tf:2", "CKV_AWS_24 .hidden/main.tf:2"]));
  expect(results.some(({ suppressed }) => suppressed)).toBe(false);
  expect(results[0].locations[0].region.snippet).toContain("#checkov:skip=CKV_AWS_24");
  expect(problems).toEqual([expect.stringContaining("bad/broken.tf")]);
});

testWith("trivy")("Trivy obeys nothing in the audited tree", async () => {
  const { problems, hits } = await scan(builtIn("trivy"), await pinned(INFRASTRUCTURE_TREE));
  expect(hits).toEqual(expect.arrayContaining(["AWS-0107 dev/main.tf:8", "AWS-0107 .hidden/main.tf:8"]));
  expect(problems).toEqual([expect.stringContaining("not scanned: bad/broken.tf")]);
});
