import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { FindgateError } from "../../errors.js";
import { FileStore } from "../../journal/file-store.js";
import { type Resubmission, resubmit } from "../../pipeline/resubmit.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { withGate } from "../with-gate.js";

export function run(call: Call<object, [string]>): Promise<ExitStatus> {
  return withGate(call, async (gate) => {
    const other = new FileStore(journalAt(call.args[0], gate.casebook.state.name));
    try {
      call.out.progress("Resubmitting…");
      const outcome = await resubmit(gate, other);
      call.out.result(outcome, () => describe(outcome));
      return outcome.requests.some(({ status }) => status === "denied") ? EXIT.denied : EXIT.done;
    } finally {
      await other.close();
    }
  });
}

/** Takes the journal's folder, a file in it, or the workspace that holds it. */
function journalAt(path: string, name: string): string {
  const candidates =
    existsSync(path) && statSync(path).isFile() ? [dirname(path)] : [path, join(path, "journal", name)];
  const folder = candidates.find((candidate) => existsSync(join(candidate, "audit.jsonl")));
  if (folder !== undefined) return folder;
  throw new FindgateError(
    "input",
    "no-journal",
    `There is no journal at ${path}. Name the other copy's journal/${name} folder.`,
  );
}

function describe({ diverged, common, requests }: Resubmission): string[] {
  if (!diverged) return ["The copies have not diverged: this one has every entry of the other."];
  const count = (wanted: string): number => requests.filter(({ status }) => status === wanted).length;
  return [
    `The two copies have diverged after entry ${common - 1}.`,
    ...requests
      .filter(({ status }) => status === "denied" || status === "skipped")
      .map(
        ({ seq, action, principal, status, message }) =>
          `  Their entry ${seq} (${action} by ${principal}) was ${status}. ${message}`,
      ),
    `${count("allowed")} allowed, ${count("known")} resubmitted before, ${count("denied")} denied, ${count("skipped")} skipped.`,
  ];
}
