import type { Menu } from "./menu.js";

export function declareAnalysis(menu: Menu): void {
  menu.heading("Trace and prove");

  menu.command(
    "trace",
    { summary: "follow untrusted input to dangerous calls, and store a finding for each chain", examples: ["trace"] },
    () => import("../commands/trace.js"),
  );

  menu.command(
    "witnesses <finding>",
    { summary: "show what the gate can prove against a finding, or what stops a proof", examples: ["witnesses F-1"] },
    () => import("../commands/witnesses.js"),
  );

  menu.command(
    "triage",
    { summary: "as the advocate, rebut each finding that the gate can prove false", examples: ["triage"] },
    () => import("../commands/triage.js"),
  );
}
