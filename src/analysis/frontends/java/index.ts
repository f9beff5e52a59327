import type { Expression, Statement } from "../../ir/ir.js";
import type { FrontEnd } from "../front-end.js";
import type { Syntax } from "../syntax.js";
import { isTypeDeclaration, lowerClass } from "./classes.js";
import { lowerExpression } from "./expressions.js";
import { JavaLowering } from "./lowering.js";
import { lowerStatement } from "./statements.js";

/** javac reads these before anything else, so an escaped line break, quote, backslash, `*` or `/` can hide code. */
const STRUCTURAL_ESCAPE = /(?<!\\)(?:\\\\)*\\u+00(0a|0d|22|27|2a|2f|5c)/i;

class JavaFile extends JavaLowering {
  lowerExpression(node: Syntax): Expression {
    return lowerExpression(this, node);
  }

  lowerStatement(node: Syntax): Statement[] {
    return lowerStatement(this, node);
  }

  import(node: Syntax): void {
    const name = node.children[0]?.text.replace(/\s/g, "") ?? "";
    const dot = name.lastIndexOf(".");
    if (node.child("asterisk") && node.has("static")) this.importsAnyStatic = true;
    if (node.child("asterisk")) this.module.wildcards.push(name);
    else if (node.has("static")) this.staticImports.set(name.slice(dot + 1), name.slice(0, dot));
    else this.module.aliases.set(name.slice(dot + 1), name);
  }
}

export const JAVA_FRONT_END: FrontEnd = {
  language: "java",
  extensions: [".java"],
  grammar: "java",
  dialect: {
    family: "java",
    enforcesTypes: true,
    machineIntegers: true,
    prototypes: false,
    sequenceOperators: false,
    perlPatterns: true,
  },
  lower(module, file, root) {
    const b = new JavaFile(module, file, root);
    const hidden = STRUCTURAL_ESCAPE.exec(file.text);
    if (hidden) module.flaw ??= { reason: "a Unicode escape in it may hide code", line: file.lineAt(hidden.index) };
    module.namespace = root.child("package_declaration")?.children.at(-1)?.text.replace(/\s/g, "") ?? "";
    for (const node of root.all("import_declaration")) b.import(node);
    for (const node of root.children) {
      if (isTypeDeclaration(node)) lowerClass(b, node);
      else if (!/^(package|import|module)_declaration$/.test(node.type)) b.flaw(node, "it has code outside a class");
    }
    const hasLambda =
      /->|::/.test(file.text) &&
      root.descendants(() => false).some(({ type }) => type === "lambda_expression" || type === "method_reference");
    if (hasLambda) module.wordsNearLambdas = new Set(file.text.match(/[\p{L}\p{N}_$]+/gu));
    b.finish([]);
  },
};
