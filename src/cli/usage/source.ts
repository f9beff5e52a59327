import { type Command, Option } from "commander";
import { REVIEW_OUTCOMES } from "../../engagement/judgements.js";
import { SEVERITIES } from "../../engagement/severity.js";
import { addDoorOptions } from "./agents.js";
import { type Menu, repeated } from "./menu.js";

export function declareSource(menu: Menu): void {
  menu.heading("Import scans and follow the code");

  withScanOptions(
    menu.command(
      "import <files...>",
      {
        summary: "put a scanner's SARIF results through the gate",
        examples: ["import bandit.sarif eslint.sarif", "import --dry-run --strip-prefix /builds/acme scan.sarif"],
      },
      () => import("../commands/import.js"),
    ),
  )
    .option("--dry-run", "say what would happen, and write nothing")
    .option("--partial", "the scans cover only part of the tree, so they mark no finding absent")
    .option("--as <principal>", "who is importing", "static_hunter");

  menu
    .command(
      "repin",
      {
        summary: "pin the tree as it is now; findings follow their code, and rebuttals are proved again",
        examples: ["repin", "repin --threat-model threat-model.yaml"],
      },
      () => import("../commands/repin.js"),
    )
    .option("--source <dir>", "where the tree is now, if it has moved")
    .option("--threat-model <file>", "a new threat model (default: the one in force)")
    .option("--dry-run", "say what would happen, and write nothing")
    .option("--as <principal>", "who is asking", "operator");

  menu.command(
    "status",
    { summary: "say where the engagement stands, and what waits for a person", examples: ["status"] },
    () => import("../commands/status.js"),
  );

  menu
    .command(
      "diff [from] [to]",
      {
        summary: "show new, reopened, absent and fixed findings between two points",
        examples: ["diff", "diff handoff", "diff 120 480", "diff 2030-12-01"],
      },
      () => import("../commands/diff.js"),
    )
    .addHelpText(
      "after",
      '\nA point is an entry\'s number, a date or time, a pinned commit, or "handoff" for the last one.\nBy default: from just before the latest repin until now.',
    );

  addDoorOptions(
    menu.command(
      "review [findings...]",
      {
        summary: "as a person: go through the waiting findings, or record an outcome for one or many",
        examples: [
          "review",
          'review F-3 --outcome accepted_risk --reason "Internal only" --expires 2030-12-31',
          'review --rule B101 --path tests --outcome dismissed --reason "Asserts in tests"',
        ],
      },
      () => import("../commands/review.js"),
    ),
    "operator",
  )
    .addOption(new Option("--outcome <outcome>", "what to record; without it, you are asked").choices(REVIEW_OUTCOMES))
    .option("--reason <text>", "why")
    .option("--expires <date>", "when the review stops counting")
    .addOption(new Option("--severity <severity>", "the new severity").choices(SEVERITIES))
    .option("--rule <id>", "choose the findings of this scanner rule")
    .option("--tool <name>", "choose the findings of this scanner")
    .option("--path <glob>", "choose the findings in this file, folder or glob")
    .option("--recommendation <text>", "choose those whose advocate's recommendation begins with this")
    .option("--all", "go through every open finding, not only those that wait")
    .option("--dry-run", "list what would be reviewed, and write nothing");

  withScanOptions(
    menu.command(
      "check <scans...>",
      {
        summary: "for pull requests: fail on a new or reopened finding; needs no key and writes nothing",
        examples: ["check bandit.sarif --fail-on high"],
      },
      () => import("../commands/check.js"),
    ),
  )
    .addOption(new Option("--fail-on <severity>", "the least severity that fails").choices(SEVERITIES).default("info"))
    .option("--source <dir>", "the tree to check (default: where the pinned one is)")
    .option("--allow-partial", "do not fail because a scanner reported errors");

  menu.command(
    "resubmit <journal>",
    {
      summary: "after two copies have diverged, put the other copy's requests through the gate",
      examples: ["resubmit ../other-checkout/journal/acme"],
    },
    () => import("../commands/resubmit.js"),
  );
}

function withScanOptions(command: Command): Command {
  return command
    .option("--strip-prefix <folder>", "the folder that stood for the tree where the scan ran (repeatable)", repeated)
    .option("--category <name>", "tells these scans from others by the same tool that look at other things");
}
