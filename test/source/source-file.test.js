import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SourceFile } from "../../src/source/source-file.js";

const fileOf = (bytes) => new SourceFile("a.js", "", Buffer.from(bytes));
const utf32 = (text) => Buffer.from(Uint32Array.from([...text], (character) => character.codePointAt(0)).buffer);

const ENCODINGS = {
  "UTF-8": { mark: [], encode: (text) => Buffer.from(text) },
  "UTF-8 with a mark": { mark: [0xef, 0xbb, 0xbf], encode: (text) => Buffer.from(text) },
  "UTF-16LE": { mark: [0xff, 0xfe], encode: (text) => Buffer.from(text, "utf16le") },
  "UTF-16BE": { mark: [0xfe, 0xff], encode: (text) => Buffer.from(text, "utf16le").swap16() },
  "UTF-32LE": { mark: [0xff, 0xfe, 0, 0], encode: utf32 },
  "Latin-1": { mark: [], encode: (text) => Buffer.from(text, "latin1"), narrow: true },
  "Latin-1 behind a UTF-8 mark": {
    mark: [0xef, 0xbb, 0xbf],
    encode: (text) => Buffer.from(text, "latin1"),
    narrow: true,
  },
};

describe.each(Object.entries(ENCODINGS))("%s", (_, { mark, encode, narrow }) => {
  test("gives the right lines and byte ranges with any line ends", () => {
    const line = fc.string({
      unit: fc.constantFrom("a", " ", "\t", "é", ...(narrow ? [] : ["€", "😀"])),
      minLength: 1,
    });
    const lineEnd = fc.constantFrom("\n", "\r\n", "\r");
    fc.assert(
      fc.property(fc.array(fc.tuple(line, lineEnd)), line, lineEnd, (above, indent, end) => {
        const before = above.flat().join("") + indent;
        const quoted = `run( "é",${end}\tx )`;
        const file = fileOf([...mark, ...encode(`${before}${quoted};${end}`)]);
        const start = mark.length + encode(before).length;
        const first = above.length + 1;
        expect(file.lineCount).toBe(first + 1);
        expect(file.lineAt(before.length)).toBe(first);
        expect(file.lines(first, first + 1)).toBe(`${indent}run( "é",\n\tx );`);
        expect(file.locate(' run("é", x)\n', first, first + 1)).toEqual({ start, end: start + encode(quoted).length });
      }),
    );
  });
});

test("finds no quote that is blank, elsewhere, or in lines that do not exist", () => {
  const file = fileOf("one\ntwo😀");
  expect(file.locate("two", 2, 2)).toEqual({ start: 4, end: 7 });
  const misses = [
    [" \n", 1, 2],
    ["two", 1, 1],
    ["two", 2, 3],
    ["one", 0, 1],
    ["one", 2, 1],
    ["\ud83d", 2, 2],
  ];
  for (const miss of misses) expect(file.locate(...miss)).toBeUndefined();
  expect(fileOf("").lineCount).toBe(0);
});
