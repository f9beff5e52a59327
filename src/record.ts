// Apart from json.ts, which needs Node, so that code for browsers can use it too.
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
