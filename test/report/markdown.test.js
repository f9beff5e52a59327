import fc from "fast-check";
import { expect, test } from "vitest";
import { inline } from "../../src/report/markdown.js";
import { HOSTILE, hostileEngagement, reportOn, workedEngagement } from "./handoff.js";

/** The lines outside fenced code, where a fence ends as CommonMark says: at one that is at least as long. */
function proseLines(markdown) {
  let fence;
  return markdown.split("\n").filter((line) => {
    const found = line.match(/^ {0,3}(`{3,})\s*$/)?.[1];
    const wasInside = fence !== undefined;
    if (found && (!fence || found.length >= fence.length)) fence = fence ? undefined : found;
    return !wasInside && !found;
  });
}

const withoutEscapes = (text) => text.replace(/\\[!-~]/g, "·").replace(/&(amp|lt|gt);/g, "·");
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };
const asRendered = (text) =>
  text.replace(/\\([!-/:-@[-`{-~])|&\w+;/g, (entity, escaped) => escaped ?? ENTITIES[entity]);

test("report.md has the counts, the limits, each finding, and why any was withheld", async () => {
  const { markdown } = await reportOn(await workedEngagement());
  expect(markdown.match(/^#{2,3} .*/gm)).toEqual([
    "## Limits",
    "## Findings",
    "### F-4: Confirmed",
    "### F-3: Doubted",
    "### F-1: Untouched",
    "## Withheld findings",
    "### F-2: Dismissed",
    "## Denied attempts",
    "## Record",
  ]);
  expect(markdown).toContain("| 3 | 1 | 1 | 1 | 1 |");
  expect(markdown).toContain('```\n  exec("ping -c 1 " + req.query.host);\n```');
  expect(markdown).toContain(
    "Closed as dismissed by operator (name claimed): Only tests call it. Policy: withhold-closed-by-review.",
  );
  expect(markdown).toContain("| devils_advocate | advocate_finding | rebuttal-needs-proof | 1 |");
});

test("hostile text makes no markup, heading, table cell, link or terminal escape", async () => {
  const { markdown } = await reportOn(await hostileEngagement());
  const lines = proseLines(markdown).map(withoutEscapes);
  expect(lines.filter((line) => /[<[`~$@&]|:\/\/|www\.|^> *([-+=#>]|\d+\.)/.test(line))).toEqual([]);
  expect(lines.filter((line) => line.startsWith("#"))).toHaveLength(6 + HOSTILE.length);
  const denials = lines.slice(lines.indexOf("## Denied attempts")).filter((line) => line.startsWith("|"));
  expect(denials.map((line) => line.split("|").length)).toEqual(Array(2 + HOSTILE.length).fill(7));
  expect(markdown.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
});

test("escaped text renders as the text it was", () => {
  fc.assert(
    fc.property(fc.string({ unit: "grapheme-ascii" }), (text) => {
      const plain = text.replace(/\s+/g, " ").trim();
      expect(asRendered(inline(text))).toBe(plain);
      expect(withoutEscapes(inline(text))).not.toMatch(/[<>[\]*`|\\]|^[-+=]|\b_|_\b/);
    }),
  );
});
