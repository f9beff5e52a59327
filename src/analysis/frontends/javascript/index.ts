import type { Dialect, Expression, Statement } from "../../ir/ir.js";
import { Lowering } from "../builder.js";
import type { FrontEnd } from "../front-end.js";
import type { Syntax } from "../syntax.js";
import { lowerExpression } from "./expressions.js";
import { declareLexical, hoistVariables, lowerHoisted } from "./patterns.js";
import { lowerStatement } from "./statements.js";
import { misleadingTypes } from "./typescript.js";

const dialect: Dialect = {
  family: "javascript",
  enforcesTypes: false,
  machineIntegers: false,
  prototypes: true,
  sequenceOperators: false,
  perlPatterns: false,
};

class JavaScriptLowering extends Lowering {
  lowerExpression(node: Syntax): Expression {
    return lowerExpression(this, node);
  }

  lowerStatement(node: Syntax): Statement[] {
    return lowerStatement(this, node);
  }
}

const lower: FrontEnd["lower"] = (module, file, root) => {
  const b = new JavaScriptLowering(module, file, root);
  const imports = b.statements(root.all("import_statement"));
  const hoisted = hoistVariables(b, root);
  declareLexical(b, root.children);
  const body = lowerHoisted(
    b,
    root.children.filter(({ type }) => type !== "import_statement"),
  );
  const isModule =
    module.exports.size > 0 ||
    imports.length > 0 ||
    /\brequire\s*\(/.test(root.text) ||
    /\.[cm][jt]s$/.test(module.path);
  if (!isModule) {
    // The top-level names of a classic script are global: any other script on the page can use them.
    for (const [name, variable] of b.scope.names) {
      b.publish(name, variable);
      variable.isInjected =
        !variable.isConstant && !root.all("function_declaration").some((node) => node.field("name")?.text === name);
    }
  }
  b.finish([...imports, ...hoisted, ...body]);
};

const TYPESCRIPT = { language: "typescript", dialect, misleading: misleadingTypes, lower } as const;

export const JAVASCRIPT_FRONT_ENDS: readonly FrontEnd[] = [
  { language: "javascript", extensions: [".js", ".mjs", ".cjs", ".jsx"], grammar: "javascript", dialect, lower },
  { ...TYPESCRIPT, extensions: [".ts", ".mts", ".cts"], grammar: "typescript" },
  { ...TYPESCRIPT, extensions: [".tsx"], grammar: "tsx" },
];
