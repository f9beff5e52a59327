import { join } from "node:path";
import type { Finding } from "../../engagement/finding.js";
import type { StageResult } from "../../engagement/hunts.js";
import { writeOutputFile } from "../../files.js";
import type { InputOf, ResultOf } from "../../gate/actor.js";
import { normalizePath } from "../../source/place.js";
import { plural } from "../../text.js";
import { type StageContext, skipped } from "./context.js";
import { Crew, type Task } from "./crew.js";
import { findingTask, NO_MODEL, openFindings, standingNow } from "./findings.js";
import { MAX_FIX_PROOFS, PATCHER } from "./roles.js";

/** Has a model patch each reproduced finding. Patches are tried on a copy, and written beside the handoff. */
export async function patcher(context: StageContext): Promise<StageResult> {
  if (!context.models.generator) return skipped(NO_MODEL);
  const findings = openFindings(context).filter((finding) => standingNow(context, finding).poc === "reproduced");
  const crew = new Crew(context, PATCHER, context.models.generator);
  await crew.workThrough(findings.map((finding) => patchTask(context, finding)));
  const fixed = findings.filter((finding) => standingNow(context, finding).verdict === "fixed");
  return crew.result(`${fixed.length} of ${plural(findings.length, "reproduced finding")} proved fixed`);
}

function patchTask(context: StageContext, finding: Finding): Task {
  let triesLeft = MAX_FIX_PROOFS;
  /** What the last fix proof found wrong, until the model has been reminded of it. */
  let faults: unknown;
  return {
    ...findingTask(context, finding, ({ verdict }) => verdict === "verified"),

    async onAnswer(request, answer) {
      if (request.action !== "run_fix_proof") return;
      triesLeft -= 1;
      if (answer.decision === "deny" || request.finding !== finding.id) return;
      const { run, broken, mismatches } = answer.result as ResultOf<"run_fix_proof">;
      faults = broken.length > 0 ? { broken, mismatches } : undefined;
      if (broken.length === 0) await keepFix(context, request as InputOf<"run_fix_proof">, run);
    },

    followUp() {
      const reported = triesLeft > 0 ? faults : undefined;
      faults = undefined;
      return reported
        ? [`The finding is not fixed. You have ${plural(triesLeft, "try", "tries")} left.`, reported]
        : undefined;
    },
  };
}

async function keepFix(context: StageContext, proved: InputOf<"run_fix_proof">, run: string): Promise<void> {
  const { finding, patch, test } = proved;
  const folder = join(context.out, "fixes");
  await writeOutputFile(join(folder, `${finding}.patch`), patch);
  await writeOutputFile(join(folder, finding, normalizePath(test.name) ?? "test"), test.text);
  await context.gate.actor(context.caller).markFixed({ finding, run });
}
