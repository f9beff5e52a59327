import type { RepinResult } from "../../gate/actions/source/pin-threat-model.js";
import { Rehearsal } from "../../gate/steps/rehearsal.js";
import { repin } from "../../pipeline/repin.js";
import { readThreatModelFile } from "../../source/threat-model-file.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { printAnswer, withGate } from "../with-gate.js";

interface Options {
  readonly source?: string;
  readonly threatModel?: string;
  readonly dryRun?: boolean;
  readonly as: string;
}

export async function run(call: Call<Options>): Promise<ExitStatus> {
  const { options, out } = call;
  const threatModel = options.threatModel === undefined ? undefined : await readThreatModelFile(options.threatModel);
  return withGate(
    call,
    async (gate) => {
      const { casebook } = gate;
      const operator = options.dryRun
        ? new Rehearsal(casebook).as(options.as)
        : gate.actor({ principal: options.as, via: "claimed" });
      out.progress("Pinning the tree, and proving rebuttals again…");
      const answer = await repin(casebook, operator, threatModel);
      if (!answer) {
        const unchanged = { changed: false, specifier_hash: casebook.state.specifierHash };
        out.result(unchanged, () => ["Nothing to do: the tree and the threat model are as they were pinned."]);
        return EXIT.done;
      }
      const { result } = answer;
      if (!result) return printAnswer(out, answer);
      for (const warning of result.warnings) out.warn(warning);
      out.result(result, () => [
        ...describe(result),
        ...(options.dryRun ? ["This was a dry run: nothing was written."] : []),
      ]);
      return EXIT.done;
    },
    options.source,
  );
}

function describe({ changed, files, moved, lost, proved_again, reopened }: RepinResult): string[] {
  if (!changed) return ["The tree is as it was pinned. From now on it is looked for in this folder."];
  return [
    `Pinned: ${plural(files.edited, "file")} edited, ${files.added} added, ${files.removed} removed.`,
    `Findings: ${moved.length} moved, ${lost.length} lost their code, ${proved_again.length} proved false again, ${reopened.length} reopened.`,
    ...reopened.map(({ finding, reason }) => `  ${finding}  ${reason}`),
  ];
}
