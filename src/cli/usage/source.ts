import type { Command } from "commander";
import type { Menu } from "./menu.js";

export function declareSource(menu: Menu): void {
  menu.heading("Import scans and follow the code");

  withScanOptions(
    menu.command(
      "import <files...>",
      {
        summary: "put a scanner's SARIF results through the gate",
        examples: ["import bandit.sarif eslint.sarif", "import --dry-run --strip-prefix /builds/acme scan.sarif"],
      },
      () => import("../commands/import.js"),
    ),
  )
    .option("--dry-run", "say what would happen, and write nothing")
    .option("--partial", "the scans cover only part of the tree, so they mark no finding absent")
    .option("--as <principal>", "who is importing", "static_hunter");
}

function withScanOptions(command: Command): Command {
  const collect = (prefix: string, earlier: readonly string[] = []): string[] => [...earlier, prefix];
  return command
    .option("--strip-prefix <folder>", "the folder that stood for the tree where the scan ran (repeatable)", collect)
    .option("--category <name>", "tells these scans from others by the same tool that look at other things");
}
