import { join } from "node:path";
import type { Caller } from "../gate/action.js";
import type { Gate } from "../gate/gate.js";
import { assembleView } from "./assemble.js";
import { writeTogether } from "./folder.js";
import { decideHandoff, signSeed } from "./handoff.js";
import { readReportAssets, renderHtml } from "./html.js";
import { describeLimit } from "./limit-words.js";
import { renderMarkdown } from "./markdown.js";
import { renderSarif } from "./sarif.js";

const FILES = ["engagement-seed.json", "findings.sarif", "report.md", "report.html"] as const;

export interface ReportOptions {
  /** The folder to write to. It is created if need be, and an earlier report in it is replaced. */
  readonly out: string;
  /** Who asks for the handoff: by default the agent `reporter`. */
  readonly caller?: Caller | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((message: string) => void) | undefined;
}

export interface Report {
  readonly engagement: string;
  /** How many findings were handed over, and how many withheld. */
  readonly findings: number;
  readonly withheld: number;
  readonly limits: readonly { readonly code: string; readonly message: string }[];
  readonly checkpoint: string;
  /** The paths of the seed, the SARIF log, the Markdown and the HTML. */
  readonly files: readonly string[];
}

/** Puts the handoff through the gate, and writes the signed seed with its three reports: all of them, or none. */
export async function writeReport(gate: Gate, options: ReportOptions): Promise<Report> {
  const { out, caller = { principal: "reporter", via: "claimed" }, signal, onProgress } = options;
  const begin = (step: string): void => {
    signal?.throwIfAborted();
    onProgress?.(step);
  };
  const assets = await readReportAssets();
  return writeTogether(out, FILES, async (write) => {
    begin("Asking the gate about each finding");
    const handoff = await decideHandoff(gate, caller);
    begin("Signing the seed");
    await write("engagement-seed.json", signSeed(gate.casebook.signer, handoff));
    await write("findings.sarif", renderSarif(handoff));
    begin("Reading the history and the code");
    const view = await assembleView(gate.casebook, handoff);
    begin("Writing the reports");
    await write("report.md", renderMarkdown(view));
    await write("report.html", renderHtml(view, assets));

    const { engagement, findings, withheld, limits } = handoff.contents;
    return {
      engagement,
      findings: findings.length,
      withheld: withheld.length,
      limits: limits.map((limit) => ({ code: limit.code, message: describeLimit(limit) })),
      checkpoint: handoff.checkpoint,
      files: FILES.map((name) => join(out, name)),
    };
  });
}
