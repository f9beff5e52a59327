import { SandboxError } from "../sandbox/errors.js";
import { sandboxProblem } from "../sandbox/run.js";
import type { ScannerSpec } from "../source/scanner-spec.js";
import { findInstallation } from "./scanners/installation.js";
import { askVersion } from "./scanners/run.js";
import type { Scanner } from "./scanners/scanner.js";
import { scannersOf } from "./scanners/table.js";

export interface ScannerHealth {
  readonly name: string;
  /** `limited`: it runs, but lacks something for some of its files. `broken`: it is there, and does not start. */
  readonly status: "ready" | "limited" | "broken" | "missing";
  readonly scans: readonly string[];
  readonly program?: string;
  readonly version?: string;
  readonly problem?: string;
  readonly install?: string | undefined;
}

export interface Diagnosis {
  readonly sandbox: { readonly ok: boolean; readonly problem?: string | undefined };
  readonly scanners: readonly ScannerHealth[];
}

/** What a hunt could use on this machine. Each scanner is started, in the sandbox as a hunt would start it. */
export async function diagnose(added: readonly ScannerSpec[] | undefined): Promise<Diagnosis> {
  const problem = await sandboxProblem();
  const scanners = await Promise.all(scannersOf(added).map(examine));
  return { sandbox: { ok: problem === undefined, problem }, scanners };
}

async function examine(scanner: Scanner): Promise<ScannerHealth> {
  const { name, files: scans, install } = scanner;
  const installation = findInstallation(scanner, {});
  if ("missing" in installation) return { name, status: "missing", scans, problem: installation.missing, install };

  const { program, blindTo } = installation;
  const asked = await askVersion(scanner, installation, { hidden: [] }).catch((error: unknown) => {
    if (!(error instanceof SandboxError)) throw error;
    return { problem: error.code === "no-sandbox" ? "It runs only in the sandbox." : error.message };
  });
  if ("problem" in asked) return { name, status: "broken", scans, program, ...asked, install };
  if (!blindTo) return { name, status: "ready", scans, program, ...asked };
  const problem = `it cannot scan ${blindTo.files.join(" ")} without ${blindTo.lacks}`;
  return { name, status: "limited", scans, program, ...asked, problem, install };
}
