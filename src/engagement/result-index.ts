import { getOrCreate } from "../maps.js";
import { type Finding, type Location, lastLineOf } from "./finding.js";
import { LIKENESSES, type Likeness } from "./scanner-result.js";

/** Scanners' findings by their identity and place. It is built when first asked, so only importers pay for it. */
export class ResultIndex {
  #byKey: Map<string, Finding[]> | undefined;

  /** The findings that have this digest here. One that a repin lost is at no place any more. */
  find(all: ReadonlyMap<string, Finding>, kind: Likeness, digest: string, location: Location | null): Finding[] {
    if (!this.#byKey) {
      this.#byKey = new Map();
      for (const finding of all.values()) this.add(finding);
    }
    const key = keyOf(kind, digest, location);
    return (this.#byKey.get(key) ?? []).filter((finding) => !finding.lost && ownKey(finding, kind) === key);
  }

  /** Call it whenever a finding's identity or place has changed. */
  add(finding: Finding): void {
    if (!this.#byKey) return;
    for (const kind of LIKENESSES) {
      const key = ownKey(finding, kind);
      const alike = key === undefined ? undefined : getOrCreate(this.#byKey, key, () => [finding]);
      if (alike?.includes(finding) === false) alike.push(finding);
    }
  }
}

function ownKey({ scanner, location }: Finding, kind: Likeness): string | undefined {
  const digest = scanner?.result.identity[kind];
  return digest === undefined ? undefined : keyOf(kind, digest, location);
}

function keyOf(kind: Likeness, digest: string, location: Location | null): string {
  if (kind === "floating" || !location) return digest;
  return [digest, location.start_line, lastLineOf(location), location.path].join(" ");
}
