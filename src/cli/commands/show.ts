import { detailOf } from "../../gate/views/detail.js";
import type { Call } from "../call.js";
import { describeFinding } from "../describe-finding.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { withGate } from "../with-gate.js";

export function run(call: Call<object, [string]>): Promise<ExitStatus> {
  return withGate(call, async (gate) => {
    const detail = await detailOf(gate.casebook, await gate.moment(), call.args[0]);
    call.out.result(detail, () => describeFinding(detail));
    return EXIT.done;
  });
}
