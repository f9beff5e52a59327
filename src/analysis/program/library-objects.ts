// Whether a library's own object, such as `os.path`, can be reached under a name that does not show what it is.
import type { Expression, Module, Variable } from "../ir/ir.js";
import { isCallee, isDiscarded } from "../ir/walk.js";
import type { Program } from "./program.js";

/** The variable that holds the value from here on, and nothing else ever. */
function aliasOf({ parent }: Expression): Variable | undefined {
  if (parent?.kind !== "assign" || parent.target.kind !== "variable" || !isDiscarded(parent)) return undefined;
  const { variable } = parent.target;
  // Every import is public in Python, where other files can only name it. A script's export may become anything.
  const isExported = variable.publicNames.length > 0 && variable.owner.module.dialect.prototypes;
  return variable.isReassigned || isExported ? undefined : variable;
}

/** Whether the tree uses the object, or one on the way to it, other than to name it and its members. */
export function isHandedOn(program: Program, module: Module, object: string): boolean {
  const { imports, reads } = program.names(module);
  const leadsThere = (use: Expression): boolean => {
    const found = program.define(use);
    return found.kind === "library" && `${object}.`.startsWith(`${found.name}.`);
  };
  const named = (words: readonly string[]): Expression[] => words.flatMap((word) => reads.get(word)).filter(leadsThere);
  const uses = new Set([...imports.filter(leadsThere), ...named(object.split("."))]);
  for (const use of uses) {
    const { parent } = use;
    if (parent?.kind === "member") {
      if (leadsThere(parent)) uses.add(parent);
    } else if (!isDiscarded(use) && !isCallee(use)) {
      const alias = aliasOf(use);
      if (!alias) return true;
      for (const read of [...alias.reads, ...named(alias.publicNames)]) uses.add(read);
    }
  }
  return false;
}
