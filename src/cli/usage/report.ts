import type { Menu } from "./menu.js";

export function declareReport(menu: Menu): void {
  menu.heading("Hand off");

  menu
    .command(
      "report",
      {
        summary: "sign the handoff, and write it with SARIF, Markdown and HTML reports",
        examples: ["report --out handoff"],
      },
      () => import("../commands/report.js"),
    )
    .requiredOption("--out <dir>", "the folder for engagement-seed.json, findings.sarif, report.md and report.html")
    .option("--as <principal>", "who is asking", "reporter");
}
