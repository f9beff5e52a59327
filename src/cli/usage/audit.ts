import { type Menu, repeated, wholeNumber } from "./menu.js";

const KEY = "the engagement's public key, NAME.pub";

export function declareAudit(menu: Menu): void {
  menu.heading("Audit the record");

  menu
    .command(
      "verify [folder]",
      {
        summary: "check a journal's chain and signature, and with --replay, every decision",
        examples: [
          "verify --key acme.pub",
          "verify received/acme --key acme.pub",
          "verify --key acme.pub --since last-week.checkpoint",
          "verify --key acme.pub --replay --source ../acme --seed handoff/engagement-seed.json",
        ],
      },
      () => import("../commands/verify.js"),
    )
    .option("--key <file>", `${KEY} (default: the workspace's copy)`)
    .option("--seed <file>", "a handoff, which the journal must extend; with --replay, must yield exactly")
    .option("--since <file>", "a checkpoint, seed or receipt from earlier, which the journal must extend")
    .option("--replay", "derive every fact and decision again, and check all evidence")
    .option("--source <dir>", "with --replay: a pinned tree, to check quotes and proofs in (repeatable)", repeated);

  menu
    .command(
      "verify-seed <file>",
      {
        summary: "check a handoff's signature, without the journal",
        examples: ["verify-seed engagement-seed.json --key acme.pub --json"],
      },
      () => import("../commands/verify-seed.js"),
    )
    .requiredOption("--key <file>", KEY);

  menu
    .command(
      "receipt",
      {
        summary: "write one entry with the proof that it is in the journal",
        examples: ["receipt 42 --out 42.tlog-proof"],
      },
      () => import("../commands/receipt.js"),
    )
    .argument("<seq>", "the entry's number, as log shows it", wholeNumber)
    .option("--out <file>", "where to write it (default: standard output)");

  menu
    .command(
      "verify-receipt <file>",
      { summary: "check a receipt, without the journal", examples: ["verify-receipt 42.tlog-proof --key acme.pub"] },
      () => import("../commands/verify-receipt.js"),
    )
    .requiredOption("--key <file>", KEY);

  menu
    .command(
      "withdraw <evidence>",
      {
        summary: "remove an evidence file that a secret slipped into; its hash stays on the record",
        examples: ['withdraw "$HASH" --reason "the scan quotes a database password"'],
      },
      () => import("../commands/withdraw.js"),
    )
    .requiredOption("--reason <text>", "why, without repeating the secret")
    .option("--as <principal>", "who is asking", "operator");

  menu
    .command(
      "close",
      {
        summary: "end the engagement for good; it can still be read, reported and verified",
        examples: ['close --reason "the key leaked"', "init acme-2 --predecessor acme"],
      },
      () => import("../commands/close.js"),
    )
    .option("--reason <text>", "why")
    .option("--as <principal>", "who is asking", "operator");
}
