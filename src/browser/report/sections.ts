import { type Child, count, h, pairs, table } from "../dom.js";
import { badge, card, policyList } from "./finding-detail.js";
import type { ReportData } from "./report-data.js";

export function denialsSection(data: ReportData): Child {
  const { denials } = data.overview;
  if (denials.length === 0) return h("p.quiet", "The gate denied nothing.");
  return [
    h("p.quiet", "Requests that the gate refused. Each is in the journal, and none changed anything."),
    table(
      ["Principal", "Action", "Denied by", "Times", "First entry"],
      denials.map((group) => [
        group.principal,
        h("code", group.action),
        policyList(group.policies, data),
        count(group.count),
        String(group.firstSeq),
      ]),
    ),
  ];
}

export function limitsSection({ overview: { limits, scans } }: ReportData): Child {
  const rows = scans.map(({ name, tools, status, results }) => [
    tools.join(", "),
    name,
    badge(status, status === "complete" ? "good" : "bad"),
    count(results),
  ]);
  return [
    limits.map(({ message, serious }) => h(serious ? "p.notice.doubt" : "p.notice.plain", message)),
    limits.length === 0 &&
      h("p.quiet", "The journal records no gap. That is no proof that the code has no other fault."),
    scans.length > 0 && [h("h4", "Scans"), table(["Tool", "File", "Status", "Results"], rows)],
  ];
}

export function knowledgeSection({ overview: { knowledge } }: ReportData): Child {
  return knowledge.length > 0 ? knowledge.map(card) : h("p.quiet", "No attack chain or knowledge triple was recorded.");
}

export function recordSection({ overview }: ReportData): Child {
  return [
    pairs(overview.provenance.map(([label, value]) => [label, h("code", value)])),
    overview.authorities.length > 0 && [
      h("h4", "On whose word findings were withheld"),
      table(
        ["Authority", "Findings"],
        overview.authorities.map(([authority, amount]) => [authority, count(amount)]),
      ),
    ],
    h("h4", "Checking this report"),
    h(
      "p.prose",
      "This page is not signed: engagement-seed.json is. Check it against the journal with a public key that " +
        "reached you by another way, using this command or the verify.html in your own copy of findgate.",
    ),
    h("pre", "findgate verify --replay --key KEY.pub --seed engagement-seed.json"),
  ];
}
