import { itemAt, type Node, node, nodes, text } from "./loose.js";

export interface ResolvedRule {
  readonly id: string | undefined;
  /** The `reportingDescriptor`; empty if the log does not define the rule. */
  readonly descriptor: Node;
  /** The driver or extension that defines it. */
  readonly component: Node;
}

interface Component {
  readonly node: Node;
  readonly rules: readonly Node[];
  readonly byId: ReadonlyMap<string, Node>;
  readonly byGuid: ReadonlyMap<string, Node>;
}

/** Finds the rule of a result among a run's driver and extensions (SARIF 3.27.5 to 3.27.7, 3.52, 3.54). */
export class RuleBook {
  readonly #driver: Component;
  readonly #extensions: readonly Component[];

  constructor(run: Node) {
    const tool = node(run.tool);
    this.#driver = indexComponent(node(tool.driver));
    this.#extensions = nodes(tool.extensions).map(indexComponent);
  }

  /** Where index and id disagree the id wins, since tools that filter their rules leave stale indexes behind. */
  resolve(result: Node): ResolvedRule {
    const reference = node(result.rule);
    const id = text(result.ruleId) ?? text(reference.id);
    const home = this.#component(node(reference.toolComponent));
    const pointedAt = [
      itemAt(home.rules, reference.index),
      itemAt(home.rules, result.ruleIndex),
      home.byGuid.get(guidOf(reference) ?? ""),
    ].find((rule) => rule !== undefined && (id === undefined || describes(rule, id)));
    if (pointedAt) return { id: id ?? text(pointedAt.id), descriptor: pointedAt, component: home.node };

    for (const candidate of id === undefined ? [] : [id, id.replace(/\/[^/]*$/, "")]) {
      for (const component of [home, this.#driver, ...this.#extensions]) {
        const descriptor = component.byId.get(candidate);
        if (descriptor) return { id, descriptor, component: component.node };
      }
    }
    return { id, descriptor: node(undefined), component: home.node };
  }

  #component(reference: Node): Component {
    return (
      itemAt(this.#extensions, reference.index) ??
      this.#extensions.find((extension) => refersTo(reference, extension.node)) ??
      this.#driver
    );
  }
}

/** Whether a `toolComponentReference` names this component, by GUID or else by name. */
export function refersTo(reference: Node, component: Node): boolean {
  const guid = guidOf(reference);
  if (guid !== undefined) return guid === guidOf(component);
  return reference.name !== undefined && reference.name === component.name;
}

export function guidOf(value: Node): string | undefined {
  return text(value.guid)?.toLowerCase();
}

/** A result's id may add one component to its rule's: `CA5350/md5`. */
function describes(rule: Node, id: string): boolean {
  const ruleId = text(rule.id);
  return ruleId === undefined || id === ruleId || id.startsWith(`${ruleId}/`);
}

function indexComponent(component: Node): Component {
  const rules = nodes(component.rules);
  return { node: component, rules, byId: firstBy(rules, (rule) => text(rule.id)), byGuid: firstBy(rules, guidOf) };
}

function firstBy(rules: readonly Node[], keyOf: (rule: Node) => string | undefined): Map<string, Node> {
  const found = new Map<string, Node>();
  for (const rule of rules) {
    const key = keyOf(rule);
    if (key !== undefined && !found.has(key)) found.set(key, rule);
  }
  return found;
}
