// Everything that happens to a request once its entry is durable.
import type { GateEntry } from "../action.js";
import { type Answer, answerOf } from "../answer.js";
import type { Decided } from "./decide.js";

export async function respond({ prepared, entry: decided, policies }: Decided): Promise<Answer> {
  const { request, world } = prepared;
  const isRepeat = typeof decided === "number";
  const entry = isRepeat ? ((await world.gate.entry(decided)) as GateEntry) : decided;
  const answer = answerOf(entry, world.state, isRepeat ? await world.gate.policies(entry.policies) : policies);
  if (entry.decision === "deny" || "problem" in request || !request.action.reply) return answer;

  const result = await request.action.reply(entry, world, request.input);
  return result === undefined ? answer : { ...answer, result };
}
