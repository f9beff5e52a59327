import { type Diagnosis, diagnose } from "../../pipeline/doctor.js";
import { readThreatModelFile } from "../../source/threat-model-file.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { table } from "../table.js";

/** A missing scanner is a gap that a hunt reports, so it fails no check here. */
export async function run({ options, out }: Call<{ readonly threatModel?: string }>): Promise<ExitStatus> {
  const added = options.threatModel === undefined ? [] : (await readThreatModelFile(options.threatModel)).scanners;
  out.progress("Starting each scanner…");
  const diagnosis = await diagnose(added);
  out.result(diagnosis, () => describe(diagnosis));
  return EXIT.done;
}

function describe({ sandbox, scanners }: Diagnosis): string[] {
  const lacking = scanners.filter(({ status, install }) => install && status !== "ready");
  return [
    ...table([
      ["sandbox", sandbox.ok ? "ready" : "missing", sandbox.problem ?? "bubblewrap, with no network"],
      ...scanners.map(({ name, status, version, program, problem }) => [
        name,
        status,
        problem ?? `${version} (${program})`,
      ]),
    ]),
    ...(lacking.length > 0 ? ["", "To install the rest:", ...lacking.map(({ install }) => `  ${install}`)] : []),
  ];
}
