import { type Command, InvalidArgumentError } from "commander";
import { type Menu, wholeNumber } from "./menu.js";

export function declareRuns(menu: Menu): void {
  menu.heading("Run the evidence");

  const poc = menu
    .command(
      "poc <finding>",
      { summary: "run a reproducer in the sandbox, and record what it shows", examples: ["poc F-1 --script poc.js"] },
      () => import("../commands/poc.js"),
    )
    .requiredOption(
      "--script <file>",
      "Node or Python; it ends with the line `findgate: reproduced` or `findgate: refuted`",
    );
  addRunOptions(poc, "poc_forge");

  const proveFix = menu
    .command(
      "prove-fix <finding>",
      {
        summary: "run a test on both sides of a patch, and mark the finding fixed if every link holds",
        examples: ["prove-fix F-1 --patch fix.patch --test regression.js --cases cases.json"],
      },
      () => import("../commands/prove-fix.js"),
    )
    .requiredOption("--patch <file>", "a unified diff against the pinned tree")
    .requiredOption("--test <file>", "Node or Python; it fails an assertion before the patch, and passes after")
    .option("--cases <file>", "inputs on which behaviour must not change")
    .option("--before <file>", "what the test prints before the patch")
    .option("--after <file>", "what the test prints after the patch")
    .option("--reproducer <files...>", "the original of a reproducer from whose stored copy a secret was redacted");
  addRunOptions(proveFix, "patcher");

  const compare = menu
    .command(
      "compare <finding>",
      {
        summary: "run the original and a patched copy on the same inputs",
        examples: ["compare F-1 --patch fix.patch --cases cases.json"],
      },
      () => import("../commands/compare.js"),
    )
    .requiredOption("--patch <file>", "a unified diff against the pinned tree")
    .option("--cases <file>", "the inputs, beside the finding's regression cases");
  addRunOptions(compare, "patcher");

  menu
    .command(
      "assess",
      {
        summary: "as the verifier, emit each finding's verdict and write the results",
        examples: ["assess --out results"],
      },
      () => import("../commands/assess.js"),
    )
    .option("--out <dir>", "where to write results and events (default: assessment, in the workspace)")
    .option("--workers <count>", "how many groups of findings to assess at once (default: 4)", upTo(256))
    .option("--verifier <module>", "a verifier of your own, in place of the mechanical one");

  menu
    .command(
      "bundle <finding>",
      {
        summary: "export a finding's chain of evidence, as hashes and outcomes only",
        examples: ["bundle F-1 --out F-1.bundle.json"],
      },
      () => import("../commands/bundle.js"),
    )
    .option("--out <file>", "where to write it (default: standard output)")
    .option("--summary <text>", "one line for the recipient; the finding's own words are not exported")
    .option("--bodies <dir>", "also write the patch and the scripts, for a recipient whom you trust with them");

  menu
    .command(
      "verify-bundle <file>",
      {
        summary: "check a bundle's joins, digests and verdict, and run its witness again",
        examples: [
          "verify-bundle F-1.bundle.json --key acme.pub",
          "verify-bundle F-1.bundle.json --source ../acme --bodies fix.patch regression.js poc.js",
        ],
      },
      () => import("../commands/verify-bundle.js"),
    )
    .option("--key <file>", "the engagement's public key")
    .option("--source <dir>", "the audited tree, for a rerun")
    .option("--bodies <paths...>", "files or folders with the patch and the scripts, under any names");
}

function addRunOptions(command: Command, principal: string): void {
  command
    .option("--timeout <seconds>", "for each run of a script (default: 30)", upTo(600))
    .option("--as <principal>", "who asks", principal);
}

function upTo(most: number): (text: string) => number {
  return (text) => {
    const number = wholeNumber(text);
    if (number >= 1 && number <= most) return number;
    throw new InvalidArgumentError(`Give a number from 1 to ${most}.`);
  };
}
