// Taking a person through findings, one at a time.
import { createInterface } from "node:readline";
import type { ReviewOutcome } from "../../engagement/judgements.js";
import { SEVERITIES } from "../../engagement/severity.js";
import type { InputOf } from "../../gate/actor.js";
import { plural } from "../../text.js";
import { describeFinding } from "../describe-finding.js";
import { EXIT, type ExitStatus } from "../exit.js";
import type { Output } from "../output.js";
import type { Desk } from "./desk.js";

type Choice = ReviewOutcome | "skip" | "quit";

const CHOICES: ReadonlyMap<string, Choice> = new Map([
  ["c", "confirmed"],
  ["d", "dismissed"],
  ["a", "accepted_risk"],
  ["r", "remediated"],
  ["u", "duplicate"],
  ["o", "out_of_scope"],
  ["g", "regraded"],
  ["s", "skip"],
  ["", "skip"],
  ["q", "quit"],
]);

const MENU = "[c]onfirm [d]ismiss [a]ccept risk [r]emediated d[u]plicate [o]ut of scope re[g]rade [s]kip [q]uit: ";

/** Gives the next line of input, or undefined once there is none. */
type Ask = (question: string) => Promise<string | undefined>;

/** Each review is durable before the next finding is shown, so stopping at any point loses nothing. */
export async function walk(desk: Desk, ids: readonly string[], out: Output): Promise<ExitStatus> {
  if (ids.length === 0) {
    out.lines(["Nothing waits for a person. `findgate review --all` goes through every open finding."]);
    return EXIT.done;
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const lines = terminal[Symbol.asyncIterator]();
  const ask: Ask = async (question) => {
    terminal.setPrompt(question);
    terminal.prompt();
    const { value } = await lines.next();
    return typeof value === "string" ? value.trim() : undefined;
  };

  let recorded = 0;
  let denied = 0;
  try {
    for (const [index, finding] of ids.entries()) {
      out.lines([
        "",
        `── ${index + 1} of ${ids.length} ──`,
        ...describeFinding({ ...(await desk.show(finding)), history: [] }),
        "",
      ]);
      let review = await askForReview(ask);
      while (typeof review === "object") {
        const answer = await desk.reviewer.reviewFinding({ finding, ...review });
        out.lines([answer.message]);
        if (answer.decision === "allow") recorded += 1;
        else denied += 1;
        review = answer.decision === "allow" ? "skip" : await askForReview(ask);
      }
      if (review === "quit") break;
    }
  } finally {
    terminal.close();
  }
  out.lines(["", `${plural(recorded, "review")} recorded; ${ids.length - recorded} left.`]);
  return denied > 0 ? EXIT.denied : EXIT.done;
}

async function askForReview(ask: Ask): Promise<Omit<InputOf<"review_finding">, "finding"> | "skip" | "quit"> {
  const named = (word: string): Choice | undefined =>
    CHOICES.get(word) ?? [...CHOICES.values()].find((name) => name === word);
  const outcome = (await askUntil(ask, MENU, (line) => named(line.toLowerCase()))) ?? "quit";
  if (outcome === "skip" || outcome === "quit") return outcome;

  const severity =
    outcome === "regraded"
      ? await askUntil(ask, `Severity (${SEVERITIES.join(", ")}): `, (line) => SEVERITIES.find((name) => name === line))
      : undefined;
  const reason = await askUntil(ask, "Reason: ", (line) => line || undefined);
  if (reason === undefined) return "quit";
  const expires = outcome === "accepted_risk" ? await ask("Until (a date such as 2030-12-31; empty for no end): ") : "";
  return expires === undefined ? "quit" : { outcome, reason, severity, expires: expires || undefined };
}

async function askUntil<T>(ask: Ask, question: string, parse: (line: string) => T | undefined): Promise<T | undefined> {
  for (let line = await ask(question); line !== undefined; line = await ask(question)) {
    const value = parse(line);
    if (value !== undefined) return value;
  }
  return undefined;
}
