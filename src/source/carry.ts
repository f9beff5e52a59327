import { getOrCreate, groupBy } from "../maps.js";
import { type Anchor, anchorOf, cluesOf, findAnchor, type Sighting } from "./anchor.js";
import { Outline } from "./outline.js";
import type { Place } from "./place.js";
import { SourceFile } from "./source-file.js";
import type { PinnedTree } from "./tree.js";
import { closestName, sharedSegments, type TreeChanges } from "./tree-changes.js";

/** A place in the old tree. Without an anchor it can follow only a file whose bytes stay the same. */
export interface Anchored {
  readonly place: Place;
  readonly anchor?: Anchor | undefined;
}

export type Carried =
  | { readonly place: Place; readonly anchor: Anchor | undefined; readonly change: Sighting["change"] }
  | { readonly lost: "gone" | "ambiguous" };

/**
 * Where places of the old tree are in the new one. Those in files that did not change are left out of the answer.
 * Whenever two readings are possible, the place is lost: a wrong match would hand one finding's triage to another.
 */
export function carry<Item extends Anchored>(
  items: readonly Item[],
  changes: TreeChanges,
  tree: PinnedTree,
): Map<Item, Carried> {
  const touched = items.filter(({ place }) => !changes.isSame(place.path));
  const carried = new Map<Item, Carried>();
  const homeless = new Map<string, Item[]>();

  for (const [path, group] of groupBy(touched, ({ place }) => place.path)) {
    const inPlace = group.map((item) => [item, follow(item, tree, path)] as const);
    const stillThere = inPlace.some(([, found]) => "change" in found && found.change !== "edited");
    const destination = changes.destinationOf(path);
    if (destination !== undefined && (!stillThere || changes.wasOverwrittenByMove(path))) {
      for (const item of group) {
        carried.set(item, { place: { ...item.place, path: destination }, anchor: item.anchor, change: "none" });
      }
    } else {
      for (const [item, found] of inPlace) carried.set(item, found);
      if (!tree.has(path)) homeless.set(path, group);
    }
  }

  for (const [path, candidates] of editedRenames(homeless, changes, tree)) {
    const destination = closestName(path, [...candidates]);
    for (const item of homeless.get(path) ?? []) {
      carried.set(item, destination === undefined ? { lost: "ambiguous" } : follow(item, tree, destination));
    }
  }
  return withoutCollisions(carried);
}

function follow({ place, anchor }: Anchored, tree: PinnedTree, path: string): Carried {
  const file = anchor && tree.read(path);
  if (!anchor || !(file instanceof SourceFile)) return { lost: "gone" };
  const found = findAnchor(file, anchor);
  if (typeof found === "string") return { lost: found };
  const { start_line, end_line, change } = found;
  const hasEnd = place.end_line !== undefined || end_line !== start_line;
  const moved = { path: file.path, start_line, ...(hasEnd ? { end_line } : {}) };
  return { place: moved, anchor: anchorOf(file, moved), change };
}

/** For each file that is gone, the new files that hold one of its places: among the same code, or under the same name. */
function editedRenames(
  homeless: ReadonlyMap<string, readonly Anchored[]>,
  changes: TreeChanges,
  tree: PinnedTree,
): Map<string, Set<string>> {
  const candidates = new Map<string, Set<string>>();
  const sought = groupBy([...homeless.values()].flat(), ({ anchor }) => (anchor ? cluesOf(anchor).first : undefined));
  for (const added of sought.size === 0 ? [] : changes.added) {
    const file = tree.read(added);
    if (!(file instanceof SourceFile)) continue;
    for (const { place, anchor } of [...Outline.of(file).bySum.keys()].flatMap((first) => sought.get(first) ?? [])) {
      if (!anchor || candidates.get(place.path)?.has(added)) continue;
      const found = findAnchor(file, anchor);
      if (typeof found === "string" || found.change === "edited") continue;
      if (found.inContext || (found.change === "none" && sharedSegments(place.path, added) > 0)) {
        getOrCreate(candidates, place.path, () => new Set()).add(added);
      }
    }
  }
  return candidates;
}

/** Different places never become one. Unchanged lines have a better claim than a guess at edited ones. */
function withoutCollisions<Item extends Anchored>(carried: Map<Item, Carried>): Map<Item, Carried> {
  const claims = [...carried].flatMap(([item, found]) => ("lost" in found ? [] : [{ item, ...found }]));
  for (const rivals of groupBy(claims, ({ place }) => `${place.start_line} ${place.path}`).values()) {
    const unedited = rivals.filter(({ change }) => change !== "edited");
    const origins = new Set((unedited.length > 0 ? unedited : rivals).map(({ item }) => originOf(item)));
    for (const { item } of rivals) {
      if (origins.size > 1 || !origins.has(originOf(item))) carried.set(item, { lost: "ambiguous" });
    }
  }
  return carried;
}

function originOf({ place }: Anchored): string {
  return `${place.start_line} ${place.path}`;
}
