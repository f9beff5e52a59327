// File paths and URLs.
import { charactersOf } from "../values/characters.js";
import { type Grammar, holds, isScalar, LOST, unlikely, without } from "./grammar.js";

const SEPARATORS = charactersOf("/\\");
const DOT = charactersOf(".");
const LINK_ASSUMPTION = "No symbolic link leads out of the folder, and every file in it may be reached.";

/**
 * A position says what the current segment is so far: nothing (`start`, `segment`), only dots that the program wrote
 * (`dots`), perhaps only dots that a caller chose (`unsure`), perhaps a single one (`one-dot`), or a `name`. `climbed` is an `unsure` segment that ended.
 */
function pathGrammar(mayEndInParent: boolean): Grammar {
  return {
    start: "start",
    lost: (position) => (position === "unsure" || position === "climbed" ? "climbed" : "dots"),
    step(position, character) {
      if (position === "climbed") return position;
      if ("/\\".includes(character)) return position === "unsure" ? "climbed" : "segment";
      if (character !== ".") return "name";
      return position === "name" || position === "unsure" ? position : position === "one-dot" ? "unsure" : "dots";
    },
    admit(position, hole) {
      if (position === "climbed") return { refusal: 'may follow a segment that is ".."' };
      if (isScalar(hole)) return { next: "name" };
      if (hole.marks.includes("contained") && position === "start")
        return { next: "name", assumption: LINK_ASSUMPTION };
      const hasNoParent = !holds(hole, DOT) || hole.marks.includes("no-parent");
      if (!holds(hole, SEPARATORS)) {
        const isName = position === "name" || (!holds(hole, DOT) && hole.marks.includes("non-empty"));
        const isBesideDots = position === "dots" || position === "unsure" || position === "one-dot";
        const next = isName
          ? "name"
          : !holds(hole, DOT)
            ? position
            : hasNoParent && !isBesideDots
              ? "one-dot"
              : "unsure";
        return { next, dangerous: SEPARATORS | DOT, assumption: LINK_ASSUMPTION };
      }
      const isRooted = position === "start" && !hole.marks.includes("relative");
      if (
        hasNoParent &&
        !isRooted &&
        !(holds(hole, DOT) && position !== "segment" && position !== "start" && position !== "name")
      ) {
        return { next: holds(hole, DOT) ? "one-dot" : "dots", dangerous: DOT, assumption: LINK_ASSUMPTION };
      }
      const refusal = hasNoParent && isRooted ? "may be an absolute path" : 'may hold "../" in a path';
      return { refusal, isUnlikely: hasNoParent && !isRooted };
    },
    fault: (position) =>
      position === "climbed" || (position === "unsure" && !mayEndInParent)
        ? 'may be "..", which names the folder above'
        : undefined,
  };
}

/** A path that ends in ".." names a folder, which cannot be opened as a file. */
export const FILE_PATH = pathGrammar(true);
export const FOLDER_PATH = pathGrammar(false);

/** The part of a URL that comes next. */
function stepUrl(position: string, character: string): string {
  if (position === LOST || position === "query") return position;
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
    case "host":
      return isSlash ? "path" : position;
    default:
      return position;
  }
}

const HOST_ASSUMPTION = "Any address on the chosen host may be reached, and none of them redirects elsewhere.";
/** Browsers drop tabs and line breaks, and read a backslash as a slash. */
const LEAVES_SITE = charactersOf("/\\\t\n\r");

function urlGrammar(isRequest: boolean): Grammar {
  return {
    start: "start",
    lost: (position) => (position === "path" || position === "query" ? position : LOST),
    step: stepUrl,
    admit(position, hole) {
      if (position === "query") return { next: position, assumption: HOST_ASSUMPTION };
      if (position === "start" && hole.marks.includes("allowed-host"))
        return { next: LOST, assumption: HOST_ASSUMPTION };
      if (position === "path") {
        if (!isRequest || isScalar(hole) || hole.marks.includes("after-prefix"))
          return { next: position, assumption: HOST_ASSUMPTION };
        return unlikely(without(hole, SEPARATORS, "in the path of a request", position, HOST_ASSUMPTION));
      }
      const staysOnSite = isScalar(hole) || hole.marks.includes("non-empty");
      if (position === "slash")
        return unlikely(
          without(hole, LEAVES_SITE, 'right after "/" in a URL', staysOnSite ? "path" : position),
          isRequest,
        );
      if (!isRequest && (position === "start" || position === "word")) {
        return without(hole, LEAVES_SITE | charactersOf(":"), "at the start of a URL", staysOnSite ? "word" : position);
      }
      const refusal =
        position === LOST ? "follows a part of the URL that is not known" : "can choose the host of the URL";
      return { refusal, isUnlikely: position === LOST };
    },
  };
}

export const REQUEST_URL = urlGrammar(true);
export const REDIRECT_URL = urlGrammar(false);
