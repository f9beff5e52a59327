// What callers of `hunt` see. Nothing here may lead to the model SDK's types, which consumers would have to check.
import type { Stage, StageResult } from "../../engagement/hunts.js";
import type { OpenOptions } from "../../gate/open.js";
import type { Report } from "../../report/report.js";
import type { ScanStatus } from "../../sarif/scan.js";
import type { ModelOptions } from "../models/config.js";

export interface HuntOptions extends Omit<OpenOptions, "now" | "source"> {
  /** The tree to audit. */
  readonly source: string;
  /** A threat model file. An engagement that exists must have been opened with the same. */
  readonly threatModel?: string | undefined;
  /** The folder for the handoff. By default, handoff/NAME in the workspace. */
  readonly out?: string | undefined;
  readonly models?: ModelOptions | undefined;
  /** Have a model propose a patch for each reproduced finding. */
  readonly fix?: boolean | undefined;
  /** Start a new hunt even if one is unfinished. */
  readonly restart?: boolean | undefined;
  /** Cancels the hunt, which the next call then resumes. */
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: ((event: HuntEvent) => void) | undefined;
}

export interface HuntSummary {
  readonly engagement: string;
  readonly hunt: string;
  readonly resumed: boolean;
  readonly cancelled: boolean;
  /** Those that have ended, before a resumption too. */
  readonly stages: readonly ({ readonly stage: Stage } & StageResult)[];
  readonly models: readonly {
    readonly model: string;
    readonly calls: number;
    readonly failures: number;
    readonly input_tokens: number;
    readonly output_tokens: number;
  }[];
  readonly warnings: readonly string[];
  /** Null if the hunt was cancelled. */
  readonly report: Report | null;
}

export type HuntEvent =
  | { readonly type: "started"; readonly hunt: string; readonly engagement: string; readonly resumed: boolean }
  | { readonly type: "progress"; readonly stage: Stage; readonly message: string }
  | {
      readonly type: "scanner_ended";
      readonly scanner: string;
      readonly status: ScanStatus | "missing";
      readonly milliseconds: number;
    }
  | ({ readonly type: "stage_ended"; readonly stage: Stage } & StageResult);
