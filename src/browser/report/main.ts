// The entry point of report.html.
import { formatTime, inWords } from "../../report/view.js";
import { button, type Child, count, fill, h, table, themeButton, withAttributes } from "../dom.js";
import { Filters } from "./filters.js";
import { findingDetail, severityBadge } from "./finding-detail.js";
import { FindingList } from "./finding-list.js";
import { type Item, ReportData } from "./report-data.js";
import { denialsSection, knowledgeSection, limitsSection, recordSection } from "./sections.js";
import { summary } from "./summary.js";

// On paper every matching finding gets a line, and this many get their details too.
const MAX_PRINTED_DETAILS = 200;

const data = new ReportData();
const pane = withAttributes(h("div.pane"), { role: "region", tabindex: "0", "aria-label": "Selected finding" });
const status = withAttributes(h("span"), { role: "status" });
const paper = h("div.paper");
const list = new FindingList(showFinding);
const filters = new Filters(data, applyFilters);
let selected: Item | undefined;

const keys = h("span.keys", h("kbd", "/"), " search ", h("kbd", "j"), h("kbd", "k"), " next and previous");
const workbench = h("div.workbench", h("div.index", list.element, h("p.status", status, keys)), pane);
const sections = [
  section("Findings", [filters.element, workbench, paper]),
  section("Denied attempts", denialsSection(data)),
  section("Limits", limitsSection(data)),
  section("Chains and knowledge", knowledgeSection(data)),
  section("Record", recordSection(data)),
];

function section(name: string, body: Child): { name: string; tab: HTMLElement; panel: HTMLElement } {
  const panel = withAttributes(h("section.panel", h("h2", name), body), { "aria-label": name });
  return { name, tab: button("tab", () => open(name), name), panel };
}

function open(wanted: string): void {
  for (const { name, tab, panel } of sections) {
    tab.setAttribute("aria-current", String(name === wanted));
    panel.classList.toggle("open", name === wanted);
  }
}

function showFinding(item: Item | undefined): void {
  selected = item;
  const nothing = data.items.length === 0 ? "No finding was stored." : "No finding matches.";
  fill(pane, item ? findingDetail(item, data) : h("p.quiet", nothing)).scrollTop = 0;
}

function applyFilters(): void {
  const matches = filters.matches();
  fill(status, `${count(matches.length)} of ${count(data.items.length)} findings`);
  list.show(matches, selected);
}

/** `report.html#F-12` opens that finding. */
function followLink(): void {
  const item = data.items.find(({ id }) => `#${id}` === location.hash);
  if (!item) return;
  open("Findings");
  selected = item;
  filters.choose({});
  list.element.focus();
}

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  if (event.target === filters.search) {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    list.element.focus();
  } else if (event.key === "/") {
    open("Findings");
    filters.search.focus();
  } else if (event.key === "j" || event.key === "k") {
    open("Findings");
    list.move(event.key === "j" ? 1 : -1);
  } else if (event.key === "Enter" && event.target === list.element) {
    pane.focus();
  } else if (event.key === "Escape" && event.target === pane) {
    list.element.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function layOutForPaper(): void {
  const matches = filters.matches();
  const rows = matches.map((item) => [
    item.id,
    severityBadge(item),
    item.title,
    item.place,
    inWords(item.verdict) + (item.flags.includes("withheld") ? ", withheld" : ""),
  ]);
  const cut = matches.length > MAX_PRINTED_DETAILS ? ` Details follow for the first ${MAX_PRINTED_DETAILS}.` : "";
  fill(
    paper,
    h("p.quiet", `${status.textContent} match the filters.${cut}`),
    table(["Id", "Severity", "Title", "Place", "Verdict"], rows),
    matches.slice(0, MAX_PRINTED_DETAILS).map((item) => findingDetail(item, data)),
  );
}

const { engagement, time } = data.overview;
document.body.prepend(
  h(
    "header.masthead",
    h(
      "div",
      h("p.brand", "findgate audit report"),
      h("h1", engagement, " ", h("span.quiet", `as of ${formatTime(time)}`)),
    ),
    themeButton(),
    button("control", () => print(), "Print"),
  ),
  h(
    "main",
    summary(data.overview, {
      open,
      filter(choice) {
        open("Findings");
        filters.choose(choice);
      },
    }),
    h(
      "nav",
      sections.map(({ tab }) => tab),
    ),
    sections.map(({ panel }) => panel),
  ),
);
open("Findings");
applyFilters();
followLink();
addEventListener("hashchange", followLink);
// A link to where the address already points changes no hash.
addEventListener(
  "click",
  ({ target }) => target instanceof HTMLAnchorElement && target.hash === location.hash && followLink(),
);
addEventListener("keydown", onKey);
addEventListener("beforeprint", layOutForPaper);
addEventListener("afterprint", () => fill(paper));
