import type { Span } from "../ir/ir.js";
import { blur, isFixed, uniteReasons } from "../values/blur.js";
import { charactersOf } from "../values/characters.js";
import { holesOf, textsOf } from "../values/text.js";
import {
  type Choice,
  NONE,
  type Parts,
  type Reason,
  type Unknown,
  unknownOption,
  type Value,
} from "../values/value.js";
import type { WeaknessClass } from "../weakness.js";
import { type Admission, type Grammar, isScalar, type Refusal } from "./grammar.js";

export interface Objection extends Refusal {
  readonly hole: Unknown;
}

const MAX_POSITIONS = 24;
/** Repeated literals this short are an alphabet to spell with, unless they only make a list of placeholders. */
const isLetter = (parts: Parts): boolean =>
  parts.every((part) => typeof part === "string" && part.length <= 2 && !/^(%s|[?,\s]*)$/.test(part));

/** What stands against the operands of one sink, and what speaks for them. */
export class Judgement {
  readonly weakness: WeaknessClass;
  readonly at: Span;
  readonly objections: Objection[] = [];
  readonly assumptions = new Set<string>();
  /** The sanitizers and guards that mattered. */
  checks: readonly Reason[] = NONE;
  /** Whether anything arrives that the program did not write itself. */
  hasOutsideData = false;
  readonly #seen = new Map<Choice, Map<string, string[]>>();

  constructor(weakness: WeaknessClass, at: Span) {
    this.weakness = weakness;
    this.at = at;
  }

  /** Records the verdict on a hole, and gives the position after it if it is harmless. */
  record(hole: Unknown, verdict: Admission | Refusal): string | undefined {
    if (isFixed(hole)) {
      this.checks = uniteReasons(
        this.checks,
        hole.checks.filter(({ type }) => type === "closed_set"),
      );
      return "next" in verdict ? verdict.next : undefined;
    }
    if ("refusal" in verdict && !hole.marks.includes(`safe:${this.weakness}`)) {
      this.objections.push({
        ...verdict,
        hole,
        isUnlikely: verdict.isUnlikely || hole.marks.includes(`loose:${this.weakness}`),
      });
      return undefined;
    }
    const { next, dangerous, assumption }: Partial<Admission> = "next" in verdict ? verdict : {};
    const matters = ({ removes, weaknesses }: Reason): boolean =>
      (weaknesses?.includes(this.weakness) ?? true) &&
      (removes === undefined || dangerous === undefined || (removes & dangerous) !== 0n);
    const checks = hole.checks.filter(matters);
    // Escaping meant for another language can happen to remove the right characters. Nobody should rely on that.
    if (checks.length === 0 && dangerous !== undefined && hole.checks.length > 0) {
      this.objections.push({ hole, refusal: "was sanitized for another kind of sink", isUnlikely: true });
    }
    this.checks = uniteReasons(this.checks, checks);
    this.hasOutsideData ||= checks.length > 0;
    if (assumption) this.assumptions.add(assumption);
    return next;
  }

  /** Stands in the way of a proof, although no outside data is seen to arrive. */
  doubt(refusal: string): void {
    this.record(unknownOption("not known what that is given", this.at), { refusal, isUnlikely: true });
  }

  /** Whether a literal piece of the value matches. */
  mentions(value: Value, pattern: RegExp): boolean {
    const parts = new Set(textsOf(value, this.at).flat());
    for (const part of parts)
      if (typeof part === "object" && part.kind === "choice") for (const inner of part.options.flat()) parts.add(inner);
    return [...parts].some((part) => typeof part === "string" && pattern.test(part));
  }

  /** Demands that nothing but literals and numbers is in the value. */
  demandFixed(value: Value, refusal: string, isUnlikely = false): void {
    for (const hole of holesOf(value)) this.record(hole, isScalar(hole) ? { next: "" } : { refusal, isUnlikely });
  }

  /** Reads the value as text of the grammar, and gives the positions at which it can end. */
  read(grammar: Grammar, value: Value, from: readonly string[] = [grammar.start]): string[] {
    const ends = textsOf(value, this.at).flatMap((parts) => {
      const positions = this.#scan(grammar, parts, from);
      const fault = positions.map((position) => grammar.fault?.(position)).find(Boolean);
      const hole = fault && blur(parts, this.at);
      if (hole) this.record(hole, { refusal: fault, isUnlikely: true });
      return positions;
    });
    return [...new Set(ends)];
  }

  #scan(grammar: Grammar, parts: Parts, from: readonly string[]): string[] {
    let positions = [...from];
    for (const part of parts) {
      const next = positions.flatMap((start) => {
        if (typeof part !== "string")
          return part.kind === "choice" ? this.#choose(grammar, part, start) : [this.#pass(grammar, part, start)];
        let position = start;
        for (const character of part) position = grammar.step(position, character);
        return [position];
      });
      positions = [...new Set(next)];
    }
    return positions;
  }

  #pass(grammar: Grammar, hole: Unknown, position: string): string {
    const objections = this.objections.length;
    const next = this.record(hole, grammar.admit(position, hole));
    // After an objection the verdict is settled. Going on as before keeps it from spreading to innocent values.
    return next ?? (this.objections.length > objections || !isFixed(hole) ? position : grammar.lost(position, hole));
  }

  #choose(grammar: Grammar, choice: Choice, position: string): string[] {
    const known = this.#seen.get(choice) ?? new Map<string, string[]>();
    this.#seen.set(choice, known);
    const ends =
      known.get(position) ??
      (choice.repeats
        ? this.#repeat(grammar, choice, position)
        : [...new Set(choice.options.flatMap((parts) => this.#scan(grammar, parts, [position])))]);
    known.set(position, ends);
    return ends;
  }

  #repeat(grammar: Grammar, choice: Choice, position: string): string[] {
    const letters = choice.options.filter(isLetter).flat().join("");
    const spelled: Parts[] =
      letters === "" ? [] : [[{ ...choice.blurred, characters: charactersOf(letters), taints: NONE, checks: NONE }]];
    const options = [...choice.options.filter((parts) => !isLetter(parts)), ...spelled].map((parts) =>
      parts.map((part) =>
        typeof part === "object" && part.kind === "unknown" && isFixed(part) ? { ...part, marks: NONE } : part,
      ),
    );
    const reached = new Set([position]);
    for (const start of reached) {
      if (reached.size > MAX_POSITIONS)
        return [this.#pass(grammar, choice.blurred, grammar.lost(position, choice.blurred))];
      for (const parts of options) for (const end of this.#scan(grammar, parts, [start])) reached.add(end);
    }
    return [...reached];
  }
}
