// What the reading actions share: pages, patterns and the courtesy of letting other callers in.
import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";

export function pageFields(usual: number, most: number) {
  return {
    limit: z.int().min(1).max(most).default(usual),
    cursor: z
      .string()
      .regex(/^\d{1,15}$/, "Expected the `next_cursor` of an earlier answer")
      .optional()
      .describe("The `next_cursor` of the previous page."),
  };
}

export interface PageRequest {
  readonly limit: number;
  readonly cursor?: string | undefined;
}

export interface Page {
  /** How many match in all, on every page. */
  readonly total: number;
  /** Null on the last page. */
  readonly next_cursor: string | null;
}

/**
 * `items` come in the rising order of `positionOf`. A cursor is a position, so a page neither skips nor repeats an
 * item when others have left the list meanwhile.
 */
export function pageOf<Item>(
  items: readonly Item[],
  { limit, cursor }: PageRequest,
  positionOf: (item: Item, index: number) => number = (_item, index) => index,
): [Page, Item[]] {
  const start = items.findIndex((item, index) => positionOf(item, index) >= Number(cursor ?? 0));
  const next = start === -1 ? undefined : items[start + limit];
  const page = {
    total: items.length,
    next_cursor: next === undefined ? null : String(positionOf(next, start + limit)),
  };
  return [page, start === -1 ? [] : items.slice(start, start + limit)];
}

const SLICE_MS = 5;

/** Like a `for` loop that gives way to the rest of the process every few milliseconds. */
export async function forEachPolitely<Item>(
  items: Iterable<Item>,
  visit: (item: Item) => void | Promise<void>,
): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const item of items) {
    const visiting = visit(item);
    if (visiting) await visiting;
    if (performance.now() < sliceEnd) continue;
    await nextTurn();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
