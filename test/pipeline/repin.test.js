import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { APP, aFinding, newEngagement } from "../support/engagement.js";
import { commit, git, testWithGit } from "../support/git.js";
import { findProgram, PUBLIC_DATA, testNeeding, testWithPublicData } from "../support/needs.js";
import { aLog, aResult, dismiss, edit, importLogs, lastWord, places, repin, scanOf } from "../support/scans.js";
import { scratch, writeFiles } from "../support/scratch.js";

test("a person's judgement follows unchanged code, and ends when that code changes", async () => {
  const acme = await newEngagement();
  const reviews = [{}, { outcome: "regraded", severity: "low" }, { outcome: "remediated" }, { outcome: "confirmed" }];
  for (const review of reviews)
    await dismiss(acme, (await acme.as("pattern_scout").storeFinding(aFinding())).resource, review);
  const standing = async () =>
    (await acme.engagement.list()).findings.map((it) => [it.withheld, it.severity, it.verdict]);
  const before = await standing();

  writeFiles(acme.source, {
    "src/app.js": `// Ping\r\n${APP["src/app.js"].replaceAll("\n", "\r\n").replaceAll("  ", "\t")}`,
  });
  await repin(acme);
  expect(await standing()).toEqual(before);

  edit(acme, "src/app.js", "req.query.host", "req.body.host");
  await repin(acme);
  const open = [false, "high", "insufficient_evidence"];
  expect(await standing()).toEqual([open, open, before[2], before[3]]);
  expect(await lastWord(acme, "F-1")).toContain("closed as dismissed, but the code at the finding changed");
});

