import { checkPredecessor } from "../../audit/predecessor.js";
import { initEngagement } from "../../gate/init.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import "../wasm-tiering.js";

interface Options {
  readonly source?: string;
  readonly threatModel?: string;
  readonly predecessor?: string;
  readonly breakInvariant?: readonly string[];
}

export async function run({ args: [name], options, out }: Call<Options, [string]>): Promise<ExitStatus> {
  const { workspace, source, threatModel, store, breakInvariant: breakInvariants } = options;
  const onWarning = (text: string): void => out.warn(text);
  const predecessor =
    options.predecessor === undefined
      ? undefined
      : await checkPredecessor(options.predecessor, { workspace, store, onWarning });
  out.progress("Pinning the tree…");
  const opened = await initEngagement({
    workspace,
    name,
    source,
    threatModel,
    store,
    breakInvariants,
    predecessor,
    onWarning,
  });
  out.result(opened, () => [
    `Opened ${opened.engagement}, with ${plural(opened.files, "file")} pinned.`,
    `Specifier hash  ${opened.specifier_hash}`,
    `Public key      ${opened.key}`,
    "Give auditors the public key by a way of their own. Next: findgate import SCAN.sarif",
  ]);
  return EXIT.done;
}
