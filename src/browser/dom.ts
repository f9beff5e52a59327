import { printableLines } from "../text.js";

export type Child = Node | string | false | null | undefined | readonly Child[];

/**
 * An element. Strings only ever become text nodes, and marks that would reorder or hide text are made visible.
 * `name` is a tag with optional classes: `p.note.quiet`.
 */
export function h(name: string, ...children: Child[]): HTMLElement {
  const [tag = "div", ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  return fill(element, children);
}

/** Replaces an element's children. */
export function fill<E extends Element>(element: E, ...children: Child[]): E {
  element.replaceChildren();
  const append = (child: Child): void => {
    if (typeof child === "string") element.append(printableLines(child));
    else if (child instanceof Node) element.append(child);
    else if (child) child.forEach(append);
  };
  append(children);
  return element;
}

export function withAttributes<E extends Element>(element: E, attributes: Readonly<Record<string, string>>): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function button(classes: string, onClick: () => void, ...children: Child[]): HTMLElement {
  const element = withAttributes(h(`button.${classes}`, children), { type: "button" });
  element.addEventListener("click", onClick);
  return element;
}

export function table(headings: readonly string[], rows: readonly (readonly Child[])[]): HTMLElement {
  const head = h(
    "thead",
    h(
      "tr",
      headings.map((heading) => h("th", heading)),
    ),
  );
  return h(
    "table",
    head,
    h(
      "tbody",
      rows.map((cells) =>
        h(
          "tr",
          cells.map((cell) => h("td", cell)),
        ),
      ),
    ),
  );
}

export function pairs(list: readonly (readonly [string, Child])[]): HTMLElement {
  return h(
    "dl.pairs",
    list.map(([label, value]) => [h("dt", label), h("dd", value)]),
  );
}

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

/** Switches between light and dark. Until it is pressed, the page follows the system. */
export function themeButton(): HTMLElement {
  const { dataset } = document.documentElement;
  const toggle = (): void => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
  };
  return button("control", toggle, "Light / dark");
}