test("a finding closed as remediated reopens if a scan of later code still reports it", async () => {
  const acme = await newEngagement();
  await importLogs(acme, scanOf(APP, /exec\(/));
  await dismiss(acme, "F-1", { outcome: "remediated" });
  const later = { "src/app.js": `\n${APP["src/app.js"]}` };
  writeFiles(acme.source, later);
  await repin(acme);
  await importLogs(acme, scanOf(APP, /exec\(/));
  expect(await places(acme)).toEqual(["F-1 src/app.js:6 withheld"]);
  await importLogs(acme, scanOf(later, /exec\(/));
  expect(await places(acme)).toEqual(["F-1 src/app.js:6"]);
});

test("a message may name other lines after a shift, but another advisory is another finding", async () => {
  const acme = await newEngagement();
  const logOf = (line, advisory) =>
    aLog([
      aResult({ line, text: `Tainted at line ${line - 1} (app.js:${line}:3)` }),
      aResult({ line, ruleId: "R2", text: advisory }),
    ]);
  await importLogs(acme, logOf(5, "CVE-2020-1"));
  edit(acme, "src/app.js", /^/, "\n");
  await repin(acme);
  expect(await importLogs(acme, logOf(6, "CVE-2020-2"))).toMatchObject({ merged: 1, stored: 1, absent: ["F-2"] });
});

test("an ambiguous match leaves the old finding open and unprovable, and the result new", async () => {
  const files = { "a.py": "def f(x):\n    eval(x)\n    eval(x)\n" };
  const later = { "a.py": "def f(x):\n    eval(x)\n" };
  const acme = await newEngagement(files);
  await importLogs(acme, scanOf(files, /eval/));
  await dismiss(acme, "F-1");
  writeFiles(acme.source, later);
  expect(await repin(acme)).toMatchObject({ lost: ["F-1", "F-2"], reopened: [{ finding: "F-1" }] });
  expect(await importLogs(acme, scanOf(later, /eval/))).toMatchObject({ stored: 1, absent: ["F-1", "F-2"] });
  expect(await acme.engagement.show("F-1")).toMatchObject({
    withheld: false,
    code: null,
    marks: [{ code: "code_ambiguous" }, { code: "absent" }],
  });
});

test.each([true, false])(
  "a scan imported before the repin finds its findings after it (snippets: %s)",
  async (snippets) => {
    const acme = await newEngagement();
    await importLogs(acme, scanOf(APP, /exec\(/, { snippets }));
    const later = { "src/app.js": `\n${APP["src/app.js"].replace("res.end()", "exec(req.query.more)")}` };
    writeFiles(acme.source, later);
    const scan = scanOf(later, /exec\(/, { snippets });
    expect((await importLogs(acme, scan)).scans[0]).toMatchObject({ stored: 2, differing: 2 });
    await repin(acme);
    expect(await importLogs(acme, scan)).toMatchObject({ stored: 0, absent: ["F-2"] });
    for (const id of ["F-1", "F-3"]) expect((await acme.engagement.show(id)).marks).toEqual([]);
  },
);

testWithGit(
  "the command does nothing for the same files, follows a moved checkout, and refuses an empty one",
  async () => {
    const acme = await newEngagement();
    git(acme.source, "init", "--quiet");
    commit(acme.source);
    expect(acme.run(["repin", "--json"]).json.changed).toBe(false);
    const moved = scratch();
    expect(acme.run(["repin", "--source", moved])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("holds no files"),
    });
    cpSync(acme.source, moved, { recursive: true });
    writeFiles(moved, { "new.js": "" });
    expect(acme.run(["repin", "--source", moved, "--dry-run"]).stdout).toContain("0 files edited, 1 added");
    expect(acme.entries()).toHaveLength(1);

    rmSync(acme.source, { recursive: true });
    expect(acme.run(["repin", "--source", moved]).status).toBe(0);
    expect(acme.run(["status", "--json"]).json).toMatchObject({ tree: "unchanged", pinned: { files: 2 } });
  },
);

testWithGit("a scan of another commit is noticed, doubted, and marks nothing absent", async () => {
  const acme = await newEngagement();
  git(acme.source, "init", "--quiet");
  const pinned = commit(acme.source, { "new.js": "" });
  await repin(acme);
  const of = (revisionId, line) =>
    aLog([aResult({ line })], {
      versionControlProvenance: [{ repositoryUri: "https://example.invalid/a", revisionId }],
    });
  expect((await importLogs(acme, of(pinned, 5))).scans[0]).toMatchObject({ matching: 1, runs: [{ conclusive: true }] });
  const other = await importLogs(acme, of("f".repeat(40), 4));
  expect(other).toMatchObject({ absent: [], scans: [{ differing: 1, runs: [{ other_commit: "f".repeat(40) }] }] });
});

/** A project of functions that all hold the same dangerous line, and the changes that people make to one. */
const PROJECT = { "a.py": [0, 1, 2], "lib/b.py": [3, 4] };
const CHANGES = {
  add: (file, at, fresh) => file.functions.splice(at % (file.functions.length + 1), 0, fresh),
  remove: (file, at) => file.functions.length > 1 && file.functions.splice(at % file.functions.length, 1),
  reverse: (file) => file.functions.reverse(),
  pad: (file, at) => Object.assign(file, { header: `import m${at}\n`.repeat(at % 4) }),
  crlf: (file) => Object.assign(file, { end: file.end === "\n" ? "\r\n" : "\n" }),
  indent: (file) => Object.assign(file, { indent: file.indent === "\t" ? "    " : "\t" }),
  rename: (file, _, fresh) => Object.assign(file, { path: `moved${fresh}/file${fresh}.py` }),
};

function render({ header, functions, indent, end }) {
  const body = functions.map((id) => `def f${id}(x):\n${indent}eval(x)\n${indent}return ${id}\n\n`);
  return (header + body.join("")).replaceAll("\n", end);
}

testWithGit("over generated histories, each finding stays with its own function", async () => {
  const change = fc.tuple(fc.constantFrom(...Object.keys(CHANGES)), fc.nat(1), fc.nat(9));
  const history = fc.array(fc.array(change, { minLength: 1, maxLength: 2 }), { minLength: 4, maxLength: 4 });
  for (const commits of fc.sample(history, 6)) {
    const files = Object.entries(PROJECT).map(([path, ids]) => ({
      path,
      functions: [...ids],
      header: "",
      indent: "\t",
      end: "\n",
    }));
    const contents = () => Object.fromEntries(files.map((file) => [file.path, render(file)]));
    const acme = await newEngagement(contents());
    git(acme.source, "init", "--quiet");
    commit(acme.source);
    await importLogs(acme, scanOf(contents(), /eval/));
    for (const id of ["F-1", "F-4"]) await dismiss(acme, id);
    const owners = new Map([0, 1, 2, 3, 4].map((id) => [id, `F-${id + 1}`]));
    let fresh = 5;

    for (const [round, changes] of commits.entries()) {
      git(acme.source, "rm", "-r", "--quiet", ".");
      for (const [name, file, at] of changes) CHANGES[name](files[file], at, fresh++);
      commit(acme.source, contents());
      await repin(acme);
      await importLogs(acme, scanOf(contents(), /eval/, { root: `/ci/${round}/` }));

      const { findings } = await acme.engagement.list();
      const details = await Promise.all(findings.map(({ id }) => acme.engagement.show(id)));
      const live = details.filter(({ marks }) => marks.length === 0);
      expect(live).toHaveLength(files.flatMap(({ functions }) => functions).length);
      for (const { id, location, withheld } of live) {
        const owner = Number(/\d+/.exec(contents()[location.path].split("\n")[location.start_line - 2])[0]);
        if (!owners.has(owner)) owners.set(owner, id);
        expect([id, withheld], JSON.stringify(commits)).toEqual([owners.get(owner), owner === 0 || owner === 3]);
      }
    }
  }
});

const SCANNERS = {
  bandit: {
    args: ["-q", "-r", ".", "-f", "sarif"],
    path: "app.py",
    unit: (name) => `def ${name}(text):\n    return eval(text)\n\n`,
  },
  flawfinder: {
    args: ["--sarif", "."],
    path: "app.c",
    unit: (name) => `void ${name}(char *to, char *from) {\n  strcpy(to, from); }\n\n`,
  },
};

for (const [name, { args, path, unit }] of Object.entries(SCANNERS)) {
  testNeeding(findProgram(name), name)(`${name}, before and after: look-alikes keep their own triage`, async () => {
    const acme = await newEngagement({ [path]: unit("trusted") + unit("exposed") });
    const scan = () => spawnSync(name, args, { cwd: acme.source }).stdout;
    expect((await importLogs(acme, scan())).scans[0]).toMatchObject({ stored: 2, matching: 2 });
    await dismiss(acme, "F-1");

    rmSync(join(acme.source, path));
    writeFiles(acme.source, {
      [`src/${path}`]: ["added", "exposed", "trusted"].map(unit).join("").replaceAll("\n", "\r\n"),
    });
    await repin(acme);
    expect(await importLogs(acme, scan())).toMatchObject({ stored: 1, merged: 2, absent: [] });
    expect(await places(acme)).toEqual([`F-1 src/${path}:8 withheld`, `F-2 src/${path}:5`, `F-3 src/${path}:2`]);
  });
}

testWithPublicData(
  "the semgrep pair: moved and renamed results merge, new ones are new, resolved ones absent",
  async () => {
    const [before, after] = ["before", "after"].map((name) =>
      readFileSync(join(PUBLIC_DATA, `sarif/semgrep-rescan-${name}.sarif`)),
    );
    // The scanned code is not published with the logs, so it is put together from their snippets.
    const treeOf = (log) => {
      const files = {};
      for (const { locations } of JSON.parse(log).runs[0].results) {
        const { artifactLocation, region } = locations[0].physicalLocation;
        files[artifactLocation.uri] ??= ["def cases():"];
        files[artifactLocation.uri][region.startLine - 1] = region.snippet.text;
      }
      return Object.fromEntries(Object.entries(files).map(([path, lines]) => [path, lines.join("\n")]));
    };
    const acme = await newEngagement(treeOf(before));
    expect(await importLogs(acme, before)).toMatchObject({ stored: 30 });
    rmSync(join(acme.source, "src"), { recursive: true });
    writeFiles(acme.source, treeOf(after));
    await repin(acme);
    expect(await importLogs(acme, after)).toMatchObject({ stored: 3, merged: 27, absent: ["F-8", "F-9", "F-10"] });
    expect(await importLogs(acme, before)).toMatchObject({ stored: 0, merged: 30 });

    const withoutCode = await newEngagement();
    await importLogs(withoutCode, before);
    expect(await importLogs(withoutCode, after)).toMatchObject({ stored: 8, merged: 22 });
  },
);
