import { Option } from "commander";
import { VERDICTS } from "../../engagement/judgements.js";
import { SEVERITIES } from "../../engagement/severity.js";
import { cweId, type Menu, repeated, someOf, wholeNumber } from "./menu.js";

export function declareEngagement(menu: Menu): void {
  menu.heading("Keep the record");

  menu
    .command(
      "init <name>",
      {
        summary: "open an engagement: pin the tree, sign the threat model, start the journal",
        examples: ["init acme", "init acme --source ../acme --threat-model threat-model.yaml"],
      },
      () => import("../commands/init.js"),
    )
    .option("--source <dir>", "the tree to audit (default: the workspace)")
    .option("--threat-model <file>", "scope, sources, sinks and sanitizers, as YAML or JSON")
    .option("--predecessor <name>", "the engagement that this one continues, as after a leaked or lost key")
    .option("--break-invariant <id>", "pin policies/ although it breaks this invariant (repeatable)", repeated);

  menu
    .command(
      "submit [file]",
      {
        summary: "put requests through the gate: JSON or JSON Lines, from a file or standard input",
        examples: ["submit --as pattern_scout findings.jsonl"],
      },
      () => import("../commands/submit.js"),
    )
    .requiredOption("--as <principal>", "who is asking");

  menu
    .command(
      "list",
      { summary: "list findings", examples: ["list", "list --severity high,critical --no-withheld"] },
      () => import("../commands/list.js"),
    )
    .option("--severity <list>", `only these: ${SEVERITIES.join(", ")}`, someOf(SEVERITIES))
    .option("--verdict <list>", `only these: ${VERDICTS.join(", ")}`, someOf(VERDICTS))
    .option("--path <glob>", "only in this file, folder or glob")
    .option("--cwe <id>", "only this weakness, such as CWE-89", cweId)
    .option("--withheld", "only those that a handoff would withhold")
    .option("--no-withheld", "only those that it would include");

  menu.command(
    "show <finding>",
    { summary: "show a finding with its evidence and whole history", examples: ["show F-1"] },
    () => import("../commands/show.js"),
  );

  menu
    .command(
      "log",
      { summary: "list journal entries", examples: ["log --decision deny", "log --finding F-1 --json"] },
      () => import("../commands/log.js"),
    )
    .option("--finding <id>", "only about this finding")
    .option("--principal <name>", "only by this principal")
    .option("--action <name>", "only this action")
    .addOption(new Option("--decision <decision>", "only allowed or only denied").choices(["allow", "deny"]))
    .option("--from <seq>", "start at this entry", wholeNumber)
    .option("--limit <count>", "stop after this many", wholeNumber);
}
