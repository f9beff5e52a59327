import { createReadStream } from "node:fs";
import { FindgateError } from "../../errors.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { readRequests } from "../requests.js";
import { withGate } from "../with-gate.js";

/** How many requests may be under way: enough to fill commits, few enough to bound memory. */
const WINDOW = 2_048;

export function run(call: Call<{ readonly as: string }, [string | undefined]>): Promise<ExitStatus> {
  const { args, options, out } = call;
  const path = args[0] === "-" ? undefined : args[0];
  const name = path ?? "standard input";

  return withGate(call, async (gate) => {
    const submit = gate.lane({ principal: options.as, via: "claimed" });
    const source = path === undefined ? process.stdin : createReadStream(path);
    let status: ExitStatus = EXIT.done;
    let submitted = 0;
    let printed: Promise<void> = Promise.resolve();
    let halfwayBack = printed;

    try {
      for await (const request of readRequests(source, name)) {
        const answered = submit(request);
        printed = Promise.all([answered, printed]).then(([answer]) => {
          if (answer.decision === "deny") status = EXIT.denied;
          out.value(answer);
        });
        // A failed commit ends the command at once, even if the pipe stays open.
        printed.catch(() => source.destroy());
        submitted += 1;
        if (submitted % (WINDOW / 2) === 0) {
          await halfwayBack;
          await out.drained();
          halfwayBack = printed;
        }
      }
    } finally {
      await printed;
    }

    if (submitted > 0) return status;
    throw new FindgateError("input", "no-requests", `There is no request in ${name}. Give JSON such as {"action": …}.`);
  });
}
