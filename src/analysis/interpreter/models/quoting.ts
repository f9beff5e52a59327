// Functions that write values into a command or a query in a form that cannot break out, and digests.
import { isRawSql } from "../../contexts/placeholders.js";
import { IDENTIFIES } from "../../library/sanitizers.js";
import type { Sanitizer } from "../../library/table.js";
import { holesOf } from "../../values/text.js";
import { cellOf, constant, knownString, NOTHING, type Value } from "../../values/value.js";
import { stringify } from "../conversions.js";
import { isExact } from "../heap.js";
import { onlyCell } from "./collections.js";
import type { Model } from "./model.js";
import { sanitize } from "./sanitize.js";

const SHELL_WORD: Sanitizer = { weaknesses: ["command"], marks: ["shell-word"] };
const SQL_LITERAL: Sanitizer = { weaknesses: ["sql"], marks: ["sql-literal"] };

/** Words that a shell takes as they are. */
const PLAIN_WORDS = /^[\w ./=,:-]+$/;

export const QUOTING_MODELS = {
  "split-command": ({ run, args: [line = NOTHING, more], named }) => {
    const text = knownString(line) ?? "";
    if (more || named.size > 0 || !PLAIN_WORDS.test(text)) return undefined;
    const items = (text.match(/\S+/g) ?? []).map((word) => constant(word, line.reasons));
    return run.heap.allocate(cellOf("list", { items }));
  },
  "join-command": ({ run, name, args: [words], at }) => {
    const list = onlyCell(run, words);
    if (!list || !isExact(list) || list.items.length === 0) return undefined;
    const isPlain = (text = ""): boolean => PLAIN_WORDS.test(text) && !text.includes(" ");
    const quote = (word: Value): Value =>
      isPlain(knownString(word)) ? word : sanitize(run, name, SHELL_WORD, word, at);
    return stringify(run, list.items.flatMap((word) => [constant(" "), quote(word)]).slice(1), at);
  },
  /** MySQL's `format`, which puts a literal or a quoted name in the place of each `?` and `??`. */
  "fill-placeholders": ({ run, name, args: [statement = NOTHING, values, more], at }) => {
    const pieces = knownString(statement)?.split(/\?+/);
    if (!pieces || !values || more || holesOf(run.heap.snapshot(values, at)).some(isRawSql)) return undefined;
    const literal = sanitize(run, name, SQL_LITERAL, values, at);
    return stringify(run, pieces.flatMap((piece) => [literal, constant(piece, statement.reasons)]).slice(1), at);
  },
  "in-hexadecimal": ({ run, name, receiver, args: [encoding], at }) =>
    knownString(encoding) === "hex" ? sanitize(run, name, IDENTIFIES.sanitizer, receiver, at) : undefined,
} satisfies Record<string, Model>;
