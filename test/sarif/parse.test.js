import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { checkSarif, MAX_SARIF_BYTES, parseSarif } from "../../src/sarif/parse.js";
import { logOf } from "./logs.js";

const log = logOf([{ message: { text: "Requête “non” échappée" } }]);
const pretty = JSON.stringify(log, null, 2);
const parse = (contents) => parseSarif(Buffer.from(contents), "scan.sarif");

test.each([
  ["UTF-8 with a BOM", `\ufeff${pretty}`],
  ["CRLF and blank lines", `\r\n\r\n${pretty.replaceAll("\n", "\r\n")}\r\n\r\n`],
  ["UTF-16LE with a BOM", Buffer.from(`\ufeff${pretty}`, "utf16le")],
  ["UTF-16LE without one", Buffer.from(pretty, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${pretty}`, "utf16le").swap16()],
  ["Windows-1252", Buffer.from(pretty.replace("“", "\x93").replace("”", "\x94"), "latin1")],
])("reads a log saved as %s", (_, contents) => {
  expect(parse(contents)).toEqual(log);
});

test.each(["1.0.0", "2.0.0", "2.0.0-csd.2.beta.2018-10-10", "2.1.1", "3.0"])(
  "refuses version %s by name",
  (version) => {
    expect(() => parse(JSON.stringify({ ...log, version }))).toThrow(
      expect.objectContaining({
        code: "unsupported-sarif-version",
        message: expect.stringContaining(`version ${version},`),
      }),
    );
  },
);

test("takes the version from $schema when the log names none", () => {
  const withSchema = (version) => JSON.stringify({ $schema: `https://example.com/sarif-${version}.json`, runs: [] });
  expect(parse(withSchema("2.1.0")).runs).toEqual([]);
  expect(() => parse(withSchema("1.0.0"))).toThrow("version 1.0.0");
});

test.each([
  [" \n", /it is empty\. Check that the scanner finished/],
  ["<?xml version='1.0'?><results/>", /it is XML or HTML\. Run the scanner again/],
  [gzipSync(pretty), /gzip archive\. Unpack/],
  ["[]", /top level is not a JSON object/],
  ['{"version":"1.90.0","results":[]}', /no "runs"/],
  ['{"runs":[]}', /names no "version"/],
  ['{"version":"2.1.0","runs":{}}', /"runs" is not an array/],
  ['{"version":"2.1.0","runs":[{},7]}', /runs\[1\] is not an object/],
  ['{"version":"2.1.0","runs":[{"results":{}}]}', /runs\[0\]\.results is not an array/],
  ['{"version":"2.1.0",\n"runs":[{"results":[', /scan\.sarif:2:21: not valid JSON \(it ends too early\)/],
  [`{"version":"2.1.0","runs":[],"x":${"[".repeat(50_000)}${"]".repeat(50_000)}}`, /deeper than the limit of 200/],
])("names the file, the cause and the fix (%#)", (contents, message) => {
  expect(() => parse(contents)).toThrow(message);
  expect(() => parse(contents)).toThrow(
    expect.objectContaining({ kind: "input", message: expect.stringMatching(/^scan\.sarif/) }),
  );
});

test("holds a log that is already parsed to the same depth", () => {
  const nested = (levels) => ({ ...log, x: JSON.parse("[".repeat(levels) + "]".repeat(levels)) });
  expect(checkSarif(nested(199), "scan")).toEqual(parse(JSON.stringify(nested(199))));
  expect(() => checkSarif(nested(200), "scan")).toThrow("deeper than the limit");
  expect(() => parse(JSON.stringify(nested(200)))).toThrow("deeper than the limit");
});

test("refuses a log above the size limit before decoding it", () => {
  expect(() => parseSarif(new Uint8Array(MAX_SARIF_BYTES + 1), "big.sarif")).toThrow(/big\.sarif .* 256 MiB/);
});
