import type { Verdict } from "../../engagement/judgements.js";
import {
  type Card,
  type Event,
  type Excerpt,
  formatTime,
  inWords,
  type Row,
  type TaintPath,
  type Tone,
} from "../../report/view.js";
import { type Child, h, pairs, withAttributes } from "../dom.js";
import type { Item, ReportData } from "./report-data.js";

export const VERDICT_TONES: Record<Verdict, Tone> = {
  fixed: "good",
  false_positive: "plain",
  verified: "bad",
  not_verified: "doubt",
  insufficient_evidence: "plain",
};

const OUTCOME_TONES: Record<Event["outcome"], Tone> = { allowed: "good", denied: "bad", withheld: "plain" };

export function badge(text: string, tone: Tone): HTMLElement {
  return h(`span.badge.${tone}`, text);
}

export function severityBadge({ severity }: Row): HTMLElement {
  return h(`span.severity.${severity}`, severity);
}

/** What most needs saying about a finding in a list. */
export function stateBadge({ flags, verdict }: Row): Child {
  if (flags.includes("withheld")) return badge("withheld", "plain");
  if (flags.includes("waiting")) return badge("waiting", "doubt");
  return verdict !== "insufficient_evidence" && badge(inWords(verdict), VERDICT_TONES[verdict]);
}

export function findingDetail(item: Item, data: ReportData): HTMLElement {
  const detail = data.detail(item);
  const about = [item.place, ...item.cwes, [item.foundBy, item.rule].filter(Boolean).join(" ")];
  const head = h(
    "header",
    h(
      "p.badges",
      h("span.id", item.id),
      severityBadge(item),
      badge(inWords(item.verdict), VERDICT_TONES[item.verdict]),
    ),
    h("h3", item.title),
    h(
      "p.about",
      about.map((part) => h("span", part)),
    ),
  );
  if (!detail)
    return h("article.finding", head, h("p.notice.bad", "This file is cut short. Run findgate report again."));
  return h(
    "article.finding",
    head,
    detail.withheld && h("p.notice.plain", h("strong", "Withheld. "), detail.withheld),
    detail.cautions.map((caution) => h("p.notice.doubt", caution)),
    detail.description && h("p.prose", detail.description),
    detail.code && excerpt(detail.code),
    detail.paths.map(taintPath),
    detail.cards.length > 0 && [h("h4", "Evidence and judgements"), detail.cards.map(card)],
    h("h4", "Timeline"),
    h(
      "ol.timeline",
      detail.timeline.map((event) => timelineEvent(event, data)),
    ),
  );
}

export function card({ heading, badge: label, text, facts, quotes = [], findings }: Card): HTMLElement {
  const link = (id: string): HTMLElement => withAttributes(h("a.id", id), { href: `#${id}` });
  return h(
    "section.card",
    h("h5", heading, label && badge(label.text, label.tone)),
    text && h("p.prose", text),
    quotes.map(([caption, code]) => h("figure", h("figcaption", caption), h("pre", code))),
    facts && facts.length > 0 && pairs(facts),
    findings && h("p.badges", findings.map(link)),
  );
}

export function policyList(numbers: readonly number[], data: ReportData): HTMLElement[] {
  return data.policies(numbers).map(({ id, sentence }) => h("p.policy", h("code", id), " ", sentence));
}

function excerpt({ first, lines, from, to }: Excerpt): HTMLElement {
  const rows = lines.map((line, offset) => {
    const number = first + offset;
    return h(number >= from && number <= to ? "div.marked" : "div", h("span.number", String(number)), h("code", line));
  });
  return h("div.excerpt", rows);
}

function taintPath({ caption, steps }: TaintPath): Child {
  const rows = steps.map(({ place, note, code }) =>
    h("li", h("p", note, " ", h("span.place", place)), code && h("pre", code)),
  );
  return [h("h4", caption), h("ol.timeline.path", rows)];
}

function timelineEvent({ seq, time, who, what, outcome, policies, why, times }: Event, data: ReportData): HTMLElement {
  const tone = OUTCOME_TONES[outcome];
  return h(
    `li.${tone}`,
    h("p", h("strong", what), " by ", who, " ", badge(outcome, tone)),
    h("p.quiet", `Entry ${seq}, ${formatTime(time)}`, times > 1 && `, the last of ${times} alike`),
    why && h("p.policy", why),
    // The gate's answer to a denial has named the policies already.
    outcome !== "denied" && policyList(policies, data),
  );
}
