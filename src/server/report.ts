import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { ReportFiles } from "../client/wire.js";
import { FindgateError } from "../errors.js";
import { Refusal } from "./errors.js";
import type { Session } from "./session.js";

/** The signed handoff and its reports, asked for under the caller's name. The server keeps no copy. */
export async function reportFor(session: Session, signal: AbortSignal): Promise<ReportFiles> {
  const { writeReport } = await import("../report/report.js");
  const out = await mkdtemp(join(tmpdir(), "findgate-report-"));
  try {
    const report = await writeReport(session.served.gate, { out, caller: session.caller, signal });
    session.allowance.charge(report.findings + report.withheld);
    const files = report.files.map(async (path) => [basename(path), await readFile(path, "utf8")]);
    return { ...report, files: Object.fromEntries(await Promise.all(files)) };
  } catch (error) {
    throw error instanceof FindgateError && error.code === "denied" ? new Refusal("denied", error.message) : error;
  } finally {
    await rm(out, { recursive: true, force: true });
  }
}
