import type { Call } from "../../call.js";
import { EXIT, type ExitStatus } from "../../exit.js";
import { type FolderOption, loadFolder, policyFolder, withPinned } from "./folder.js";

interface Options extends FolderOption {
  readonly as: string;
  readonly breakInvariant?: string[];
}

export async function run(call: Call<Options>): Promise<ExitStatus> {
  const { options, out } = call;
  const { bundle } = await loadFolder(policyFolder(options));
  return withPinned(call, async (gate) => {
    const submit = gate.lane({ principal: options.as, via: "claimed" });
    const answer = await submit({ action: "apply_policies", bundle, break_invariants: options.breakInvariant });
    out.result(answer, () => `${answer.message} (entry ${answer.seq})`.split("\n"));
    return answer.decision === "allow" ? EXIT.done : EXIT.denied;
  });
}
