import { charactersOf, DIGITS, WIDE_DIGIT, WORD } from "../values/characters.js";
import { type Grammar, holds, isScalar, LOST, onlyOf, unlikely, without } from "./grammar.js";

const URL_ATTRIBUTE =
  /^(href|src|action|formaction|data|poster|background|cite|ping|xlink:href|srcset|content|codebase|to|values)$/;
const CODE_ATTRIBUTE = /^(on.*|style|srcdoc|[xv]-.*|ng-.*|hx-.*|[:@].*)$/;
/** Elements whose attributes decide what code the page runs. */
const LOADS_CODE = /^(script|link|base|object|embed|meta)$/;
const PLAIN_SCHEME = /^(https?|ftp|mailto|tel)$/;
const NUMERAL = DIGITS | WIDE_DIGIT | charactersOf(".");

/** A position is a mode of the HTML tokenizer, then the tag, the attribute and the quote that it is in, and the start of a URL. */
type Mode = "text" | "name" | "tag" | "attribute" | "equals" | "value" | "url-rest" | "raw" | "comment";

const at = (mode: Mode, tag = "", detail = "", quote = "", scheme = ""): string =>
  `${mode} ${tag} ${detail} ${quote} ${scheme}`;

const TEXT = at("text");

function parse(position: string): { mode: Mode; tag: string; detail: string; quote: string; scheme: string } {
  const [mode, tag = "", detail = "", quote = "", scheme = ""] = position.split(" ");
  return { mode: mode as Mode, tag, detail, quote, scheme };
}

function closeTag(tag: string): string {
  return tag === "script" || tag === "style" ? at("raw", tag) : at("text");
}

function step(position: string, written: string): string {
  if (position === LOST || (position === TEXT && written !== "<")) return position;
  const { mode, tag, detail, quote, scheme } = parse(position);
  const character = written.toLowerCase();
  const isSpace = /\s/.test(character);
  switch (mode) {
    case "text":
      return character === "<" ? at("name") : position;
    case "name":
      if (tag === "" && !/[a-z/!?]/.test(character)) return character === "<" ? position : at("text");
      if (tag + character === "!--") return at("comment", "", "--");
      if (character === ">") return closeTag(tag);
      return isSpace || (character === "/" && tag !== "") ? at("tag", tag) : at("name", (tag + character).slice(0, 12));
    case "tag":
    case "attribute":
      if (character === ">") return closeTag(tag);
      if (character === "=") return at("equals", tag, detail);
      if (isSpace || character === "/") return at("tag", tag, detail);
      return at("attribute", tag, ((mode === "attribute" ? detail : "") + character).slice(0, 12));
    case "equals":
      if (isSpace) return position;
      return "'\"".includes(character)
        ? at("value", tag, detail, character)
        : step(at("value", tag, detail), character);
    case "value":
    case "url-rest":
      if (quote === "" ? isSpace : character === quote) return at("tag", tag);
      if (quote === "" && character === ">") return closeTag(tag);
      if (mode === "url-rest" || !URL_ATTRIBUTE.test(detail) || isSpace) return position;
      // `javascript:` and `data:` make the rest of a URL code.
      if (character === ":" && !PLAIN_SCHEME.test(scheme)) return at("value", tag, "on", quote);
      return ":/?#".includes(character)
        ? at("url-rest", tag, detail, quote)
        : at(mode, tag, detail, quote, (scheme + character).slice(0, 7));
    case "raw":
    case "comment": {
      const end = mode === "raw" ? `</${tag}` : "-->";
      const seen = end.startsWith(detail + character)
        ? detail + character
        : character === end[0]
          ? detail.slice(0, 2).replace(/[^-]/g, "") || character
          : "";
      return seen === end ? (mode === "raw" ? at("tag") : at("text")) : at(mode, tag, seen);
    }
  }
}

export const HTML: Grammar = {
  start: TEXT,
  lost: (position, hole) => (holds(hole, charactersOf("<>'\" =")) ? LOST : position),
  step,
  admit(position, hole) {
    if (isScalar(hole)) return { next: position };
    const { mode, tag, detail, quote } = parse(position);
    const isMarkupFree = !holds(hole, charactersOf("<"));
    if (mode === "text") {
      const isClean = hole.marks.some(
        (mark) => mark === "clean-markup" || mark === "not-html" || mark === "quoted:xss",
      );
      return isClean ? { next: position } : without(hole, charactersOf("<"), "in HTML", position);
    }
    if (mode === "comment") return without(hole, charactersOf("<>"), "in an HTML comment", position);
    if (position === LOST)
      return unlikely(onlyOf(hole, NUMERAL, "where the HTML before it is not understood", LOST), isMarkupFree);
    if (mode === "raw")
      return unlikely(
        onlyOf(hole, NUMERAL, `inside <${tag}>`, position),
        isMarkupFree && !holds(hole, charactersOf("(\\")),
      );
    if (mode === "equals" || (mode !== "name" && mode !== "tag" && mode !== "attribute" && quote === "")) {
      return onlyOf(
        hole,
        CODE_ATTRIBUTE.test(detail) || LOADS_CODE.test(tag) ? NUMERAL : WORD,
        "in an attribute without quotes",
        position,
      );
    }
    if (mode !== "value" && mode !== "url-rest") return onlyOf(hole, NUMERAL, "inside an HTML tag", position);
    if (CODE_ATTRIBUTE.test(detail)) return onlyOf(hole, NUMERAL, "in an attribute that holds code", position);
    if (LOADS_CODE.test(tag))
      return unlikely(onlyOf(hole, NUMERAL, `in an attribute of <${tag}>`, position), tag !== "script" && isMarkupFree);
    if (mode === "value" && URL_ATTRIBUTE.test(detail))
      return without(hole, charactersOf(`${quote}:&`), "at the start of a URL in HTML", position);
    return hole.marks.includes("quoted:xss")
      ? { next: position }
      : without(hole, charactersOf(quote), "in an HTML attribute", position);
  },
};
