// Patterns and URLs are followed as values, not as objects. That holds only for those that nothing edits.
import type { Expression } from "../ir/ir.js";
import { isBulkWriter } from "./fields.js";
import type { Program } from "./program.js";

const DECIDES_HOST = ["host", "hostname", "href", "port", "protocol"];

/** The expression, and every read of a variable that it is assigned to. */
export function aliasesOf(program: Program, made: Expression): Expression[] {
  const aliases = new Set([made]);
  for (const { parent } of aliases) {
    if (parent?.kind !== "assign" || parent.target.kind !== "variable") continue;
    const { reads, publicNames, owner } = parent.target.variable;
    for (const read of [...reads, ...publicNames.flatMap((name) => program.names(owner.module).reads.get(name))])
      aliases.add(read);
  }
  return [...aliases];
}

/** Whether the object that the expression makes is changed under one of its names. */
export function isEdited(program: Program, made: Expression): boolean {
  return aliasesOf(program, made).some((use) => {
    const { parent } = use;
    if (parent?.kind === "call") return parent.args[0]?.value === use && isBulkWriter(program, parent);
    if ((parent?.kind !== "member" && parent?.kind !== "index") || parent.object !== use) return false;
    const name = parent.kind === "member" ? parent.name : "";
    const isStore = parent.parent?.kind === "assign" && parent.parent.target === parent;
    return name === "compile" || (isStore && !/^(lastIndex|search|hash)$/.test(name));
  });
}

/** The same for a URL, which may also be handed to code that sets a host. */
export function isUrlEdited(program: Program, made: Expression): boolean {
  const staysHere = ({ parent }: Expression): boolean =>
    parent?.kind === "call"
      ? program.define(parent.callee).kind === "library"
      : parent?.kind === "assign"
        ? parent.target.kind === "variable"
        : ["member", "template", "binary", "evaluate"].includes(parent?.kind ?? "");
  const { stores } = program.names(made.at.fn.module);
  return (
    isEdited(program, made) ||
    (DECIDES_HOST.some((name) => stores.get(name).length > 0) && !aliasesOf(program, made).every(staysHere))
  );
}
