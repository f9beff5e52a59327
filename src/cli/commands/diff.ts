import { type Diff, diffOf } from "../../pipeline/diff.js";
import type { Call } from "../call.js";
import { describeChanges } from "../describe-change.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { withGate } from "../with-gate.js";

export function run(call: Call<object, [string?, string?]>): Promise<ExitStatus> {
  return withGate(call, async (gate) => {
    const diff = await diffOf(gate, ...call.args);
    call.out.result(diff, () => describe(diff));
    return EXIT.done;
  });
}

function describe(diff: Diff): string[] {
  const changes = [
    ...describeChanges("New", diff.new),
    ...describeChanges("Reopened", diff.reopened),
    ...describeChanges("Absent from a later scan", diff.absent),
    ...describeChanges("Fixed, with a proof", diff.fixed),
    ...describeChanges("Closed", diff.closed),
  ];
  return [
    `From entry ${diff.from} to entry ${diff.to}:${changes.length === 0 ? " no finding changed." : ""}`,
    ...changes,
  ];
}
