import type { Command } from "commander";
import { type Menu, repeated, wholeNumber } from "./menu.js";

export function declarePolicy(menu: Menu): void {
  menu.heading("Policies and storage");
  declareReview(
    menu.group("policy", {
      summary: "check, test, explain, compare and apply the Cedar policies",
      examples: ["policy check", "policy diff"],
    }),
  );
  declareStorage(menu);
}

function inFolder(command: Command): Command {
  return command.option("--policies <dir>", "the folder to read (default: the workspace's policies/)");
}

function declareReview(menu: Menu): void {
  inFolder(
    menu.command(
      "check",
      {
        summary: "parse, validate and check the layout of the policies, then prove or break each invariant",
        examples: ["policy check", "policy check --pinned"],
      },
      () => import("../commands/policy/check.js"),
    ),
  )
    .option("--pinned", "also fail if the folder is not what is in force")
    .option("--write", "lay the files out with Cedar's formatter first");

  inFolder(
    menu.command(
      "test [files...]",
      {
        summary: "run cases from YAML or JSON files (default: tests.yaml in the folder, else findgate's own)",
        examples: ["policy test", "policy test cases.yaml"],
      },
      () => import("../commands/policy/test.js"),
    ),
  );

  inFolder(
    menu.command(
      "explain",
      {
        summary: "show who may do what on which facts, or why one entry was allowed or denied",
        examples: ["policy explain", "policy explain --action store_finding", "policy explain 12"],
      },
      () => import("../commands/policy/explain.js"),
    ),
  )
    .argument("[seq]", "an entry of the journal", wholeNumber)
    .option("--action <name>", "only this action, with each rule's sentence")
    .option("--pinned", "the policies in force, instead of the folder");

  inFolder(
    menu.command(
      "diff",
      {
        summary: "show which decisions would flip, and which findings would enter or leave the handoff",
        examples: ["policy diff"],
      },
      () => import("../commands/policy/diff.js"),
    ),
  );

  inFolder(
    menu.command(
      "apply",
      {
        summary: "pin the edited policies, through the gate",
        examples: ["policy apply", "policy apply --break-invariant nothing-withheld-without-cause"],
      },
      () => import("../commands/policy/apply.js"),
    ),
  )
    .option("--as <principal>", "who is asking", "operator")
    .option("--break-invariant <id>", "pin them although they break this invariant (repeatable)", repeated);
}

function declareStorage(menu: Menu): void {
  menu
    .command(
      "export",
      {
        summary: "write a checked copy of the journal, with its public key and policies, for an auditor",
        examples: ["export --store postgres://gate@db/audits --out for-auditor"],
      },
      () => import("../commands/export.js"),
    )
    .requiredOption("--out <dir>", "a new or empty folder; it becomes a workspace without the private key");

  const store = menu.group("store", {
    summary: "set up a PostgreSQL database, and move engagements into it",
    examples: ["store setup --store postgres://owner@db/audits --writer gate"],
  });
  store
    .command(
      "setup",
      {
        summary: "create the tables, and grant existing roles the least that they need",
        examples: ["store setup --store postgres://owner@db/audits --writer gate", "store setup --writer gate --print"],
      },
      () => import("../commands/store/setup.js"),
    )
    .option("--writer <role>", "the role that gate servers use")
    .option("--reader <role>", "a role that may only read")
    .option("--print", "print the SQL instead of running it");
  store.command(
    "import",
    {
      summary: "move an engagement from the workspace's journal/ into the database",
      examples: ["store import --store postgres://gate@db/audits"],
    },
    () => import("../commands/store/import.js"),
  );
}
