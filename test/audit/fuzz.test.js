import fc from "fast-check";
import { test } from "vitest";
import { FUZZ_PROPERTIES } from "./fuzz-properties.js";

test.each(Object.entries(FUZZ_PROPERTIES))("a mutated %s is refused cleanly, or read rightly", (_, property) =>
  fc.assert(property, { numRuns: 300 }),
);
