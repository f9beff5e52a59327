// File paths and URLs.

import { isFixed } from "../values/blur.js";
import { charactersOf } from "../values/characters.js";
import type { Mark, Unknown } from "../values/value.js";
import { type Admission, type Grammar, holds, isScalar, LOST, type Refusal, unlikely, without } from "./grammar.js";

const SEPARATORS = charactersOf("/\\");
const DOT = charactersOf(".");
const LINK_ASSUMPTION = "No symbolic link leads out of the folder, and every file in it may be reached.";

/**
 * A position says what the current segment is so far:
 * - `start`, `segment`: nothing; `name`: no dots alone; `dots`: only dots that the program wrote;
 * - `unsure`, `one-dot`: perhaps only dots, or a single one, that a caller chose; `climbed`: such a segment ended;
 * - `inside`: a contained path, which may be the folder itself; `below`, `below-dot`: the segment after it;
 * - `escaped`: the path has left its folder by its literals alone.
 * A position after `EMPTY` is one at which the whole path may still be empty.
 */
const EMPTY = "^";

const AFTER_DOT: Readonly<Record<string, string>> = {
  name: "name",
  unsure: "unsure",
  "one-dot": "unsure",
  below: "below-dot",
  "below-dot": "escaped",
};

function stepPath(position: string, character: string): string {
  if (position === "climbed" || position === "escaped") return position;
  const isSeparator = "/\\".includes(character);
  if (position.startsWith(EMPTY)) return isSeparator ? "escaped" : stepPath(position.slice(1), character);
  if (position === "inside") return isSeparator ? "below" : "escaped";
  if (isSeparator) return position === "unsure" ? "climbed" : position.startsWith("below") ? "below" : "segment";
  return character === "." ? (AFTER_DOT[position] ?? "dots") : "name";
}

/** The position after a value that has no separator. */
function afterName(position: string, hole: Unknown): string {
  if (position === "name" || (!holds(hole, DOT) && hole.marks.includes("non-empty"))) return "name";
  if (!holds(hole, DOT)) return position;
  const isBesideDots = ["dots", "unsure", "one-dot", "below-dot"].includes(position);
  return hole.marks.includes("no-parent") && !isBesideDots ? "one-dot" : "unsure";
}

function admitInPath(given: string, hole: Unknown): Admission | Refusal {
  if (hole.characters === 0n) return { next: given };
  if (given === "climbed") return { refusal: 'may follow a segment that is ".."' };
  if (given === "inside") return { refusal: "may lengthen the name of the folder itself", isUnlikely: true };
  if (given === "escaped") return { next: given };
  if (isScalar(hole)) return { next: "name" };
  if (hole.marks.includes("contained") && given === "start") return { next: "inside", assumption: LINK_ASSUMPTION };

  const isFirst = given === "start" || given.startsWith(EMPTY);
  const position = given.replace(EMPTY, "");
  const prefix = isFirst && !isFixed(hole) && !hole.marks.includes("non-empty") ? EMPTY : "";
  if (!holds(hole, SEPARATORS))
    return { next: prefix + afterName(position, hole), dangerous: SEPARATORS | DOT, assumption: LINK_ASSUMPTION };

  if (holds(hole, DOT) && !hole.marks.includes("no-parent")) return { refusal: 'may hold "../" in a path' };
  if (isFirst && !hole.marks.includes("relative")) return { refusal: "may be an absolute path" };
  if (holds(hole, DOT) && !["segment", "start", "name", "below"].includes(position))
    return { refusal: 'may hold "../" in a path', isUnlikely: true };
  return { next: prefix + (holds(hole, DOT) ? "one-dot" : "dots"), dangerous: DOT, assumption: LINK_ASSUMPTION };
}

