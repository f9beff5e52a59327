import { MAX_SEED_BYTES, openSeed } from "../../audit/verify-seed.js";
import { readInputFile } from "../../files.js";
import { readVerifierFile } from "../../journal/keys.js";
import { plural } from "../../text.js";
import type { Call } from "../call.js";
import { EXIT, type ExitStatus } from "../exit.js";

export async function run({ args: [file], options, out }: Call<{ key: string }, [string]>): Promise<ExitStatus> {
  const verifier = await readVerifierFile(options.key);
  const { statement, checkpoint } = openSeed(await readInputFile(file, MAX_SEED_BYTES), verifier);
  const { findings, withheld, specifier_hash } = statement.predicate;
  out.result(statement, () => [
    `Verified: ${verifier.name} signed this seed, after ${plural(checkpoint.size, "entry", "entries")}.`,
    `It hands over ${plural(findings.length, "finding")} and withholds ${withheld.length}.`,
    `Specifier hash  ${specifier_hash}`,
    "--json prints the statement. `verify --replay --seed` shows that the journal yields it.",
  ]);
  return EXIT.done;
}
