// Looking up what a caller says stands in the pinned tree.
import { type CodeSpan, formatLocation, type Location, lastLineOf } from "../../engagement/finding.js";
import type { SourceFile } from "../../source/source-file.js";
import type { PinnedTree, Unreadable } from "../../source/tree.js";
import { plural } from "../../text.js";

export type Quote = Location & { readonly quote: string };

export interface Unresolved {
  readonly problem: string;
}

const FILE_PROBLEMS: Readonly<Record<Unreadable["problem"], string>> = {
  "outside-tree": "leaves the tree; give a path relative to its root",
  "not-pinned": "is not a file of the pinned tree",
  changed: "has changed since it was pinned; restore it, or have the operator run `findgate repin`",
  missing: "was pinned but is no longer there; restore it, or have the operator run `findgate repin`",
  "too-large": "is too large to read",
};

/** The pinned file that has the lines of `place`. */
export function fileAt(tree: PinnedTree, place: Location): SourceFile | Unresolved {
  const file = tree.read(place.path);
  if ("problem" in file) return { problem: `${place.path} ${FILE_PROBLEMS[file.problem]}` };
  if (lastLineOf(place) < place.start_line) return { problem: `${formatLocation(place)} ends before it starts` };
  if (lastLineOf(place) > file.lineCount) {
    return { problem: `${formatLocation(place)} lies past the end: the file has ${plural(file.lineCount, "line")}` };
  }
  return file;
}

export function locateQuote(tree: PinnedTree, cited: Quote): CodeSpan | Unresolved {
  const file = fileAt(tree, cited);
  if ("problem" in file) return file;

  const { quote, start_line, end_line } = cited;
  const range = file.locate(quote, start_line, lastLineOf(cited));
  if (range) return { path: file.path, start_line, end_line, sha256: file.sha256, bytes: [range.start, range.end] };
  return {
    problem: quote.trim() === "" ? "the quote is blank" : `the quote does not stand at ${formatLocation(cited)}`,
  };
}