function pathGrammar(mayEndInParent: boolean): Grammar {
  return {
    start: "start",
    lost(position) {
      if (position === "unsure" || position === "climbed") return "climbed";
      return position === "inside" || position === "escaped" || position.startsWith(EMPTY) ? "escaped" : "dots";
    },
    step: stepPath,
    admit: admitInPath,
    fault(position) {
      if (position === "escaped") return "may be empty or the folder itself, so that what follows leads elsewhere";
      const isParent = position === "climbed" || (position.endsWith("unsure") && !mayEndInParent);
      return isParent ? 'may be "..", which names the folder above' : undefined;
    },
  };
}

/** A path that ends in ".." names a folder, which cannot be opened as a file. */
export const FILE_PATH = pathGrammar(true);
export const FOLDER_PATH = pathGrammar(false);

/** The part of a URL that comes next. */
function stepUrl(position: string, character: string): string {
  if (position === LOST || position === "query" || position === "other-host") return position;
  const isSlash = "/\\".includes(character);
  if ("?#".includes(character)) return "query";
  switch (position) {
    case "start":
      return isSlash ? "slash" : /\s/.test(character) ? position : "word";
    case "word":
      return character === ":" ? "slashes" : isSlash ? "path" : position;
    case "slash":
      return isSlash ? "slashes" : /\s/.test(character) ? position : "path";
    case "slashes":
      return isSlash ? position : "host";
    // A checked URL may end in its host, and an address on this site may be a lone slash.
    case "checked":
      return isSlash ? LOST : "other-host";
    case "site":
      return isSlash ? LOST : "path";
    case "host":
      return isSlash ? "path" : position;
    default:
      return position;
  }
}

const HOST_ASSUMPTION = "Any address on the chosen host may be reached, and none of them redirects elsewhere.";
/** Browsers drop tabs and line breaks, and read a backslash as a slash. */
const LEAVES_SITE = charactersOf("/\\\t\n\r");

/** `hostChecks` are the marks that show a whole URL to be harmless for this use. */
function urlGrammar(isRequest: boolean, ...hostChecks: Mark[]): Grammar {
  const admitAtStart = (hole: Unknown): Admission | Refusal | undefined => {
    if (hostChecks.some((mark) => hole.marks.includes(mark))) return { next: "checked", assumption: HOST_ASSUMPTION };
    if (hole.marks.includes("allowed-host")) return { refusal: "may be a `javascript:` URL", isUnlikely: true };
    return !isRequest && hole.marks.includes("safe:redirect") ? { next: "site" } : undefined;
  };
  return {
    start: "start",
    lost: (position) => (position === "path" || position === "query" ? position : LOST),
    step: stepUrl,
    fault: (position) =>
      position === "other-host" ? "may end in its host, which the text after it changes" : undefined,
    admit: (position, hole) => (position === "start" && admitAtStart(hole)) || admitInUrl(position, hole, isRequest),
  };
}

function admitInUrl(position: string, hole: Unknown, isRequest: boolean): Admission | Refusal {
  const mayLeavePath = isRequest && !isScalar(hole) && !hole.marks.includes("after-prefix");
  if (position === "path" && mayLeavePath)
    return unlikely(without(hole, SEPARATORS, "in the path of a request", position, HOST_ASSUMPTION));
  if (position === "path" || position === "query") return { next: position, assumption: HOST_ASSUMPTION };
  const staysOnSite = isScalar(hole) || hole.marks.includes("non-empty");
  if (position === "slash" || position === "site")
    return unlikely(without(hole, LEAVES_SITE, 'right after "/" in a URL', staysOnSite ? "path" : position), isRequest);
  if (!isRequest && (position === "start" || position === "word"))
    return without(hole, LEAVES_SITE | charactersOf(":"), "at the start of a URL", staysOnSite ? "word" : position);
  return [LOST, "checked", "other-host"].includes(position)
    ? { refusal: "follows a part of the URL that is not known", isUnlikely: true }
    : { refusal: "can choose the host of the URL" };
}

export const REQUEST_URL = urlGrammar(true, "allowed-host", "allowed-target");
export const REDIRECT_URL = urlGrammar(false, "allowed-host");
/** A script's own navigation also runs `javascript://host/…`. */
export const NAVIGATION_URL = urlGrammar(false);
