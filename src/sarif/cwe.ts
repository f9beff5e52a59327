import { itemAt, items, type Node, node, nodes, text } from "./loose.js";
import { guidOf, refersTo } from "./rules.js";

const NAMED_CWE = /\bcwe[-_:/ ]{0,2}(\d{1,6})\b/gi;
const PROPERTY_KEYS = ["cwe", "cwes", "CWE", "cwe_id", "cweId", "cwe_ids", "cweIds", "issue_cwe"];
// These relationships say that the rule is not about the weakness, or only comes before or after it.
const UNRELATED = new Set<unknown>(["disjoint", "canFollow", "canPrecede", "willFollow", "willPrecede"]);

/** Finds the CWEs of a run's results in tags, properties, relationships and taxa. */
export class CweReader {
  readonly #taxonomies: readonly Node[];
  readonly #ofRule = new Map<Node, readonly string[]>();

  constructor(run: Node) {
    this.#taxonomies = nodes(run.taxonomies);
  }

  read(result: Node, rule: Node): readonly string[] {
    let inherited = this.#ofRule.get(rule);
    if (!inherited) {
      const targets = nodes(rule.relationships)
        .filter(({ kinds }) => kinds === undefined || !items(kinds).every((kind) => UNRELATED.has(kind)))
        .map(({ target }) => node(target));
      inherited = sorted([...named(rule.id), ...this.#declared(rule, targets)]);
      this.#ofRule.set(rule, inherited);
    }
    const own = this.#declared(result, nodes(result.taxa));
    return own.length === 0 ? inherited : sorted([...inherited, ...own]);
  }

  #declared(owner: Node, taxa: readonly Node[]): string[] {
    const properties = node(owner.properties);
    return [
      ...items(properties.tags).flatMap(named),
      ...PROPERTY_KEYS.flatMap((key) => items(properties[key])).flatMap((cwe) => namedOrBare(node(cwe).id ?? cwe)),
      ...taxa.flatMap((reference) => this.#ofTaxon(reference)),
    ];
  }

  /** A bare number is a CWE only inside the CWE taxonomy. */
  #ofTaxon(reference: Node): string[] {
    const component = node(reference.toolComponent);
    const taxonomy =
      this.#taxonomies.find((candidate) => refersTo(component, candidate)) ??
      itemAt(this.#taxonomies, component.index) ??
      component;
    const id = reference.id ?? findTaxon(taxonomy, reference).id;
    return /\bcwe\b|common weakness/i.test(text(component.name ?? taxonomy.name) ?? "") ? namedOrBare(id) : named(id);
  }
}

function findTaxon(taxonomy: Node, reference: Node): Node {
  const taxa = items(taxonomy.taxa);
  return node(
    itemAt(taxa, reference.index) ?? taxa.find((taxon) => reference.guid && guidOf(node(taxon)) === guidOf(reference)),
  );
}

function named(value: unknown): string[] {
  return Array.from(text(value)?.matchAll(NAMED_CWE) ?? [], ([, number]) => `CWE-${Number(number)}`);
}

function namedOrBare(value: unknown): string[] {
  const written = text(value) ?? "";
  return named(/^[\d,\s]+$/.test(written) ? written.replace(/\d+/g, "CWE-$&") : written);
}

function sorted(cwes: readonly string[]): string[] {
  const numberOf = (cwe: string): number => Number(cwe.slice("CWE-".length));
  return [...new Set(cwes)].filter((cwe) => numberOf(cwe) > 0).sort((a, b) => numberOf(a) - numberOf(b));
}
