import type { StageResult } from "../../engagement/hunts.js";
import { groupBy } from "../../maps.js";
import { plural } from "../../text.js";
import { type AssessSummary, assess } from "../assess/assess.js";
import { assessmentSchema, mechanicalVerifier, type VerificationTask } from "../assess/verifier.js";
import { BudgetSpent } from "../models/budget.js";
import { ran, type StageContext } from "./context.js";
import { Crew, WORKERS } from "./crew.js";
import { VERIFIER } from "./roles.js";

/** The longest that a timer can wait. A model's time is bounded by its steps and its calls' own timeouts. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** Emits every finding's verdict, with a model's explanation if there is a model. */
export async function verifier(context: StageContext): Promise<StageResult> {
  const { gate, caller, models, signal, onProgress } = context;
  const options = { caller, signal, onProgress };
  if (!models.generator) return ran(...describe(await assess(gate, options), signal));

  const crew = new Crew(context, VERIFIER, models.generator);
  const explanations: Promise<unknown>[] = [];
  const verify = (task: VerificationTask): Promise<unknown> => {
    const explanation = explain(crew, task);
    explanations.push(explanation);
    return explanation;
  };
  const model = { verifier: { name: "model", verify }, workers: WORKERS, timeoutMs: NO_TIMEOUT_MS };
  // `assess` stops waiting when it is cancelled, but the calls in flight must still be recorded.
  const summary = await assess(gate, { ...options, ...model }).finally(() => Promise.allSettled(explanations));
  return crew.result(...describe(summary, signal));
}

async function explain(crew: Crew, task: VerificationTask): Promise<unknown> {
  const { findings, threatModel, code } = task;
  if (findings.every(({ verdict }) => verdict === "false_positive")) return mechanicalVerifier.verify(task);
  try {
    const words = await crew.work({
      name: findings[0].id,
      findings: findings.map(({ id }) => id),
      material: async () => [
        `The finding is ${findings[0].id}.`,
        { findings, threat_model: threatModel },
        await code(),
      ],
      objectTo: (reply) => (assessmentSchema.safeParse(jsonIn(reply)).success ? undefined : "its reply was malformed"),
    });
    return jsonIn(words);
  } catch (error) {
    // Running out of tokens is not an attempt that failed, and must not read as `not_verified`.
    if (error instanceof BudgetSpent) return mechanicalVerifier.verify(task);
    throw error;
  }
}

/** Models wrap JSON in a code fence or a sentence, whatever they are told. */
function jsonIn(reply: string): unknown {
  try {
    return JSON.parse(reply.slice(reply.indexOf("{"), reply.lastIndexOf("}") + 1));
  } catch {
    return reply;
  }
}

function describe({ results, denied }: AssessSummary, signal: AbortSignal | undefined): [string, string[]] {
  signal?.throwIfAborted();
  const byVerdict = groupBy(results, ({ status }) => status);
  const verdicts = [...byVerdict].map(([status, { length }]) => `${length} ${status}`).join(", ");
  return [verdicts || "no findings", denied.length > 0 ? [`The gate denied ${plural(denied.length, "verdict")}.`] : []];
}
