import { join } from "node:path";
import { expect, test } from "vitest";
import { decodeBundle, encodeBundle, MAX_BUNDLE_BYTES, readBundle } from "../../src/policy/bundle.js";
import { scratch } from "../support/scratch.js";

const FILES = {
  "findgate.cedarschema": "entity Role;\n",
  "règles b.cedar": '// Révision\n@id("b")\npermit (principal, action, resource);\n',
  "a.cedar": "// nothing yet\n",
};

test.each([
  ["a BOM", (text) => `\ufeff${text}`],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR", (text) => text.replaceAll("\n", "\r")],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le")],
  ["UTF-16, big-endian", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["Latin-1", (text) => Buffer.from(text, "latin1")],
])("files saved with %s give the same bundle", async (_, save) => {
  const saved = Object.fromEntries(Object.entries(FILES).map(([name, text]) => [name.normalize("NFD"), save(text)]));
  expect(encodeBundle(await readBundle(scratch(saved)))).toEqual(encodeBundle(await readBundle(scratch(FILES))));
});

test("a bundle holds the policy files in order, and nothing else in the folder", async () => {
  const bundle = await readBundle(scratch({ ...FILES, "._a.cedar": "\0", "a.cedar~": "old", "README.md": "" }));
  expect(bundle.files.map((file) => file.name)).toEqual(["a.cedar", "règles b.cedar"]);
  expect(decodeBundle(encodeBundle(bundle))).toEqual(bundle);
});

test("the stored form is fixed", () => {
  const bytes = encodeBundle({ files: [{ text: "é\n", name: "a.cedar" }], schema: "s" });
  expect(Buffer.from(bytes).toString()).toBe('{"schema":"s","files":[{"name":"a.cedar","text":"é\\n"}]}');
});

test.each([
  ["no policies", { "findgate.cedarschema": "" }, /no \.cedar files/],
  ["no schema", { "a.cedar": "" }, /findgate\.cedarschema: there is no such file/],
  ["a policy that would be ignored", { ...FILES, "team/c.cedar": "" }, /team.c\.cedar is in a subfolder/],
  ["too much text", { ...FILES, "c.cedar": " ".repeat(MAX_BUNDLE_BYTES) }, /limit of 1 MiB/],
])("a folder with %s is refused", async (_, files, message) => {
  await expect(readBundle(scratch(files))).rejects.toThrow(message);
});

test("a missing folder is refused", async () => {
  await expect(readBundle(join(scratch(), "nowhere"))).rejects.toMatchObject({ code: "no-policies" });
});

test.each(["[]", '{"schema":"","files":[{}]}', '{"schema":"\\ud800","files":[]}'])("%s is not a bundle", (text) => {
  expect(() => decodeBundle(Buffer.from(text))).toThrow(/not one/);
});
