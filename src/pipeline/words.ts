const MAX_NAMED = 3;

/** "a, b, c and 4 more". */
export function firstFew(names: readonly string[]): string {
  const rest = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
