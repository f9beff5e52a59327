import type { Call } from "../call.js";
import type { ExitStatus } from "../exit.js";
import { printAnswer, withGate } from "../with-gate.js";

export function run(call: Call<{ readonly as: string; readonly reason?: string }>): Promise<ExitStatus> {
  const { as: principal, reason } = call.options;
  return withGate(call, async (gate) =>
    printAnswer(call.out, await gate.actor({ principal, via: "claimed" }).closeEngagement({ reason })),
  );
}
