import { FindgateError } from "../errors.js";
import type { ExitStatus } from "./exit.js";
import type { Output } from "./output.js";

export interface GlobalOptions {
  readonly workspace: string;
  readonly engagement?: string;
  readonly store?: string;
  readonly json?: boolean;
}

/** One run of a command, with the arguments and options that its usage declares. */
export interface Call<Options = object, Arguments extends readonly unknown[] = []> {
  readonly args: Arguments;
  readonly options: Options & GlobalOptions;
  readonly out: Output;
}

/** A module in `commands/`. It is loaded only when its command runs, which keeps start-up short. */
export interface Handler {
  run(call: never): Promise<ExitStatus>;
}

/** For options that do not go together, or a value that cannot be meant. */
export function wrongCall(message: string): FindgateError {
  return new FindgateError("input", "wrong-call", message);
}
