import type { Expression, Statement } from "../../ir/ir.js";
import { Lowering } from "../builder.js";
import type { FrontEnd } from "../front-end.js";
import type { Syntax } from "../syntax.js";
import { declareGlobals, declareLocals } from "./bindings.js";
import { lowerExpression } from "./expressions.js";
import { lowerStatement } from "./statements.js";

/** A declared encoding such as UTF-7 can make a comment hold code. */
const UNUSUAL_ENCODING =
  /^(?:.*\n)?[ \t\f]*#.*?coding[:=][ \t]*(?!utf-?8|(us-)?ascii|latin|iso-?8859|cp12|windows-12)\w/i;

class PythonLowering extends Lowering {
  lowerExpression(node: Syntax): Expression {
    return lowerExpression(this, node);
  }

  lowerStatement(node: Syntax): Statement[] {
    return lowerStatement(this, node);
  }
}

export const PYTHON_FRONT_END: FrontEnd = {
  language: "python",
  extensions: [".py", ".pyw"],
  grammar: "python",
  dialect: {
    family: "python",
    enforcesTypes: false,
    machineIntegers: false,
    prototypes: false,
    sequenceOperators: true,
    perlPatterns: true,
  },
  lower(module, file, root) {
    const b = new PythonLowering(module, file, root);
    if (UNUSUAL_ENCODING.test(file.lines(1, 2).slice(0, 1000))) b.flaw(root, "it declares an unusual encoding");
    declareLocals(b, root);
    declareGlobals(b, root);
    const body = b.statements(root.children);
    for (const [name, variable] of b.scope.names) b.publish(name, variable);
    b.finish(body);
  },
};
