// Where a scanner's result lies in the pinned tree, and whether the scanner saw the pinned code there.
import { formatLocation, type Location } from "../../engagement/finding.js";
import type { Placement } from "../../engagement/scanner-result.js";
import type { PathMap } from "../../sarif/paths.js";
import { linesOf } from "../../sarif/region.js";
import type { Region, ScanLocation, ScanResult } from "../../sarif/scan.js";
import { SourceFile, squeeze } from "../../source/source-file.js";
import type { PinnedTree } from "../../source/tree.js";
import { truncate } from "../../text.js";
import { REDACTED } from "../secrets/redact.js";

export interface Placed {
  readonly placement: Placement;
  readonly location: Location | null;
  /** The pinned file, if it could be read. */
  readonly file?: SourceFile | undefined;
  /** The file on disk is no longer the pinned one. */
  readonly edited?: boolean;
}

const MAX_PATH_LENGTH = 4096;

/** `otherRevision`: the log says that it was made from another commit. */
export function place(at: ScanLocation | undefined, tree: PinnedTree, paths: PathMap, otherRevision: boolean): Placed {
  if (!at?.file) return { placement: "none", location: null };
  const path = paths.pathOf(at.file);
  if (path === undefined) return { placement: "outside", location: locationOf(at, paths) };

  const read = tree.read(path);
  const file = read instanceof SourceFile ? read : undefined;
  const edited = read instanceof SourceFile ? read.origin === "git" : read.problem !== "too-large";
  const location = locationOf(at, paths, file);
  const lines = linesOf(at.region, file);
  if (!lines) return { placement: "file", location, file, edited };
  if (!file || lines.startLine > file.lineCount) return { placement: "differs", location, file, edited };

  const shown = showsPinnedCode(file, at);
  const sameFile = at.file.sha256 === undefined ? undefined : at.file.sha256 === file.sha256;
  const seen = shown ?? sameFile;
  if (seen !== undefined) return { placement: seen ? "confirmed" : "differs", location, file, edited };
  // With nothing to compare, a scanner is as likely to have seen the other revision as the pinned one.
  const doubtful = edited || otherRevision || lines.endLine > file.lineCount + 1;
  if (doubtful) return { placement: "differs", location, file, edited };
  return { placement: paths.guessedRootOf(at.file) === undefined ? "assumed" : "guessed", location, file, edited };
}

/** The places that a result names beside its first. */
export function otherPlaces({ locations }: ScanResult, first: Location | null, paths: PathMap): string[] {
  const places = new Set(locations.slice(1).flatMap((at) => (at.file ? formatLocation(locationOf(at, paths)) : [])));
  if (first) places.delete(formatLocation(first));
  return [...places];
}

/** With the tree's path if it has one, and otherwise with the scanner's. */
export function locationOf({ file, region }: ScanLocation, paths: PathMap, source?: SourceFile): Location {
  const path = paths.pathOf(file) ?? truncate(file?.path || ".", MAX_PATH_LENGTH);
  const { startLine, endLine } = linesOf(region, source) ?? { startLine: 1, endLine: 1 };
  // A region that takes in the last line's end is written as ending on a line that the file does not have.
  const last = source && endLine === source.lineCount + 1 ? source.lineCount : endLine;
  return { path, start_line: startLine, ...(last > startLine && { end_line: last }) };
}

/** Bandit takes the snippet of a long call from another of its lines than the region's. Its context then has both. */
function showsPinnedCode(file: SourceFile, { region, context }: ScanLocation): boolean | undefined {
  const inRegion = shows(file, region);
  if (inRegion !== false) return inRegion ?? shows(file, context);
  const [own, around] = [linesOf(region, file), linesOf(context, file)];
  const isInside = own && around && around.startLine <= own.startLine && own.endLine <= around.endLine;
  const isQuoted = squeeze(context?.snippet ?? "").includes(squeeze(region?.snippet ?? ""));
  return (isInside && isQuoted && shows(file, context)) ?? false;
}

/** Whether a region's snippet stands in its lines; undefined if it has none, or none that survived redaction. */
function shows(file: SourceFile, region: Region | undefined): boolean | undefined {
  const lines = linesOf(region, file);
  if (!lines || region?.snippet === undefined) return undefined;
  const pieces = region.snippet.split(REDACTED).map(squeeze).filter(Boolean);
  if (pieces.length === 0) return undefined;

  // Some tools quote the whole statement, and give only one of its lines.
  const beyond = Math.max(0, region.snippet.trim().split(/\r\n?|\n/).length - (lines.endLine - lines.startLine + 1));
  const code = squeeze(file.lines(lines.startLine - beyond, lines.endLine + beyond));
  let from = 0;
  return pieces.every((piece) => {
    const index = code.indexOf(piece, from);
    from = index + piece.length;
    return index !== -1;
  });
}
