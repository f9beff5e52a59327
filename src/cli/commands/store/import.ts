import { moveIntoDatabase } from "../../../pipeline/transfer.js";
import { plural } from "../../../text.js";
import type { Call } from "../../call.js";
import { EXIT, type ExitStatus } from "../../exit.js";
import { withGate } from "../../with-gate.js";
import { requireStore } from "./url.js";

export function run(call: Call): Promise<ExitStatus> {
  const { options, out } = call;
  const url = requireStore(options);
  return withGate({ ...call, options: { ...options, store: "" } }, async (gate) => {
    const moved = await moveIntoDatabase(gate, url, (entries) => out.progress(`${entries} entries copied…`));
    out.result(moved, () => [
      `Moved ${plural(moved.entries, "entry", "entries")} and ${plural(moved.evidence, "evidence file")} into the database.`,
      `The files are kept in ${moved.kept_in}, where nothing writes to them. From now on, give --store or set FINDGATE_STORE.`,
    ]);
    return EXIT.done;
  });
}
