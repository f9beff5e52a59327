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
  const { alsoScans, alsoSees = [], configFiles = [] } = scanner;
  const [isNamed, mayBeOwn, isSeen] = [
    matcherOf(scanner.files),
    matcherOf(alsoScans?.files ?? []),
    matcherOf(alsoSees),
  ];
  const looksOwn = (path: string): boolean => {
    const file = tree.read(path);
    return !(file instanceof SourceFile) || alsoScans?.when.test(file.text) === true;
  };
  const candidates = paths.filter((path) => !configFiles.includes(posix.basename(path)));
  const own = new Set(candidates.filter((path) => isNamed(path) || (mayBeOwn(path) && looksOwn(path))));
  return own.size > 0 ? candidates.filter((path) => own.has(path) || isSeen(path)) : [];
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
