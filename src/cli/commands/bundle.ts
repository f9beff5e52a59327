import { join } from "node:path";
import { exportBundle } from "../../audit/bundle/export.js";
import { writeOutputFile } from "../../files.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { withGate } from "../with-gate.js";

export function run(call: Call<{ out?: string; summary?: string; bodies?: string }, [string]>): Promise<ExitStatus> {
  const { options, out } = call;
  const [finding] = call.args;
  return withGate(call, async (gate) => {
    const { text, verdict, bodies } = await exportBundle(gate, finding, options.summary);
    if (options.bodies !== undefined) {
      for (const { sha256, evidence } of bodies) {
        if (sha256 === evidence && !gate.casebook.state.withdrawn.has(evidence)) {
          await writeOutputFile(join(options.bodies, sha256), await gate.casebook.evidence(evidence));
        } else out.warn(`A secret was taken out of the body ${sha256}. A rerun needs the original file.`);
      }
    }
    if (options.out === undefined) out.result(JSON.parse(text), () => text.trimEnd().split("\n"));
    else {
      await writeOutputFile(options.out, text);
      out.result({ finding, verdict, file: options.out }, () => [`Wrote ${options.out}: ${finding} is ${verdict}.`]);
    }
    return EXIT.done;
  });
}
