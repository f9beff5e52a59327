import type { Annotation, Class, Expression, Label, Variable } from "../../ir/ir.js";
import { Lowering } from "../builder.js";
import type { Syntax } from "../syntax.js";

/** A class whose body is being lowered. */
export interface Enclosing {
  readonly cls: Class;
  readonly methodNames: ReadonlySet<string>;
  /** Whether it has a base class, whose fields it may name. */
  readonly inherits: boolean;
  /** Stand-ins for the fields that each instance holds for itself. */
  readonly instanceFields: Set<Variable>;
}

export abstract class JavaLowering extends Lowering {
  /** The outermost first. */
  readonly enclosing: Enclosing[] = [];
  readonly staticImports = new Map<string, string>();
  /** Whether a wildcard imports the static members of some class. */
  importsAnyStatic = false;
  /** Where `yield` leaves its value and goes. */
  readonly switches: { result: Variable; label: Label }[] = [];

  /** The instance of `cls` that the code at `node` runs in; in a static context, the class. */
  self(node: Syntax, cls = this.enclosing.at(-1)?.cls): Expression {
    const self = this.lookUp("this");
    if (self && self.owner.owner === cls) return this.read(node, self);
    return this.make(node, {
      kind: "cast",
      type: cls?.qualifiedName ?? "",
      value: this.opaque(node, "an enclosing instance"),
    });
  }

  local(name: Syntax, type: string | undefined): Variable {
    const variable = this.declare(name.text, name);
    variable.type = type === "var" ? undefined : type;
    return variable;
  }

  /** It is in scope only where its pattern has matched, so the next pattern may use its name for another type. */
  patternVariable(name: Syntax, type: string): Variable {
    if (this.lookUp(name.text)?.owner.kind === "initializer") this.flaw(name, "a pattern's variable hides a field");
    this.scope.names.delete(name.text);
    return this.local(name, type);
  }
}

/** A type as written, without its arguments and annotations. */
export function typeName(type: Syntax | undefined, declarator?: Syntax): string {
  const written = (type?.text ?? "").replace(/<.*>|@[\w.]+(\(.*\))?/gs, "").replace(/\s/g, "");
  return declarator?.field("dimensions") ? `${written}[]` : written;
}

export function nameIn(declaration: Syntax): string {
  return declaration.field("name")?.text ?? "";
}

export function hasModifier(node: Syntax, modifier: string): boolean {
  return node.child("modifiers")?.has(modifier) ?? false;
}

export function annotationsOf(node: Syntax): Annotation[] {
  const annotations = (node.child("modifiers")?.children ?? []).map((annotation) => ({
    name: annotation.field("name")?.text.split(".").at(-1) ?? "",
    text: /"([^"]*)"/.exec(annotation.field("arguments")?.text ?? "")?.[1],
    written: annotation.field("arguments")?.text,
  }));
  return annotations.filter(
    ({ name }) => !["Override", "SuppressWarnings", "Deprecated", "FunctionalInterface"].includes(name),
  );
}
