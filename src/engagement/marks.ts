import type { Finding } from "./finding.js";

export const MARKS = {
  no_location: "It has no location.",
  no_line: "The scanner names a file but no line.",
  outside_tree: "Its file is not in the pinned tree.",
  snippet_differs: "The scanner saw other code than the pinned lines hold, or may have.",
  several_locations: "The scanner names further places, which a proof at the first would not cover.",
  code_gone: "Its code is no longer in the pinned tree; the location is where it was.",
  code_ambiguous: "Its code cannot be told from look-alikes in the pinned tree; the location is where it was.",
  suppressed: "It is suppressed in the source, which withholds nothing.",
  malformed: "The scanner's result was malformed.",
  absent: "The latest scan no longer reports it, which closes nothing.",
};

/** Something that a reader should know about where a finding stands. No mark withholds it. */
export interface Mark {
  readonly code: keyof typeof MARKS;
  readonly message: string;
}

export function marksOf({ location, lost, scanner, snippetDiffers, citesOutside }: Finding): Mark[] {
  const result = scanner?.result;
  const holds: Record<Mark["code"], boolean> = {
    no_location: location === null,
    no_line: result?.placement === "file",
    outside_tree: citesOutside || result?.placement === "outside",
    snippet_differs: snippetDiffers,
    several_locations: result?.other_places !== undefined,
    code_gone: lost === "gone",
    code_ambiguous: lost === "ambiguous",
    suppressed: result?.suppressed !== undefined,
    malformed: result?.flaws !== undefined,
    absent: (scanner?.absentFrom ?? null) !== null,
  };
  return (Object.keys(MARKS) as Mark["code"][])
    .filter((code) => holds[code])
    .map((code) => ({ code, message: MARKS[code] }));
}

const HARMLESS_MARKS: readonly Mark["code"][] = ["suppressed", "malformed", "absent"];

/** Why a proof about the pinned lines at its location would not be a proof about this finding. */
export function whyUnprovable(finding: Finding): Mark | undefined {
  return marksOf(finding).find(({ code }) => !HARMLESS_MARKS.includes(code));
}
