// node scripts/fuzz.js [SECONDS] [SEED]: feeds each of findgate's own parsers mutated input for that long. Build first.
import fc from "fast-check";
import { FUZZ_PROPERTIES } from "../test/audit/fuzz-properties.js";

const [seconds = 60, seed = Date.now() % 2 ** 31] = process.argv.slice(2).map(Number);

for (const [name, property] of Object.entries(FUZZ_PROPERTIES)) {
  const run = await fc.check(property, {
    seed,
    numRuns: Number.MAX_SAFE_INTEGER,
    interruptAfterTimeLimit: seconds * 1000,
  });
  console.log(`${name}: ${run.numRuns} inputs, seed ${seed}${run.failed ? ": FAILED" : ""}`);
  if (run.failed) {
    console.log(fc.defaultReportMessage(run), run.errorInstance);
    process.exitCode = 1;
  }
}
