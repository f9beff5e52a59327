import { CommanderError } from "commander";
import { errnoOf, FindgateError, messageOf } from "../errors.js";
import { EXIT, type ExitStatus } from "./exit.js";
import { Output } from "./output.js";
import { buildProgram } from "./usage/program.js";

export async function main(argv: readonly string[]): Promise<ExitStatus> {
  let status: ExitStatus = EXIT.done;
  const output = new Output();
  const program = buildProgram(output, (result) => {
    status = result;
  });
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
