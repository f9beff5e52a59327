import { Command, Option } from "commander";
import { printableLines } from "../../text.js";
import { VERSION } from "../../version.js";
import type { ExitStatus } from "../exit.js";
import type { Output } from "../output.js";
import { declareAgents } from "./agents.js";
import { declareAnalysis } from "./analysis.js";
import { declareAudit } from "./audit.js";
import { declareEngagement } from "./engagement.js";
import { declareHunt } from "./hunt.js";
import { Menu } from "./menu.js";
import { declarePolicy } from "./policy.js";
import { declareReport } from "./report.js";
import { declareRuns } from "./runs.js";
import { declareSource } from "./source.js";

/** In the order of `--help`. */
const SECTIONS = [
  declareEngagement,
  declareSource,
  declareAnalysis,
  declareRuns,
  declareHunt,
  declareReport,
  declareAudit,
  declarePolicy,
  declareAgents,
];

const FOOTER = `
Example:
  findgate init acme --source ../acme
  findgate import scan.sarif
  findgate report --out handoff
  findgate verify --seed handoff/engagement-seed.json

Exit status: 0 done, 1 a check failed or the journal is damaged, 2 wrong call or unusable input, 3 denied.`;

/** The whole command line. `finish` is given the exit status of the command that ran. */
export function buildProgram(output: Output, finish: (status: ExitStatus) => void): Command {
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

  const menu = new Menu(program, output, finish);
  for (const declare of SECTIONS) declare(menu);
  return program;
}
