import { plural, truncate } from "../text.js";
import { type Node, node, nodes, text } from "./loose.js";
import { readMessage } from "./message.js";
import type { ScanStatus } from "./scan.js";

const MAX_LISTED_ERRORS = 5;

/** Whether a run can be taken to have looked at everything (SARIF 3.14.23, 3.20.14, 3.20.21). */
export function readStatus(run: Node, tool: string): { status: ScanStatus; problems: string[] } {
  const invocations = nodes(run.invocations);
  const reports = (success: boolean): boolean =>
    invocations.some(
      ({ executionSuccessful }) => executionSuccessful === success || executionSuccessful === `${success}`,
    );
  const failures: string[] = [];
  if (reports(false)) failures.push(`${tool} reports that its run failed.`);
  if (node(run.externalPropertyFileReferences).results) {
    failures.push(`${tool} keeps results in external property files, which findgate does not read.`);
  } else if (!Array.isArray(run.results) && !reports(true) && !reports(false)) {
    failures.push(`${tool} gave no list of results, which in SARIF means that its analysis did not start.`);
  }

  const errors = invocations
    .flatMap((call) => [...nodes(call.toolExecutionNotifications), ...nodes(call.toolConfigurationNotifications)])
    .filter(({ level }) => level === "error");
  const problems = [...failures, ...errors.slice(0, MAX_LISTED_ERRORS).map((error) => `${tool}: ${describe(error)}`)];
  if (errors.length > MAX_LISTED_ERRORS) {
    problems.push(`${tool} reports ${plural(errors.length - MAX_LISTED_ERRORS, "more error")}.`);
  }
  if (failures.length > 0) return { status: "failed", problems };
  return { status: errors.length > 0 ? "partial" : "complete", problems };
}

function describe(notification: Node): string {
  const said =
    readMessage(notification.message) ??
    text(node(notification.exception).message) ??
    text(node(notification.descriptor).id) ??
    "an error with no message";
  const file = text(node(node(nodes(notification.locations)[0]?.physicalLocation).artifactLocation).uri);
  return truncate(`${file ? `${file}: ` : ""}${said}`.replace(/\s+/g, " "), 300);
}
