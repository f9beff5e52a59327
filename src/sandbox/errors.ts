import { FindgateError } from "../errors.js";

export type SandboxErrorCode =
  /** There is no working sandbox, so nothing ran. */
  | "no-sandbox"
  | "no-interpreter"
  | "hidden-mount"
  | "process-left"
  | "patch-malformed"
  | "patch-leaves-tree"
  | "patch-does-not-apply";

export class SandboxError extends FindgateError<SandboxErrorCode> {
  override readonly name = "SandboxError";
}

export function noSandbox(cause: string): SandboxError {
  return new SandboxError(
    "fault",
    "no-sandbox",
    `Nothing was run, because there is no working sandbox: ${cause}. findgate needs Linux with bubblewrap 0.8 or ` +
      "later and util-linux (apt-get install bubblewrap util-linux), and permission to create user namespaces.",
  );
}
