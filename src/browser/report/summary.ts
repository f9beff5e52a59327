import { groupBy } from "../../maps.js";
import { inWords, type Overview } from "../../report/view.js";
import { truncate } from "../../text.js";
import { button, type Child, count, h } from "../dom.js";
import type { Choice } from "./filters.js";
import { VERDICT_TONES } from "./finding-detail.js";

export interface Navigation {
  filter(choice: Choice): void;
  open(section: "Denied attempts" | "Limits"): void;
}

const MAX_LINES = 4;
const MAX_WARNINGS = 6;
const MAX_WARNING_LENGTH = 300;

/** The first screen. Each figure leads to what it counts. */
export function summary(overview: Overview, go: Navigation): Child {
  const { handedOver, withheld, unreviewed, waiting, denied } = overview;
  const showLimits = (): void => go.open("Limits");
  const showDenials = (): void => go.open("Denied attempts");
  const showState = (state: string) => (): void => go.filter({ state });

  const severities = overview.severities.map(([severity, amount]) =>
    bar(severity, severity, amount, handedOver, () => go.filter({ severity, state: "handed-over" })),
  );
  const verdicts = overview.verdicts.map(([verdict, amount]) =>
    bar(inWords(verdict), VERDICT_TONES[verdict], amount, handedOver + withheld, () => go.filter({ verdict })),
  );
  const attempts = Array.from(
    groupBy(overview.denials, ({ principal, action }) => `${principal}: ${action}`),
    ([attempt, denials]) => [attempt, denials.reduce((sum, denial) => sum + denial.count, 0)] as const,
  ).sort(([, a], [, b]) => b - a);

  return [
    warnings(overview, showLimits),
    h(
      "div.summary",
      tile("In the handoff", handedOver, showState("handed-over"), severities),
      tile("Verdicts", handedOver + withheld, () => go.filter({}), verdicts),
      tile(
        "Withheld",
        withheld,
        showState("withheld"),
        lines(overview.authorities, "Nothing was kept out of the handoff."),
      ),
      tile("Denied attempts", denied, showDenials, lines(attempts, "The gate denied nothing.")),
      tile("Not reviewed", unreviewed, showState("unreviewed"), [
        h("p.quiet", "No advocate, reproducer or person has looked at these."),
        button("line", showState("waiting"), h("span", "Waiting for a person"), h("b", count(waiting))),
        button("line", showLimits, h("span", "Limits of this report"), h("b", count(overview.limits.length))),
      ]),
    ),
  ];
}

function warnings({ limits }: Overview, showAll: () => void): Child {
  const serious = limits.filter((limit) => limit.serious);
  const items = serious.slice(0, MAX_WARNINGS).map(({ message }) => h("li", truncate(message, MAX_WARNING_LENGTH)));
  const more =
    serious.length > MAX_WARNINGS && h("li", button("more", showAll, `And ${serious.length - MAX_WARNINGS} more`));
  return items.length > 0 && h("ul.warnings.notice.doubt", items, more);
}

function tile(label: string, amount: number, onClick: () => void, body: Child): HTMLElement {
  return h("section.tile", h("h2", button("figure", onClick, h("span", label), h("b", count(amount)))), body);
}

function bar(label: string, colour: string, amount: number, total: number, onClick: () => void): HTMLElement {
  const filled = h(`i.${colour}`);
  filled.style.width = amount === 0 ? "0" : `max(3px, ${(100 * amount) / total}%)`;
  return button("line.bar", onClick, h("span", label), h("span.track", filled), h("b", count(amount)));
}

function lines(counts: readonly (readonly [string, number])[], whenEmpty: string): Child {
  if (counts.length === 0) return h("p.quiet", whenEmpty);
  const rest = counts.slice(MAX_LINES).reduce((sum, [, amount]) => sum + amount, 0);
  const shown = rest > 0 ? [...counts.slice(0, MAX_LINES), ["Others", rest] as const] : counts;
  return shown.map(([label, amount]) => h("p.line", h("span", label), h("b", count(amount))));
}
