import type { Capture } from "./runner.js";

export type Behaviour = Pick<Capture, "status" | "stdout" | "stderr">;

const inBoth =
  (change: (text: string) => string) =>
  ({ status, stdout, stderr }: Behaviour): Behaviour => ({ status, stdout: change(stdout), stderr: change(stderr) });
const replacing = (pattern: RegExp, replacement: string) => inBoth((text) => text.replace(pattern, replacement));

// A closed set, applied in this order. With patterns of its own, a patch's author could make any two outputs equal.
const NORMALIZERS = {
  line_ends: replacing(/\r\n/g, "\n"),
  trailing_space: inBoth((text) =>
    text
      .split("\n")
      .map((line) => line.trimEnd())
      .join("\n")
      .trimEnd(),
  ),
  timestamps: replacing(/\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?/g, "<timestamp>"),
  durations: replacing(/\b\d+(?:\.\d+)? ?(?:ns|µs|ms|s)\b|(?<=duration_ms:? )[\d.]+/g, "<duration>"),
  uuids: replacing(/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "<uuid>"),
  addresses: replacing(/\b0x[\da-f]{6,16}\b/gi, "<address>"),
  line_numbers: replacing(/(?<=\.[cm]?js:)\d+(?::\d+)?|(?<=\.py", line )\d+/g, "<line>"),
  line_order: inBoth((text) => text.split("\n").sort().join("\n")),
  ignore_stderr: (behaviour: Behaviour): Behaviour => ({ ...behaviour, stderr: "" }),
};

export type Normalization = keyof typeof NORMALIZERS;
export const NORMALIZATIONS = Object.keys(NORMALIZERS) as Normalization[];

export function normalize(behaviour: Behaviour, declared: readonly Normalization[]): Behaviour {
  const chosen = NORMALIZATIONS.filter((name) => declared.includes(name));
  return chosen.reduce((result, name) => NORMALIZERS[name](result), behaviour);
}
