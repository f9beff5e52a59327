import { getOrCreate } from "../maps.js";
import { type Finding, type Location, lastLineOf } from "./finding.js";
import { LIKENESSES, type Likeness } from "./scanner-result.js";

/** Scanners' findings by their identity and place. It is built when first asked, so only importers pay for it. */
export class ResultIndex {
  /** By path, then by `slotOf`. Entries are never removed, so each is checked when it is found. */
  #byPath: Map<string | undefined, Map<number, Finding[]>> | undefined;

  /** The findings that have this digest here. */
  find(all: ReadonlyMap<string, Finding>, kind: Likeness, digest: string, location: Location | null): Finding[] {
    if (!this.#byPath) {
      this.#byPath = new Map();
      for (const finding of all.values()) this.add(finding);
    }
    const inSlot = this.#byPath.get(location?.path)?.get(slotOf(kind, digest, location)) ?? [];
    return inSlot.filter(
      (finding) =>
        finding.scanner?.result.identity[kind] === digest &&
        (kind === "floating" ? !finding.lost : isAt(finding, location)),
    );
  }

  /** Call it whenever a finding's identity or place has changed. */
  add(finding: Finding): void {
    const { scanner, location } = finding;
    if (!this.#byPath || !scanner) return;
    const slots = getOrCreate(this.#byPath, location?.path, () => new Map());
    for (const kind of LIKENESSES) {
      const digest = scanner.result.identity[kind];
      const inSlot = digest && getOrCreate(slots, slotOf(kind, digest, location), () => [finding]);
      if (inSlot && !inSlot.includes(finding)) inSlot.push(finding);
    }
  }
}

/** A finding that a repin lost is at no place any more. */
export function isAt({ lost, location: own }: Finding, location: Location | null): boolean {
  if (!own || !location) return own === location;
  const sameLines = own.start_line === location.start_line && lastLineOf(own) === lastLineOf(location);
  return !lost && sameLines && own.path === location.path;
}

/** A small number takes far less memory than a key that spells everything out. */
function slotOf(kind: Likeness, digest: string, location: Location | null): number {
  return Number.parseInt(digest.slice(0, 7), 16) + (kind === "floating" ? 0 : (location?.start_line ?? 0));
}
