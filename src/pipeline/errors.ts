import { FindgateError } from "../errors.js";

export type PipelineErrorCode =
  | "invalid-model"
  | "invalid-model-file"
  | "missing-api-key"
  | "other-tree"
  | "tree-changed"
  | "other-threat-model"
  | "denied";

export class PipelineError extends FindgateError<PipelineErrorCode> {
  override readonly name = "PipelineError";

  constructor(code: PipelineErrorCode, message: string, options?: ErrorOptions) {
    super("input", code, message, options);
  }
}
