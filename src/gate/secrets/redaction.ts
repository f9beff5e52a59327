import type { Detector } from "./detector.js";
import type { KnownSecrets } from "./known.js";
import { isSecretLiteral, type Sensitivity, sensitivityOf } from "./literals.js";
import { blank, type Span } from "./spans.js";
import { mapStrings } from "./walk.js";

const sensitivities = new Map<string, Sensitivity | null>();

/** Whether the key gives the text away as a secret, as in `{ "password": … }`. */
function isSecretMember(text: string, key: string): boolean {
  let sensitivity = sensitivities.get(key);
  if (sensitivity === undefined) {
    sensitivity = sensitivityOf(key) ?? null;
    if (sensitivities.size < 4096 && key.length < 64) sensitivities.set(key, sensitivity);
  }
  return sensitivity !== null && isSecretLiteral(text, sensitivity);
}

/** The secrets in some JSON values, all sought at once, and the means to remove them. */
export class Redaction {
  readonly #detector: Detector;
  readonly #found: ReadonlyMap<string, readonly Span[]>;
  /** False if the values can be kept as they are. */
  readonly isNeeded: boolean;

  constructor(detector: Detector, values: readonly unknown[]) {
    const unchecked = new Set<string>();
    let hasSecretMember = false;
    const look = (text: string, key: string): string => {
      if (!detector.isKnownClean(text)) unchecked.add(text);
      hasSecretMember ||= isSecretMember(text, key);
      return text;
    };
    const isTooDeep = values.filter((value) => !Object.is(mapStrings(value, look), value)).length > 0;
    this.#detector = detector;
    this.#found = detector.detect(unchecked);
    this.isNeeded = isTooDeep || hasSecretMember || this.#found.size > 0;
  }

  /**
   * One of the values without its secrets. Each is added to `known`, and whatever is known is also removed where no
   * rule would see it, from the strings under the keys that `spreadsTo` accepts.
   */
  apply(value: unknown, known: KnownSecrets, spreadsTo: (key: string) => boolean): unknown {
    mapStrings(value, (text, key) => {
      if (isSecretMember(text, key)) known.learn(text);
      for (const { start, end } of this.#found.get(text) ?? []) known.learn(text.slice(start, end));
      return text;
    });
    return mapStrings(value, (text, key) => {
      if (isSecretMember(text, key)) return blank(text);
      const spans = (this.#found.get(text) ?? []).concat(spreadsTo(key) ? known.find(text) : []);
      return spans.length > 0 ? this.#detector.settle(text, spans) : text;
    });
  }
}
