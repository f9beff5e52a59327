// Many drivers for JavaScript and Python bind a value by writing it into the text, wherever its placeholder stands.
import { isFixed } from "../values/blur.js";
import { ANY_CHARACTER, charactersOf } from "../values/characters.js";
import { anyOf } from "../values/join.js";
import { holesOf, taintsOf, textsOf, textValue } from "../values/text.js";
import { type Part, type Unknown, unknownOption, type Value } from "../values/value.js";
import { holds, isScalar } from "./grammar.js";
import type { Judgement } from "./judgement.js";
import { LITERAL_ASSUMPTION } from "./queries.js";

const STYLES = {
  javascript: { placeholder: /\?+/, sign: charactersOf("?"), otherStyle: /\$\d/ },
  python: { placeholder: /%(?:\(\w+\))?s/, sign: charactersOf("%"), otherStyle: /\?|:\w/ },
};

/** Whether a driver writes the value into the statement as it is. */
export function isRawSql({ library = "" }: Unknown): boolean {
  return /\.(raw|literal|unsafe|AsIs)$/.test(library);
}

/** The statement as the database may see it, with an SQL literal in the place of each placeholder. */
export function withValuesFilledIn(judgement: Judgement, statement: Value, bound: readonly Value[]): Value {
  const { at } = judgement;
  const { family } = at.fn.module.dialect;
  const values = bound.flatMap(holesOf).filter((hole) => !isFixed(hole) && !isScalar(hole));
  if (family === "java" || values.length === 0) return statement;
  const { placeholder, sign, otherStyle } = STYLES[family];

  judgement.assumptions.add(LITERAL_ASSUMPTION);
  for (const hole of values.filter(isRawSql))
    judgement.record(hole, { refusal: "is bound as raw SQL", isUnlikely: true });
  for (const hole of holesOf(statement).filter((hole) => hole.checks.length > 0 && holds(hole, sign)))
    judgement.record(hole, { refusal: "may hold a placeholder, which the driver fills in", isUnlikely: true });

  const filled = textsOf(statement, at).map((parts) => {
    // With placeholders of another style, the database most likely binds the values itself.
    const isUnlikely = parts.some((part) => typeof part === "string" && otherStyle.test(part));
    const literal = unknownOption("a value that the driver writes into the statement", at, {
      type: "string",
      characters: ANY_CHARACTER,
      marks: isUnlikely ? ["sql-literal", "loose:sql"] : ["sql-literal"],
      taints: taintsOf(anyOf(bound)),
    });
    const fill = (text: string): Part[] =>
      text
        .split(placeholder)
        .flatMap((piece) => [literal, piece])
        .slice(1);
    return parts.flatMap((part) => (typeof part === "string" ? fill(part) : part));
  });
  return textValue(filled, statement.reasons);
}
