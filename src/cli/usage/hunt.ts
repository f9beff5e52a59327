import { InvalidArgumentError } from "commander";
import { type Menu, wholeNumber } from "./menu.js";

export function declareHunt(menu: Menu): void {
  menu.heading("Run the whole audit");
  menu
    .command(
      "hunt <dir>",
      {
        summary: "take a repository to a signed handoff: scan, trace, triage, assess and report",
        examples: [
          "hunt ../shop",
          "hunt ../shop --model anthropic:MODEL --advocate-model ollama:MODEL --fix --out handoff",
        ],
      },
      () => import("../commands/hunt.js"),
    )
    .option("--out <dir>", "where the handoff goes (default: handoff/NAME in the workspace)")
    .option("--threat-model <file>", "scope, sources, sinks and scanners, when the hunt opens the engagement")
    .option("--restart", "start a new hunt, even if one is unfinished")
    .option("--fix", "have a model propose a patch for each reproduced finding; the tree is never edited")
    .option("--model <provider:model[@url]>", "the generator; repeat it for fallbacks", append)
    .option("--advocate-model <provider:model[@url]>", "the advocate's own model; repeat it for fallbacks", append)
    .option("--models <file>", "providers, models and limits, as YAML or JSON from outside the tree")
    .option("--max-tokens <count>", "the token budget of the whole hunt", upTo(Number.MAX_SAFE_INTEGER))
    .option("--max-steps <count>", "model calls for one task", upTo(10_000))
    .option("--model-timeout <seconds>", "the time limit of one model call", upTo(86_400));

  menu
    .command(
      "doctor",
      { summary: "say which scanners work here, and how to install the rest", examples: ["doctor"] },
      () => import("../commands/doctor.js"),
    )
    .option("--threat-model <file>", "also check the scanners that this file adds");
}

function append(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

function upTo(most: number): (text: string) => number {
  return (text) => {
    const number = wholeNumber(text);
    if (number >= 1 && number <= most) return number;
    throw new InvalidArgumentError(`Give a number from 1 to ${most}.`);
  };
}
