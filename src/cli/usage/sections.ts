import { declareAgents } from "./agents.js";
import { declareAnalysis } from "./analysis.js";
import { declareAudit } from "./audit.js";
import { declareEngagement } from "./engagement.js";
import { declareHunt } from "./hunt.js";
import type { Menu } from "./menu.js";
import { declarePolicy } from "./policy.js";
import { declareReport } from "./report.js";
import { declareRuns } from "./runs.js";
import { declareSource } from "./source.js";

/** In the order of `--help`. */
export const SECTIONS: readonly ((menu: Menu) => void)[] = [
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
