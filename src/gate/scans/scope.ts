import type { Location } from "../../engagement/finding.js";
import type { Pinned } from "../observing/pinned.js";

/** The scope speaks of the tree's files only, so what lies elsewhere or nowhere is never excluded by it. */
export function isInScope({ tree, inScope }: Pinned, location: Location | null): boolean {
  return location === null || !tree.has(location.path) || inScope(location.path);
}
