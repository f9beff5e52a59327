// Both module systems become the same thing: variables that the module publishes under a name.
import { type Expression, type Statement, type Variable, WHOLE_EXPORT } from "../../ir/ir.js";
import type { Lowering } from "../builder.js";
import type { Syntax } from "../syntax.js";
import { declaredBy } from "./patterns.js";

function isExportsObject(b: Lowering, node: Syntax | undefined): boolean {
  if (node?.type === "identifier") return node.text === "exports" && !b.lookUp("exports");
  const isMember = node?.type === "member_expression" && node.field("property")?.text === "exports";
  return (
    isMember &&
    node.field("object")?.type === "identifier" &&
    node.field("object")?.text === "module" &&
    !b.lookUp("module")
  );
}

/** `exports` and `module.exports` read as an import of the module itself. */
export function ownExports(b: Lowering, node: Syntax): Expression | undefined {
  return isExportsObject(b, node) ? b.make(node, { kind: "import", specifier: `/${b.module.path}` }) : undefined;
}

function exportVariable(b: Lowering, node: Syntax, name: string): Variable {
  const variable = b.module.exports.get(name) ?? b.temporary(node, name, b.module.functions[0]);
  b.publish(name, variable);
  return variable;
}

/** `exports.a = …` or `module.exports = …`, if that is what the assignment is. */
export function lowerExportAssignment(b: Lowering, node: Syntax): Expression | undefined {
  const left = node.field("left");
  const right = node.field("right");
  const publish = (name: string, value: Expression, at = node): Expression =>
    b.assign(at, b.read(at, exportVariable(b, at, name)), value);
  if (left?.type === "member_expression" && isExportsObject(b, left.field("object"))) {
    return publish(left.field("property")?.text ?? "", b.operand(node, "right"));
  }
  if (!isExportsObject(b, left)) return undefined;
  const value = b.expression(right, node);
  const entries = value.kind === "record" ? value.entries : [];
  const names = entries.flatMap(({ key }) => (key?.kind === "literal" ? [String(key.value)] : []));
  if (left?.type === "identifier" || names.length === 0 || names.length < entries.length)
    return publish(WHOLE_EXPORT, value);
  const statements = entries.map((entry, index) =>
    b.run(publish(names[index] ?? "", entry.value, right?.children[index])),
  );
  return b.sequence(node, statements, b.make(node, { kind: "import", specifier: `/${b.module.path}` }));
}

function nameIn(node: Syntax | undefined): string {
  return node?.type === "string" ? node.text.slice(1, -1) : (node?.text ?? "");
}

export function lowerImport(b: Lowering, node: Syntax): Statement[] {
  const source = node.field("source") ?? node.child("import_require_clause")?.field("source");
  const loaded = (): Expression => b.make(node, { kind: "import", specifier: nameIn(source) });
  const define = (name: Syntax | undefined, value: Expression): Statement[] => {
    if (!name) return [];
    const variable = b.declare(name.text, name);
    variable.isConstant = true;
    return [b.set(name, variable, value)];
  };
  const clause = node.child("import_clause", "import_require_clause");
  return (clause?.children ?? []).flatMap((part) => {
    if (part.type === "identifier")
      return define(part, clause?.type === "import_clause" ? b.member(part, loaded(), "default") : loaded());
    if (part.type === "namespace_import") return define(part.children[0], loaded());
    return part.all("import_specifier").flatMap((specifier) => {
      const name = specifier.field("name");
      return define(specifier.field("alias") ?? name, b.member(specifier, loaded(), nameIn(name)));
    });
  });
}

export function lowerExport(b: Lowering, node: Syntax): Statement[] {
  const declaration = node.field("declaration");
  if (declaration) {
    // The grammar leaves the decorators before `export` outside the class.
    declaration.children.push(...node.all("decorator"));
    const statements = b.lowerStatement(declaration);
    for (const name of declaredBy(declaration)) {
      const variable = b.lookUp(name.text);
      if (variable) b.publish(node.has("default") ? "default" : name.text, variable);
    }
    return statements;
  }
  const source = node.field("source");
  const loaded = (): Expression => b.make(node, { kind: "import", specifier: nameIn(source) });
  const clause = node.child("export_clause");
  if (clause) {
    return clause.children.flatMap((specifier) => {
      const name = nameIn(specifier.field("name"));
      const alias = nameIn(specifier.field("alias")) || name;
      if (source) return [b.set(specifier, exportVariable(b, specifier, alias), b.member(specifier, loaded(), name))];
      const variable = b.lookUp(name);
      if (variable) b.publish(alias, variable);
      return [];
    });
  }
  const namespace = node.child("namespace_export");
  if (namespace) return [b.set(node, exportVariable(b, node, nameIn(namespace.children[0])), loaded())];
  if (source) {
    b.module.wildcards.push(nameIn(source));
    return [];
  }
  const name = node.has("default") ? "default" : WHOLE_EXPORT;
  return [b.set(node, exportVariable(b, node, name), b.expression(node.field("value") ?? node.children.at(-1), node))];
}
