import fc from "fast-check";

/** What must never arrive in a query as it is. */
export const MARK = "z'z";

/** Fills the placeholders `$1`, `$2` and `$3` of one of the templates. */
export function oneOf(templates, ...parts) {
  return fc
    .tuple(fc.constantFrom(...templates), ...parts)
    .map(([template, ...values]) => template.replace(/\$([123])/g, (_, index) => values[index - 1]));
}
