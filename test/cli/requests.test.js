import fc from "fast-check";
import { expect, test } from "vitest";
import { readRequests } from "../../src/cli/requests.js";
import { Unreadable } from "../../src/gate/steps/parse.js";

const REQUESTS = [
  { action: "a", title: 'café “{[\\"' },
  { action: "b", list: [{ x: 1 }] },
];
const lines = REQUESTS.map((request) => JSON.stringify(request));

async function read(bytes, chunkSize = bytes.length) {
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
  }
  const requests = [];
  for await (const request of readRequests(chunks(), "in.jsonl")) requests.push(request);
  return requests;
}

const LAYOUTS = {
  "JSON Lines": `${lines.join("\n")}\n`,
  "JSON Lines with blank lines and no last line end": `\n  \n${lines.join("\n\n")}`,
  "an array on one line": JSON.stringify(REQUESTS),
  "an indented array": JSON.stringify(REQUESTS, null, 2),
  "an array with a request on each line": `[\n${lines.join(",\n")}\n]`,
  "indented objects, one after another": REQUESTS.map((request) => JSON.stringify(request, null, "\t")).join("\n"),
};

const ENCODINGS = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  (text) => Buffer.from(text.replace("“", "\x93"), "latin1"),
];

test.each(Object.entries(LAYOUTS))("%s: the same requests however it was saved or chunked", async (_name, text) => {
  const ways = [fc.constantFrom(...ENCODINGS), fc.constantFrom("\n", "\r\n", "\r"), fc.integer({ min: 1, max: 200 })];
  await fc.assert(
    fc.asyncProperty(...ways, async (encode, lineEnd, chunkSize) => {
      expect(await read(encode(text.replaceAll("\n", lineEnd)), chunkSize)).toEqual(REQUESTS);
    }),
  );
});

test.each([
  ["cut between values", '{"action": "x",', "2:16"],
  ["cut inside a string", '{"action": "x', "2:12"],
  ["a lone brace", "{", "2:2"],
  ["a lone bracket", "[1, 2", "2:6"],
  ["prose", "here you go:", "2:1"],
])("a line that is %s is named by its place, and swallows no other", async (_name, bad, place) => {
  const [first, unreadable, last] = await read(Buffer.from(`${lines[0]}\r\n${bad}\r\n${lines[1]}\r\n`), 1);

  expect([first, last]).toEqual(REQUESTS);
  expect(unreadable).toBeInstanceOf(Unreadable);
  expect(unreadable.problem).toContain(`in.jsonl:${place}: not valid JSON`);
});
