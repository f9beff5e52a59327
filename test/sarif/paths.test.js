import { expect, test } from "vitest";
import { mapPaths } from "../../src/sarif/paths.js";
import { linesOf } from "../../src/sarif/region.js";
import { at, runOf } from "./logs.js";

const PINNED = [
  "100%.js",
  "a%20b.js",
  "index.js",
  "lib/db.js",
  "main.js",
  "src/app.js",
  "src/cafe\u0301 menu.js",
  "src/index.js",
];

function map(locations, { prefixes, bases, pinned = PINNED } = {}) {
  const run = runOf(
    locations.map((location) => ({ locations: [at(location)] })),
    { originalUriBaseIds: bases },
  );
  const { pathOf, ...rest } = mapPaths(run, pinned, prefixes);
  return { paths: run.results.map((result) => pathOf(result.locations[0].file)), ...rest };
}

test.each([
  ["src/app.js", "src/app.js"],
  ["./src//app.js", "src/app.js"],
  [".\\src\\app.js", "src/app.js"],
  ["src%5Capp.js", "src/app.js"],
  ["lib/../src/app.js", "src/app.js"],
  ["src/caf%C3%A9%20menu.js", "src/cafe\u0301 menu.js"],
  ["src/café menu.js", "src/cafe\u0301 menu.js"],
  ["100%.js", "100%.js"],
  ["a%20b.js", "a%20b.js"],
  ["a%2520b.js", "a%20b.js"],
  ["/home/ci/work/src/app.js", "src/app.js"],
  ["file:///home/ci/main.js", "main.js"],
  ["file:////src/app.js", "src/app.js"],
  ["file://src/app.js", "src/app.js"],
  ["file://./src/app.js", "src/app.js"],
  ["file://build-host/share/src/app.js", "src/app.js"],
  ["file:///C:/work/src/app.js", "src/app.js"],
  ["file:/c:/work/SRC/App.js", "src/app.js"],
  ["file:///c%3A/work/src/app.js", "src/app.js"],
  ["D:\\a\\work\\src\\app.js", "src/app.js"],
  ["SRC/App.js", undefined],
  ["../src/app.js", undefined],
  ["%2e%2e/src/app.js", undefined],
  ["other/src/app.js", undefined],
  ["app.js", undefined],
  [".", undefined],
  ["https://example.com/src/app.js", undefined],
  ["/home/ci/src/index.js", undefined],
  ["/home/ci/node_modules/left-pad/lib/db.js", undefined],
])("%s is %s", (uri, path) => {
  expect(map([uri]).paths).toEqual([path]);
});

test("the rest of a run settles a path that could be two files", () => {
  expect(map(["/ci/src/index.js", "/ci/lib/db.js"])).toMatchObject({
    paths: ["src/index.js", "lib/db.js"],
    inferredRoots: ["/ci/"],
  });
});

test("a look-alike in a build folder or elsewhere on the machine stays outside", () => {
  const { paths } = map(["/ci/src/app.js", "/ci/lib/db.js", "/ci/dist/lib/db.js", "/opt/tool/main.js"]);
  expect(paths).toEqual(["src/app.js", "lib/db.js", undefined, undefined]);
});

test("names that differ only in case or normal form are not guessed between", () => {
  expect(map(["C:/ci/a/readme", "C:/ci/a/README"], { pinned: ["a/README", "a/Readme"] }).paths).toEqual([
    undefined,
    "a/README",
  ]);
});

test("a prefix is stripped by whole folders, and overrides inference", () => {
  const prefixes = ["file:///ci/src", "packages\\web\\", "c:\\Work"];
  const uris = [
    "/ci/src/index.js",
    "/ci/src/gone/main.js",
    "packages/web/main.js",
    "packages/webmain.js",
    "C:/work/src/index.js",
  ];
  expect(map(uris, { prefixes }).paths).toEqual(["index.js", undefined, "main.js", undefined, "src/index.js"]);
});

test("a prefix that would help is suggested and not applied", () => {
  expect(map(["web/src/app.js", "web/main.js"])).toMatchObject({
    paths: [undefined, undefined],
    suggestedPrefix: "web/",
  });
});

test.each([
  ["undefined", {}, "src/index.js", "src/index.js"],
  ["chained", { BASE: { uri: "src/", uriBaseId: "ROOT" }, ROOT: {} }, "index.js", "src/index.js"],
  ["absolute", { BASE: { uri: "file:///ci/" } }, "src/index.js", "src/index.js"],
  ["absolute, below the root", { BASE: { uri: "file:///ci/src" } }, "app.js", "src/app.js"],
  ["absolute, and perhaps below the root", { BASE: { uri: "file:///ci/src/" } }, "index.js", undefined],
  ["nonsense", { BASE: { uri: "::::::/" } }, "src/app.js", "src/app.js"],
  ["circular", { BASE: { uri: "src/", uriBaseId: "BASE" } }, "app.js", "src/app.js"],
])("a base that is %s", (_, bases, uri, path) => {
  expect(map([{ uri, uriBaseId: "BASE" }], { bases }).paths).toEqual([path]);
});

test.each([
  [{ startLine: 2, charOffset: 0 }, [2, 2]],
  [{ charOffset: 0, charLength: 4 }, [1, 1]],
  [{ charOffset: 4, charLength: 5 }, [2, 3]],
  [{ charOffset: 10 }, [3, 3]],
  [{ byteOffset: 5 }, [1, 1]],
  [{ byteOffset: 6 }, [2, 2]],
  [{ charOffset: 11 }, undefined],
  [{}, undefined],
])("the region %j covers the lines %j", (region, lines) => {
  const text = "éé\r\nab\ncd\n";
  const found = linesOf(region, { text, bytes: Buffer.from(text) });
  expect(found && [found.startLine, found.endLine]).toEqual(lines);
});
