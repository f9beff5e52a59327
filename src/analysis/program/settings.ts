// Libraries and responses that the tree configures after they were made.
import type { Call, Expression, Module } from "../ir/ir.js";
import { aliasesOf } from "./edits.js";
import { isFresh, selfOf } from "./fields.js";
import type { Program } from "./program.js";

const MEDIA_TYPE = /^(content.?type|mimetype|media_type)$/i;

/** A place that assigns, calls or reaches into a member of one of these names, on what may belong to the library. */
export function settingOf(
  program: Program,
  module: Module,
  library: string,
  members: readonly string[],
): Expression | undefined {
  const { reads, stores } = program.names(module);
  const isTouched = (use: Expression): boolean =>
    use.parent?.kind === "member" ||
    use.parent?.kind === "index" ||
    (use.parent?.kind === "call" && use.parent.callee === use);
  const mayBeIts = (use: Expression): boolean => {
    if (use.kind !== "member" || selfOf(use.object) || isFresh(use.object)) return false;
    const holder = program.define(use.object);
    const isOther =
      holder.kind === "library" && !/^[A-Z]/.test(library) && holder.name.split(".")[0] !== library.split(".")[0];
    return !isOther;
  };
  return members
    .flatMap((name) => [...stores.get(name).map(({ target }) => target), ...reads.get(name).filter(isTouched)])
    .find(mayBeIts);
}

/** Whether the response that a call makes, or one that wraps it, is given another media type afterwards. */
export function isRetyped(program: Program, made: Call): boolean {
  let response: Expression = made;
  while (response.parent?.kind === "call") response = response.parent;
  return aliasesOf(program, response).some((use) => {
    const holder = use.parent?.kind === "member" && use.parent.name === "headers" ? use.parent : use;
    const { parent } = holder;
    if (parent?.kind === "member") return holder === use ? MEDIA_TYPE.test(parent.name) : parent.name !== "get";
    if (parent?.kind !== "index" || parent.object !== holder) return false;
    return parent.key.kind !== "literal" || MEDIA_TYPE.test(String(parent.key.value));
  });
}
