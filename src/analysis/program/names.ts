// One pass over the IR that links each node to its parent and lists where every name is used.
import type { Assignment, Call, Expression, ExpressionOf, Fn, Module } from "../ir/ir.js";
import { childrenOf, type IrNode, nameOf } from "../ir/walk.js";

export class MultiMap<Key, Item> {
  readonly #items = new Map<Key, Item[]>();

  add(key: Key, item: Item): void {
    const items = this.#items.get(key);
    if (items) items.push(item);
    else this.#items.set(key, [item]);
  }

  all(): Item[] {
    return [...this.#items.values()].flat();
  }

  get(key: Key): readonly Item[] {
    return this.#items.get(key) ?? [];
  }
}

/** The uses of names in all files of one language family. */
export class Names {
  /** Reads of members and of undeclared names. */
  readonly reads = new MultiMap<string, ExpressionOf<"member" | "global">>();
  /** Assignments to members and to undeclared names. */
  readonly stores = new MultiMap<string, Assignment>();
  /** Assignments under a computed key. */
  readonly computedStores: Assignment[] = [];
  readonly calls = new MultiMap<string, Call>();
  /** Methods, and functions that are stored as members. */
  readonly methods = new MultiMap<string, Fn>();
  readonly imports: ExpressionOf<"import">[] = [];
  /** String literals that could name something, by the last part of that name. */
  readonly strings = new MultiMap<string, Expression>();
  readonly closures: Fn[] = [];

  add(module: Module): void {
    for (const fn of module.functions) {
      if (fn.kind === "method") this.methods.add(fn.name, fn);
      const roots = [...fn.body, ...fn.parameters.flatMap(({ fallback }) => fallback ?? [])];
      const pending: { node: IrNode; inLoop: boolean }[] = roots.map((node) => ({ node, inLoop: false }));
      for (const { node, inLoop } of pending) {
        if ("at" in node && node.kind !== "loop" && node.kind !== "switch") this.#note(node, fn, inLoop);
        for (const child of childrenOf(node)) {
          if ("at" in child && child.kind !== "loop" && child.kind !== "switch") child.parent = node;
          pending.push({ node: child, inLoop: inLoop || node.kind === "loop" });
        }
      }
      fn.size = pending.length;
    }
  }

  #note(node: Expression, fn: Fn, inLoop: boolean): void {
    const isTarget = node.parent?.kind === "assign" && node.parent.target === node;
    switch (node.kind) {
      case "variable":
        if (isTarget) return;
        node.variable.reads.push(node);
        if (node.variable.owner !== fn) node.variable.isCaptured = true;
        return;
      case "member":
      case "global":
        if (!isTarget) this.reads.add(node.name, node);
        return;
      case "call":
        this.calls.add(nameOf(node.callee) ?? "", node);
        return;
      case "import":
        this.imports.push(node);
        return;
      case "literal":
        if (typeof node.value === "string" && /^[\w$#.:]{1,200}$/.test(node.value))
          this.strings.add(node.value.replace(/^.*[.:]/, ""), node);
        return;
      case "function":
        this.closures.push(node.fn);
        return;
      case "record":
        for (const { key, value } of node.entries) {
          if (key?.kind === "literal" && value.kind === "function") this.methods.add(String(key.value), value.fn);
        }
        return;
      case "assign":
        this.#noteAssignment(node, fn, inLoop);
        return;
      default:
        return;
    }
  }

  #noteAssignment(node: Assignment, fn: Fn, inLoop: boolean): void {
    const { target, value, mode } = node;
    if (target.kind === "index") this.computedStores.push(node);
    if (target.kind === "member" || target.kind === "global") this.stores.add(target.name, node);
    if (target.kind === "member" && value.kind === "function") this.methods.add(target.name, value.fn);
    if (target.kind !== "variable" || mode === "initial") return;
    const { variable } = target;
    const isParameter =
      variable.owner.self === variable ||
      variable.owner.parameters.some((parameter) => parameter.variable === variable);
    if (isParameter || variable.writes.length > 0 || (inLoop && mode !== "fresh")) variable.isReassigned = true;
    if (variable.owner !== fn) variable.isShared = true;
    variable.writes.push(node);
  }
}
