// Choosing findings by what a reviewer sorts them by.
import { waitingOf } from "../../engagement/attention.js";
import type { Finding } from "../../engagement/finding.js";
import type { Moment } from "./listing.js";

export interface Selection {
  /** A scanner's rule, and the scanner. */
  readonly rule?: string | undefined;
  readonly tool?: string | undefined;
  /** How the advocate's recommendation begins. */
  readonly recommendation?: string | undefined;
  /** It waits for a person. */
  readonly waiting?: boolean | undefined;
}

export function isSelected({ state, time }: Moment, finding: Finding, selection: Selection): boolean {
  const { rule, tool, recommendation, waiting } = selection;
  const result = finding.scanner?.result;
  return (
    (rule === undefined || result?.rule === rule) &&
    (tool === undefined || result?.tool.toLowerCase() === tool.toLowerCase()) &&
    (recommendation === undefined || startsAlike(finding.advocacy?.recommendation, recommendation)) &&
    (waiting === undefined || waiting === (waitingOf(state, finding, time) !== null))
  );
}

/** Only the start counts, so that "dismiss" does not choose "do not dismiss". */
function startsAlike(text: string | undefined, start: string): boolean {
  return text?.trim().toLowerCase().startsWith(start.trim().toLowerCase()) ?? false;
}
