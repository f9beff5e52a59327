import { fill, h, withAttributes } from "../dom.js";
import { severityBadge, stateBadge } from "./finding-detail.js";
import type { Item } from "./report-data.js";

// Every row has this height (see list.css), so the visible ones follow from the scroll position alone.
const ROW_HEIGHT = 60;
const SPARE_ROWS = 8;

/** A list box that holds elements only for the rows in view, however many findings there are. */
export class FindingList {
  readonly element: HTMLElement;
  readonly #rows = h("div.rows");
  readonly #onSelect: (item: Item | undefined) => void;
  #items: readonly Item[] = [];
  #selected = -1;

  constructor(onSelect: (item: Item | undefined) => void) {
    this.#onSelect = onSelect;
    this.element = withAttributes(h("div.list", this.#rows), {
      role: "listbox",
      tabindex: "0",
      "aria-label": "Findings",
    });
    this.element.addEventListener("scroll", () => this.#draw());
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** Shows these findings, and selects `preferred` if it is among them, else the first. */
  show(items: readonly Item[], preferred: Item | undefined): void {
    this.#items = items;
    this.#rows.style.height = `${items.length * ROW_HEIGHT}px`;
    this.#select(preferred ? items.indexOf(preferred) : 0);
  }

  move(rows: number): void {
    this.#select(this.#selected + rows);
  }

  #select(index: number): void {
    const { element } = this;
    this.#selected = Math.min(Math.max(index, 0), this.#items.length - 1);
    const top = this.#selected * ROW_HEIGHT;
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + ROW_HEIGHT - element.clientHeight));
    element.setAttribute("aria-activedescendant", this.#selected < 0 ? "" : `row-${this.#selected}`);
    this.#draw();
    this.#onSelect(this.#items[this.#selected]);
  }

  #onKey(event: KeyboardEvent): void {
    const page = Math.max(1, Math.floor(this.element.clientHeight / ROW_HEIGHT) - 1);
    const all = this.#items.length;
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all };
    const rows = new Map(Object.entries(moves)).get(event.key);
    if (rows === undefined) return;
    event.preventDefault();
    this.move(rows);
  }

  #draw(): void {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const end = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
    this.#rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
    fill(
      this.#rows,
      this.#items.slice(first, end).map((item, offset) => this.#row(item, first + offset)),
    );
  }

  #row(item: Item, index: number): HTMLElement {
    const row = h(
      item.flags.includes("withheld") ? "div.row.withheld" : "div.row",
      severityBadge(item),
      h("span.title", item.title),
      h("span.id", item.id),
      h("span.place", item.place),
      stateBadge(item),
    );
    row.addEventListener("click", () => this.#select(index));
    return withAttributes(row, {
      id: `row-${index}`,
      role: "option",
      "aria-selected": String(index === this.#selected),
      "aria-posinset": String(index + 1),
      "aria-setsize": String(this.#items.length),
    });
  }
}
