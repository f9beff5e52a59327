// What `import` and `check` share: reading scans from files, and saying how they fit the tree.

import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { toolsOf } from "../engagement/scans.js";
import { readInputFile } from "../files.js";
import { checkLog } from "../gate/scans/loaded-scan.js";
import type { ImportedScan, ScanInput } from "../pipeline/import.js";
import { MAX_SARIF_BYTES } from "../sarif/parse.js";
import { plural, truncate } from "../text.js";

export interface ScanFlags {
  readonly stripPrefix?: readonly string[];
  readonly category?: string;
  readonly partial?: boolean;
}

/** Throws if the file is no SARIF log, so that a bad one is found before anything is written. */
export async function openScan(path: string, flags: ScanFlags): Promise<ScanInput> {
  const read = (): Promise<Uint8Array> => readInputFile(path, MAX_SARIF_BYTES);
  const bytes = await read();
  await checkLog(bytes, path);
  return {
    name: basename(path).trim() || "scan",
    // A file is read again when its turn comes, so that only one is in memory. A pipe cannot be.
    sarif: (await stat(path)).isFile() ? read : bytes,
    stripPrefixes: flags.stripPrefix?.filter((prefix) => prefix.trim() !== ""),
    category: flags.category || undefined,
    incomplete: flags.partial ? { status: "partial", reason: "It was imported as a partial scan." } : undefined,
  };
}

export function describeScan(scan: ImportedScan): string[] {
  const placed = [
    `${scan.matching} match the pinned lines`,
    `${scan.differing} differ from them`,
    `${scan.outside} lie outside the tree`,
    ...(scan.unlocated > 0 ? [`${scan.unlocated} have no location`] : []),
  ];
  const suppressed = scan.suppressed > 0 ? ` Suppressed in the source, and kept: ${scan.suppressed}.` : "";
  const status = scan.status === "complete" ? "" : `, ${scan.status.toUpperCase()}`;
  return [
    `${scan.name} (${truncate(toolsOf(scan).join(", "), 200) || "no run"}${status}): ${plural(scan.results, "result")}`,
    ...(scan.results > scan.skipped ? [`  ${placed.join(", ")}.${suppressed}`] : []),
    ...scan.advice.inferred_roots.map((root) => `  Took ${root} for the root of the tree.`),
  ];
}

export function warningsAbout({ name, status, problems, runs, differing, advice }: ImportedScan): string[] {
  const commits = new Set(runs.flatMap(({ other_commit }) => other_commit ?? []));
  const repin = "If it is of newer code, run `findgate repin` and import it again.";
  return [
    status === "failed" && `the scan failed, so what it leaves out proves nothing. ${problems.join(" ")}`,
    status === "partial" && `the scan is partial, so what it leaves out proves nothing. ${problems.join(" ")}`,
    ...Array.from(commits, (commit) => `it is a scan of commit ${commit}, which is not the pinned commit. ${repin}`),
    advice.edited_files > 0 && `${plural(advice.edited_files, "file")} that it names changed after pinning. ${repin}`,
    differing > 0 && `${plural(differing, "result")} may not be about the pinned code, and cannot be rebutted.`,
    advice.guessed_root &&
      `only a file's name suggests that ${advice.guessed_root} is the root of the tree. If it is, import the scan again with --strip-prefix ${advice.guessed_root}`,
    advice.suggested_prefix && `more files would lie in the tree with --strip-prefix ${advice.suggested_prefix}`,
  ].flatMap((warning) => (warning ? `${name}: ${warning}` : []));
}
