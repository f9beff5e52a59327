import { expect, test } from "vitest";
import { parseJson } from "../src/json.js";
import { decodeText, printable, printableLines } from "../src/text.js";

const text = '{"title": "café “€5”"}';
const utf16 = Buffer.from(text, "utf16le");
const utf32 = Buffer.from(new Uint32Array([0xfeff, ...[...text].map((c) => c.codePointAt(0))]).buffer);

test.each([
  ["UTF-8", Buffer.from(text)],
  ["UTF-8 with a mark", Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE with a mark", Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16LE without one", utf16],
  ["UTF-16BE without one", Buffer.from(utf16).swap16()],
  ["UTF-32LE", utf32],
  ["Windows-1252", Buffer.from('{"title": "caf\xe9 \x93\x805\x94"}', "latin1")],
])("text saved as %s is read as it was written", (_name, bytes) => {
  expect(decodeText(bytes).text).toBe(text);
});

test("escape sequences and reordering marks are shown, not obeyed", () => {
  expect(printable("a\x1b[2J\u202eb\n")).toBe("a\\u001b[2J\\u202eb\\u000a");
  expect(printableLines("a\r\n\tb\rc")).toBe("a\n\tb\\u000dc");
});

test("a JSON error names the file, line and column, and does not quote the text", () => {
  expect(() => parseJson('{\n "a": hunter2\n}', "scan.sarif")).toThrow(/^scan\.sarif:2:7: not valid JSON(?!.*hunter2)/);
  expect(() => parseJson('{"a": [1,', "cut.json")).toThrow(/ends too early/);
});
