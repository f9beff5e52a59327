import { BLOCK_SIZE, type Detail, type Overview, type Policy, type Row } from "../../report/view.js";

export interface Item extends Row {
  /** The position among all findings, most severe first. */
  readonly position: number;
  /** Everything that the search looks at, in lower case. */
  readonly words: string;
}

/** The report's data, which the page holds in inert `<script type="application/json">` elements. */
export class ReportData {
  readonly overview: Overview = JSON.parse(blocks("overview")[0]?.textContent ?? "");
  readonly items: readonly Item[] = blocks("rows")
    .flatMap((block): Row[] => JSON.parse(block.textContent ?? ""))
    .map((row, position) => ({ ...row, position, words: wordsOf(row) }));
  readonly #blocks = blocks("details");
  readonly #parsed = new Map<number, Detail[]>();

  detail({ position }: Item): Detail | undefined {
    const block = Math.floor(position / BLOCK_SIZE);
    const details: Detail[] = this.#parsed.get(block) ?? JSON.parse(this.#blocks[block]?.textContent ?? "[]");
    this.#parsed.set(block, details);
    return details[position % BLOCK_SIZE];
  }

  policies(numbers: readonly number[]): Policy[] {
    return numbers.flatMap((number) => this.overview.policies[number] ?? []);
  }
}

function blocks(name: string): Element[] {
  return [...document.querySelectorAll(`script[data-block="${name}"]`)];
}

function wordsOf({ id, title, place, cwes, foundBy, rule }: Row): string {
  return [id, title, place, ...cwes, foundBy, rule].join(" ").normalize("NFC").toLowerCase();
}
