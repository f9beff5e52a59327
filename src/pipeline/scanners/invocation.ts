import type { SarifLog } from "../../sarif/parse.js";
import { plural, truncate } from "../../text.js";
import { firstFew } from "../words.js";

/** What findgate saw of a scanner's run. */
export interface Execution {
  readonly scanner: string;
  readonly version: string;
  readonly command: readonly string[];
  readonly exitCode: number | null;
  /** Whatever it printed besides its SARIF. */
  readonly printed: string;
  /** Why the scan cannot be taken as finished. */
  readonly failure: string | undefined;
  /** Files that it was meant to scan and did not, each with the reason. */
  readonly unscanned: readonly string[];
}

const MAX_PRINTED = 64 * 1024;

/**
 * Adds the execution to each run as a SARIF invocation (3.20). One piece of evidence then holds results, version and
 * output, and anyone who reads the log, the gate included, sees that a scan failed or left files out.
 */
export function withExecution(log: SarifLog | undefined, execution: Execution): SarifLog {
  const { scanner, version, command, exitCode, printed, failure, unscanned } = execution;
  const problems = [
    failure,
    unscanned.length > 0 && `${plural(unscanned.length, "file")} not scanned: ${firstFew(unscanned)}.`,
  ];
  const invocation = {
    executionSuccessful: failure === undefined,
    arguments: command,
    ...(exitCode !== null && { exitCode }),
    toolExecutionNotifications: problems.filter(Boolean).map((text) => ({ level: "error", message: { text } })),
    properties: { findgate: { scanner, version, unscanned, printed: truncate(printed, MAX_PRINTED) } },
  };
  const runs = log?.runs ?? [{ tool: { driver: { name: scanner } } }];
  return {
    version: "2.1.0",
    ...log,
    runs: runs.map((run) => ({
      ...run,
      invocations: [invocation, ...(Array.isArray(run.invocations) ? run.invocations : [])],
    })),
  };
}
