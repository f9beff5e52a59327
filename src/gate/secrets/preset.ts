import type { rules as presetRules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Span } from "./spans.js";

type Rule = (typeof presetRules)[number];
type RuleContext = Parameters<Rule["create"]>[0];
type Source = Parameters<NonNullable<ReturnType<Rule["create"]>["file"]>>[0];
type Report = Parameters<RuleContext["report"]>[0];

// With this rule, a comment in the scanned text could switch the others off.
const FILTER_COMMENTS = "@secretlint/secretlint-rule-filter-comments";

// The rules want no letter before a token, and would take the end of `\n` or `%3D` for one.
const ESCAPES = /\\[nrt]|%(?:20|22|3D)/g;

/** How far past the start of its reported range a rule's secret is sought. */
const REACH = 512;

/**
 * Loads secretlint's recommended rules and drives them directly. `@secretlint/core` keeps about a hundred profiler
 * marks for each text for ever, and searches them all each time, which a server cannot afford.
 */
export async function loadPreset(): Promise<(text: string) => Span[]> {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  const reports: Report[] = [];
  const context: RuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId, data) => ({ message: "", messageId: String(messageId), data }),
    report: (report) => reports.push(report),
    ignore: () => {},
  };
  const scanners = rules.filter((rule) => rule.meta.id !== FILTER_COMMENTS).map((rule) => rule.create(context, {}));

  return (text) => {
    const content = text.replace(ESCAPES, (sequence) => " ".repeat(sequence.length));
    // Given no file name, every rule is synchronous and reads only the content.
    const source = { content, ext: "", contentType: "text" } as Source;
    for (const scanner of scanners) scanner.file?.(source);
    return reports.splice(0).map((report) => spanOfReport(content, report));
  };
}

/** The AWS rule's range has the secret's length, but starts at the variable's name. Its message has the secret. */
function spanOfReport(content: string, { range: [start, end], message }: Report): Span {
  const secret = Object.values(message.data ?? {}).find((value) => String(value).length === end - start);
  const shift = typeof secret === "string" ? Math.max(0, content.slice(start, end + REACH).indexOf(secret)) : 0;
  return { start: start + shift, end: end + shift };
}
