import { storedFinding } from "../../gate/views/detail.js";
import type { Entry } from "../../journal/entry.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { withGate } from "../with-gate.js";

interface Options {
  readonly finding?: string;
  readonly principal?: string;
  readonly action?: string;
  readonly decision?: Entry["decision"];
  readonly from?: number;
  readonly limit?: number;
}

export function run(call: Call<Options>): Promise<ExitStatus> {
  const { options, out } = call;
  return withGate(call, async (gate) => {
    if (options.finding !== undefined) storedFinding(gate.casebook.state, options.finding);
    let left = options.limit ?? Number.POSITIVE_INFINITY;
    for await (const entry of gate.casebook.journal.entries(options.from)) {
      if (left === 0 || out.closed) break;
      if (!matches(entry, options)) continue;
      left -= 1;
      out.result(entry, () => [describe(entry)]);
      await out.drained();
    }
    return EXIT.done;
  });
}

function matches(entry: Entry, { finding, principal, action, decision }: Options): boolean {
  return (
    entry.resource === (finding ?? entry.resource) &&
    entry.principal === (principal ?? entry.principal) &&
    entry.action === (action ?? entry.action) &&
    entry.decision === (decision ?? entry.decision)
  );
}

function describe({ seq, time, decision, principal, action, resource, reasons }: Entry): string {
  const columns = [decision.padEnd(5), principal.padEnd(15), action.padEnd(22), resource.padEnd(10)];
  return [String(seq).padStart(5), time, ...columns, reasons.join(", ")].join("  ");
}
