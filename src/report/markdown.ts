import { printable, printableLines } from "../text.js";
import { type Card, type Detail, formatTime, inWords, type Overview, type Row, type View } from "./view.js";

// Markup in CommonMark or on GitHub: an underscore only at the edge of a word, and what would begin a bare link.
const MARKUP = /[\\`*[\]|~#$@]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?<=\])\(|:(?=\/\/)|(?<=www)\./giu;
const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** report.md, in pieces. */
export function* renderMarkdown({ overview, findings }: View): Generator<string> {
  yield summary(overview);
  for (const [heading, withheld] of [
    ["Findings", false],
    ["Withheld findings", true],
  ] as const) {
    const members = findings.filter(({ row }) => row.flags.includes("withheld") === withheld);
    yield blocks(`## ${heading}`, members.length === 0 && "None.");
    for (const { row, detail } of members) yield finding(row, detail());
  }
  yield appendix(overview);
}

/** Text that stays text, on one line. */
export function inline(text: string): string {
  return printable(text.replace(/\s+/g, " ").trim())
    .replace(MARKUP, "\\$&")
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? character)
    .replace(/^(\d*)([-+=.):])/, "$1\\$2");
}

function summary(overview: Overview): string {
  const { engagement, time, handedOver, withheld, unreviewed, waiting, denied, limits, authorities } = overview;
  return blocks(
    `# Audit report: ${inline(engagement)}`,
    `As of ${formatTime(time)}. This file is not signed; engagement-seed.json is.`,
    table(
      ["In the handoff", "Withheld", "Not reviewed", "Waiting for a person", "Denied attempts"],
      [[handedOver, withheld, unreviewed, waiting, denied]],
    ),
    table(["Severity", "In the handoff"], overview.severities),
    table(
      ["Verdict", "Findings"],
      overview.verdicts.map(([verdict, count]) => [inWords(verdict), count]),
    ),
    table(["Withheld on the word of", "Findings"], authorities),
    "## Limits",
    list(limits.map(({ message }) => inline(message))) || "The journal records no gap.",
  );
}

function finding(row: Row, { withheld, cautions, description, code, paths, cards }: Detail): string {
  const about = [row.place, ...row.cwes, `found by ${row.foundBy}`, row.rule].filter(Boolean).map(inline);
  return blocks(
    `### ${row.id}: ${inline(row.title)}`,
    [`**${row.severity}**`, inWords(row.verdict), ...about].join(" · "),
    withheld && `**Withheld.** ${inline(withheld)}`,
    list(cautions.map(inline)),
    description && quotation(description),
    code && fenced(code.lines.slice(code.from - code.first, code.to - code.first + 1).join("\n")),
    ...paths.flatMap(({ caption, steps }) => [
      `**${inline(caption)}**`,
      steps.map(({ place, note }, index) => `${index + 1}. ${inline(`${place} ${note}`)}`).join("\n"),
    ]),
    ...cards.map(card),
  );
}

function card({ heading, badge, text, quotes = [], facts = [], findings }: Card): string {
  return blocks(
    `**${inline(heading)}**${badge ? `: ${inline(badge.text)}` : ""}`,
    text && quotation(text),
    ...quotes.flatMap(([caption, code]) => [inline(caption), fenced(code)]),
    list([
      ...facts.map(([label, value]) => inline(`${label}: ${value}`)),
      findings && `Findings: ${findings.join(", ")}`,
    ]),
  ).trimEnd();
}

function appendix({ denials, policies, scans, knowledge, provenance }: Overview): string {
  const denied = denials.map(({ principal, action, policies: numbers, count, firstSeq }) => {
    return [principal, action, numbers.map((number) => policies[number]?.id).join(", "), count, firstSeq];
  });
  return blocks(
    "## Denied attempts",
    table(["Principal", "Action", "Denied by", "Times", "First entry"], denied) || "None.",
    scans.length > 0 && "## Scans",
    table(
      ["Tool", "File", "Status", "Results"],
      scans.map(({ tools, name, status, results }) => [tools.join(", "), name, status, results]),
    ),
    knowledge.length > 0 && "## Chains and knowledge",
    ...knowledge.map(card),
    "## Record",
    list(provenance.map(([label, value]) => `${label}: ${inline(value)}`)),
    "To check the seed against the journal, with a public key that reached you by another way:",
    fenced("findgate verify --replay --key KEY.pub --seed engagement-seed.json"),
  ).slice(0, -1);
}

type Optional = string | false | undefined;

function blocks(...parts: Optional[]): string {
  return `${parts.filter(Boolean).join("\n\n")}\n\n`;
}

function list(items: readonly Optional[]): string {
  return items.flatMap((item) => (item ? `- ${item}` : [])).join("\n");
}

/** Nothing at all, if there are no rows. */
function table(headings: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  if (rows.length === 0) return "";
  const lines = [
    headings,
    headings.map(() => "---"),
    ...rows.map((cells) => cells.map((cell) => inline(String(cell)))),
  ];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function quotation(text: string): string {
  const lines = text.trim().split(/\r?\n/);
  return lines.map((line) => `> ${inline(line)}`.trimEnd()).join("\n");
}

/** The fence is longer than any run of backticks in the code, so the code cannot close it. */
function fenced(code: string): string {
  const longestRun = (code.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${printableLines(code)}\n${fence}`;
}
