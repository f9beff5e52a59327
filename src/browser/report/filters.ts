import { type Flag, inWords } from "../../report/view.js";
import { button, h, withAttributes } from "../dom.js";
import type { Item, ReportData } from "./report-data.js";

export type Choice = Partial<Record<"search" | "state" | "severity" | "verdict" | "foundBy", string>>;

const STATES: readonly (readonly [Flag | "handed-over", string])[] = [
  ["handed-over", "In the handoff"],
  ["withheld", "Withheld"],
  ["waiting", "Waiting for a person"],
  ["unreviewed", "Not reviewed"],
  ["denied", "With a denied attempt"],
];

/** The search box and the filters above the list of findings. */
export class Filters {
  readonly search = withAttributes(document.createElement("input"), {
    type: "search",
    class: "control",
    placeholder: "Search by title, path, rule, CWE or id",
    "aria-label": "Search",
    "aria-keyshortcuts": "/",
  });
  readonly element: HTMLElement;
  readonly #controls: Record<keyof Choice, HTMLInputElement | HTMLSelectElement>;
  readonly #items: readonly Item[];
  readonly #onChange: () => void;

  constructor({ overview, items }: ReportData, onChange: () => void) {
    const named = (value: string): readonly [string, string] => [value, inWords(value)];
    const finders = [...new Set(items.map(({ foundBy }) => foundBy))].sort();
    this.#items = items;
    this.#onChange = onChange;
    this.#controls = {
      search: this.search,
      state: select("State", "All findings", STATES),
      severity: select(
        "Severity",
        "Any severity",
        overview.severities.map(([severity]) => named(severity)),
      ),
      verdict: select(
        "Verdict",
        "Any verdict",
        overview.verdicts.map(([verdict]) => named(verdict)),
      ),
      foundBy: select(
        "Found by",
        "Found by anyone",
        finders.map((finder) => [finder, finder]),
      ),
    };
    const clear = button("control", () => this.choose({}), "Clear");
    this.element = withAttributes(h("div.filters", Object.values(this.#controls), clear), { role: "search" });
    this.element.addEventListener("input", onChange);
  }

  /** Sets these filters and clears the others. */
  choose(choice: Choice): void {
    const values = new Map(Object.entries(choice));
    for (const [name, control] of Object.entries(this.#controls)) control.value = values.get(name) ?? "";
    this.#onChange();
  }

  matches(): Item[] {
    const terms = this.search.value.normalize("NFC").toLowerCase().split(/\s+/).filter(Boolean);
    const state = this.#controls.state.value;
    const exact = (["severity", "verdict", "foundBy"] as const)
      .map((name) => ({ name, value: this.#controls[name].value }))
      .filter(({ value }) => value !== "");
    return this.#items.filter(
      (item) =>
        isInState(item, state) &&
        exact.every(({ name, value }) => item[name] === value) &&
        terms.every((term) => hasTerm(item, term)),
    );
  }
}

function isInState({ flags }: Item, state: string): boolean {
  if (state === "handed-over") return !flags.includes("withheld");
  return state === "" || flags.some((flag) => flag === state);
}

/** An id or CWE matches whole, so that `F-1` does not bring up `F-10`. */
function hasTerm({ words }: Item, term: string): boolean {
  return /^(f|cwe)-\d+$/.test(term) ? ` ${words} `.includes(` ${term} `) : words.includes(term);
}

function select(label: string, any: string, options: readonly (readonly [string, string])[]): HTMLSelectElement {
  const element = withAttributes(document.createElement("select"), { class: "control", "aria-label": label });
  for (const [value, text] of [["", any] as const, ...options])
    element.append(withAttributes(h("option", text), { value }));
  return element;
}
