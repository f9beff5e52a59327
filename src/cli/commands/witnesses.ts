import { attemptProof, describeObstacle } from "../../gate/observing/witnesses.js";
import { redactValues } from "../../gate/secrets/redact.js";
import { storedFinding } from "../../gate/views/detail.js";
import type { Call } from "../call.js";
import { describeProof } from "../describe-finding.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { withGate } from "../with-gate.js";

export function run(call: Call<object, [string]>): Promise<ExitStatus> {
  return withGate(call, async (gate) => {
    const finding = storedFinding(await gate.current(), call.args[0]);
    call.out.progress("Looking for a proof…");
    const attempt = await attemptProof(finding, await gate.casebook.pinned());
    const [outcome = attempt] = await redactValues([attempt]);
    // In the shape that a rebuttal takes them.
    const witnesses = outcome.proven ? outcome.proof.witnesses.map(({ why: _why, ...witness }) => witness) : [];
    call.out.result({ finding: finding.id, ...outcome, witnesses }, () =>
      outcome.proven
        ? [
            `${finding.id} can be proved false. \`findgate triage\` submits the rebuttal.`,
            ...describeProof(outcome.proof),
          ]
        : [`${finding.id} cannot be rebutted.`, describeObstacle(outcome.obstacle)],
    );
    return EXIT.done;
  });
}
