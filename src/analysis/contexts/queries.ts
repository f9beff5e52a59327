// SQL, XPath, LDAP, program text and templates.
import { charactersOf, DIGITS, WHITE_SPACE, WIDE_DIGIT, WORD } from "../values/characters.js";
import type { Mark } from "../values/value.js";
import { type Grammar, holds, isScalar, LOST, onlyOf, unlikely, without } from "./grammar.js";

const QUOTES = "'\"`";
const NUMERAL = DIGITS | WIDE_DIGIT | charactersOf(".");
const BREAKS = charactersOf("\n\r");
/** What lists of numbers and of placeholders are made of. */
const LIST = NUMERAL | WHITE_SPACE | charactersOf(",?");

const NAME_ASSUMPTION = "A bare name of letters, digits and underscores in a query may be any name.";
export const LITERAL_ASSUMPTION =
  "The driver writes a bound or escaped value as one literal. MySQL's do so for an object only with `stringifyObjects`.";

/** Outside quotes, the position says what came last: an operator that compares, a minus, or anything else. */
export const SQL: Grammar = {
  start: "code",
  lost: (position, hole) => (holds(hole, charactersOf(`${QUOTES}\\#/-$[`)) ? LOST : position),
  step(position, character) {
    if (position === LOST) return LOST;
    // Databases disagree on whether a backslash escapes a quote.
    if (QUOTES.includes(position))
      return character === position ? "code" : character === "\\" ? `\\${position}` : position;
    if (position.startsWith("\\")) return QUOTES.includes(character) ? LOST : position.slice(1);
    if (position === "line") return character === "\n" ? "code" : position;
    if (position.startsWith("block"))
      return position === "block*" && character === "/" ? "code" : character === "*" ? "block*" : "block";
    if (QUOTES.includes(character)) return character;
    if (position === "-" && character === "-") return "line";
    if (position === "/" && character === "*") return "block";
    if (character === "#" || (position === "$" && !/\d/.test(character))) return LOST;
    if ("-/$".includes(character)) return character;
    if ("=<>".includes(character)) return "compare";
    return position === "compare" && /[\s(]/.test(character) ? position : "code";
  },
  admit(position, hole) {
    if (position === "-" && holds(hole, charactersOf("-")))
      return { refusal: "may be negative after a minus sign, which starts a comment", isUnlikely: isScalar(hole) };
    if (isScalar(hole)) return { next: position === "compare" ? "code" : position };
    if (QUOTES.includes(position)) {
      if (hole.marks.includes("quoted:sql") && position === "'") return { next: position };
      const verdict = without(hole, charactersOf(`${position}\\`), "between quotes in SQL", position);
      return unlikely(verdict, !holds(hole, charactersOf(position)));
    }
    if (position !== "code" && position !== "compare")
      return unlikely(
        onlyOf(hole, NUMERAL, "where the SQL before it is not understood", position),
        !holds(hole, charactersOf("' ")),
      );
    if (hole.marks.includes("sql-literal")) return { next: "code", assumption: LITERAL_ASSUMPTION };
    if (!holds(hole, ~LIST)) return onlyOf(hole, LIST, "", position);
    if (position === "code")
      return unlikely(
        onlyOf(hole, WORD | charactersOf("."), "outside quotes in SQL", "code", NAME_ASSUMPTION),
        !holds(hole, charactersOf(" (")),
      );
    // In `id = id` a mere name makes the condition true for every row.
    return unlikely(
      onlyOf(hole, NUMERAL, "outside quotes in an SQL comparison", "code"),
      !holds(hole, charactersOf(" (")),
    );
  },
};

export const XPATH: Grammar = {
  start: "code",
  lost: (position, hole) => (holds(hole, charactersOf("'\"")) ? LOST : position),
  step(position, character) {
    if (position === "code") return "'\"".includes(character) ? character : position;
    return character === position ? "code" : position;
  },
  admit(position, hole) {
    if (isScalar(hole) || (position !== "code" && position !== LOST && hole.marks.includes("quoted:xpath")))
      return { next: position };
    if (position === "code" || position === LOST)
      return onlyOf(hole, NUMERAL | BREAKS, "outside quotes in XPath", position);
    return without(hole, charactersOf(position), "between quotes in XPath", position);
  },
};

function ldap(mark: Mark, special: string, where: string): Grammar {
  return {
    start: "",
    lost: () => "",
    step: () => "",
    admit: (_, hole) =>
      isScalar(hole) || hole.marks.includes(mark) || hole.marks.includes("quoted:ldap")
        ? { next: "" }
        : without(hole, charactersOf(special), where, ""),
  };
}

export const LDAP_FILTER = ldap("ldap-filter", "()*\\\0", "in an LDAP filter");
export const LDAP_NAME = ldap("ldap-name", ',=+<>#;"\\/\0', "in an LDAP name");

const ARITHMETIC = NUMERAL | WHITE_SPACE | charactersOf("+-*/%()");

/** Program text in any language. Only simple string literals are told from the rest. */
export const CODE: Grammar = {
  start: "start",
  lost: () => LOST,
  step(position, character) {
    if (position === LOST || "\\`".includes(character)) return LOST;
    if (position === "'" || position === '"')
      return character === position ? "code" : character === "{" ? LOST : position;
    return "/#".includes(character) ? LOST : "'\"".includes(character) ? character : "code";
  },
  admit(position, hole) {
    if (isScalar(hole)) return { next: position === "start" ? "code" : position };
    if (position === "'" || position === '"') {
      return hole.marks.includes("quoted:code")
        ? { next: position }
        : onlyOf(hole, WORD | charactersOf(" .,@-"), "in a string in code", position);
    }
    // After a name, even brackets make a call.
    const allowed = position === "start" ? ARITHMETIC : NUMERAL | BREAKS;
    return onlyOf(hole, allowed, "in code", position);
  },
};

/** A template's source. After any delimiter, the value may be inside an expression. */
export const TEMPLATE: Grammar = {
  start: "text",
  lost: () => LOST,
  step: (position, character) => ("{%#$".includes(character) ? LOST : position),
  admit(position, hole) {
    if (isScalar(hole)) return { next: position };
    return position === LOST
      ? onlyOf(hole, NUMERAL, "in a template's source", LOST)
      : onlyOf(hole, WORD | charactersOf(" .,@-\n"), "in a template's source", position);
  },
};
