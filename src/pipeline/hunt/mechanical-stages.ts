// The stages that never use a model.
import { formatLocation } from "../../engagement/finding.js";
import type { StageResult } from "../../engagement/hunts.js";
import { plural } from "../../text.js";
import { unlessAborted } from "../stage.js";
import { traceTree } from "../trace.js";
import { firstFew } from "../words.js";
import { allowed, ran, type StageContext } from "./context.js";

export async function cartographer({ gate, caller, unpinned, signal, onProgress }: StageContext): Promise<StageResult> {
  onProgress("Parsing the tree…");
  const { result: map } = allowed(await unlessAborted(gate.actor(caller, signal).recordCodeMap(), signal));
  const languages = map.languages.map(({ language, files }) => plural(files, `${language} file`));
  const unparsed = map.unparsed.map(({ path }) => path).filter((path) => !unpinned.includes(path));
  return ran(
    languages.length > 0
      ? `${languages.join(", ")}, ${plural(map.routes.length, "route")}`
      : "no code that it can parse",
    gapAbout(unparsed, (files) => `The tracer cannot fully read ${plural(files, "file")}`),
  );
}

/** Its work was the operator's `init`. What is left is to say what that covers. */
export async function specifier({ pinned, unpinned, hunt }: StageContext): Promise<StageResult> {
  const { paths } = pinned.tree;
  const inScope = paths.filter(pinned.inScope).length;
  return ran(
    `${inScope} of ${plural(paths.length, "pinned file")} in scope, by threat model ${hunt().specifierHash.slice(0, 12)}`,
    [
      ...(inScope === 0 ? ["No file is in scope, so nothing was audited."] : []),
      ...gapAbout(unpinned, (files) => `The hunt did not see ${plural(files, "file")} added since the tree was pinned`),
    ],
  );
}

export async function taintTracer(context: StageContext): Promise<StageResult> {
  const { chains, stored, denied, exhausted } = await traceTree(context.gate, context);
  return ran(`${plural(chains, "taint chain")}, ${plural(stored, "new finding")}`, [
    ...(denied > 0 ? [`The gate denied ${plural(denied, "taint chain")}.`] : []),
    ...gapAbout(exhausted.map(formatLocation), (count) => `The tracer gave up on ${plural(count, "function")}`),
  ]);
}

function gapAbout(names: readonly string[], describe: (count: number) => string): string[] {
  return names.length > 0 ? [`${describe(names.length)}: ${firstFew(names)}.`] : [];
}
