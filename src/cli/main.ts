import { Command, CommanderError, Option } from "commander";
import { errnoOf, FindgateError, messageOf } from "../errors.js";
import { printableLines } from "../text.js";
import { VERSION } from "../version.js";
import { EXIT, type ExitStatus } from "./exit.js";
import { Output } from "./output.js";
import { Menu } from "./usage/menu.js";
import { SECTIONS } from "./usage/sections.js";

const FOOTER = `
Example:
  findgate init acme --source ../acme
  findgate import scan.sarif
  findgate report --out handoff
  findgate verify --seed handoff/engagement-seed.json

Exit status: 0 done, 1 a check failed or the journal is damaged, 2 wrong call or unusable input, 3 denied.`;

export async function main(argv: readonly string[]): Promise<ExitStatus> {
  let status: ExitStatus = EXIT.done;
  const output = new Output();
  const program = new Command("findgate")
    .description("Keeps the record of a security audit: a default-deny gate, a signed journal and a signed handoff.")
    .version(VERSION)
    .option("--workspace <dir>", "the folder with policies/, keys/ and journal/", ".")
    .option("--engagement <name>", "which engagement (default: the only one)")
    .addOption(new Option("--store <url>", "keep the journal in this PostgreSQL database").env("FINDGATE_STORE"))
    .option("--json", "write results as JSON")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(printableLines(text)) })
    .showHelpAfterError("Add --help to see how it is used.")
    .addHelpText("after", FOOTER)
    .exitOverride();

  const menu = new Menu(program, output, (result) => {
    status = result;
  });
  for (const declare of SECTIONS) declare(menu);

  try {
    await program.parseAsync(argv, { from: "user" });
    return status;
  } catch (error) {
    return report(error, output);
  }
}

function report(error: unknown, output: Output): ExitStatus {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  if (error instanceof Error && error.name === "AbortError") {
    output.error("Cancelled. What was acknowledged is in the journal.");
    return EXIT.cancelled;
  }
  if (error instanceof FindgateError) {
    output.error(error.message);
    if (error.code === "denied") return EXIT.denied;
    return error.kind === "input" ? EXIT.usage : EXIT.failed;
  }
  if (process.env.FINDGATE_DEBUG) throw error;
  const hint = errnoOf(error) ? "" : "\nThis is a fault in findgate. Set FINDGATE_DEBUG=1 to see where.";
  output.error(`${messageOf(error)}${hint}`);
  return EXIT.failed;
}
