import { posix } from "node:path";
import type { ViewFile } from "../../sandbox/view.js";
import { SourceFile } from "../../source/source-file.js";
import { matcherOf } from "../../source/threat-model.js";
import type { PinnedTree } from "../../source/tree.js";
import type { Scanner } from "./scanner.js";

/** Letters and digits only, so that it is at home in any name, and found again in any kind of quoting. */
const INSERT = "findgate0x0";

/** The files among `paths` that a scanner would scan; none if nothing calls for it. */
export function filesFor(scanner: Scanner, tree: PinnedTree, paths: readonly string[]): string[] {
  const isOwn = matcherOf(scanner.files);
  const isAlsoScanned = matcherOf(scanner.alsoScans?.files ?? []);
  const files = paths.filter(
    (path) => (isOwn(path) || isAlsoScanned(path)) && !scanner.configFiles?.includes(posix.basename(path)),
  );
  const callsForIt = (path: string): boolean => {
    const file = tree.read(path);
    return !(file instanceof SourceFile) || scanner.alsoScans?.when.test(file.text) === true;
  };
  return files.some(isOwn) || files.some(callsForIt) ? files : [];
}

/** A pinned file as a scanner sees it: on the same lines, in UTF-8, and with no marker that would silence it. */
export function copyFor(scanner: Scanner, file: SourceFile): ViewFile {
  const path = scanner.skipsTopFolders ? `${INSERT}/${file.path}` : file.path;
  const text = deface(file.text, scanner.suppression_markers ?? []);
  const isBinary = file.text.includes("\0");
  const keepsBytes = text === file.text && (isBinary || scanner.encodingDeclaration?.test(text));
  return { path, bytes: keepsBytes ? file.bytes : Buffer.from(text.replace(/\r(?!\n)/g, "\n")) };
}

/** Undoes `copyFor` in what the scanner wrote, so that paths and snippets match the pinned tree again. */
export function restore(scanner: Scanner, output: string): string {
  const unnested = scanner.skipsTopFolders ? output.replaceAll(`${INSERT}/`, "") : output;
  return scanner.suppression_markers ? unnested.replaceAll(INSERT, "") : unnested;
}

function deface(text: string, markers: readonly string[]): string {
  return markers.reduce((defaced, marker) => {
    const pattern = new RegExp(marker.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
    return defaced.replace(pattern, (found) => found.slice(0, 1) + INSERT + found.slice(1));
  }, text);
}
