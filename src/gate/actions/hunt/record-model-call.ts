import * as z from "zod";
import { modelNameOf } from "../../../engagement/hunts.js";
import type { State } from "../../../engagement/state.js";
import { getOrCreate } from "../../../maps.js";
import { defineAction } from "../../action.js";
import { line } from "../../fields.js";
import { sameModelWarning } from "./hunts.js";

const tokens = z.int().nonnegative();

const call = z.strictObject({
  task: line.describe("What the model was working on, such as a finding's id."),
  model: line.describe("`PROVIDER:MODEL`, as it was asked."),
  served_by: line.optional().describe("The model that the provider says answered."),
  input_tokens: tokens,
  output_tokens: tokens,
  estimated: z.boolean().default(false).describe("The provider did not count the tokens."),
  error: line.optional().describe("Why there was no answer."),
  finished: z.boolean().default(false).describe("The model ended its task with this answer."),
});
type Call = z.output<typeof call>;

export interface ModelCallObservation {
  /** The evidence hash of what was sent and received. */
  readonly transcript: string;
  readonly warning?: string;
}

/** The operator records it, not the stage's principal, so that a model cannot write its own record. */
export const recordModelCall = defineAction({
  summary: "Record one request to a model in the running stage of a hunt, with its transcript as evidence.",
  input: call.extend({ transcript: z.record(z.string(), z.unknown()) }),
  permitFirst: true,

  record: ({ transcript: _evidence, ...rest }): Call => rest,
  recorded: call,

  async observe(input, world): Promise<ModelCallObservation> {
    const same = modelOnBothSides(world.state, world.caller.hunt, input);
    return { transcript: await world.keep(input.transcript), ...(same && { warning: sameModelWarning(same) }) };
  },

  facts: ({ hunts }, { hunt }) => ({ yields: hunts.get(hunt)?.id }),

  apply({ hunts }, { hunt: id, input, observed }) {
    const hunt = hunts.get(id);
    if (!hunt) return;
    const use = getOrCreate(hunt.models, input.model, () => ({
      calls: 0,
      failures: 0,
      inputTokens: 0,
      outputTokens: 0,
    }));
    use.calls += 1;
    use.failures += input.error === undefined ? 0 : 1;
    use.inputTokens += input.input_tokens;
    use.outputTokens += input.output_tokens;

    if (!hunt.running) return;
    for (const name of namesOf(input)) hunts.noteAnswer(hunt.running, name);
    if (input.finished) hunt.finishedTasks.add(`${hunt.running} ${input.task}`);
    if (observed.warning) hunts.warnings.add(observed.warning);
  },

  reply: async ({ observed: { transcript, warning } }): Promise<ModelCallObservation> => ({ transcript, warning }),
});

/** What the model that answered is called: by the operator, and by a router that chose it. */
function namesOf({ model, served_by, error }: Call): string[] {
  return error === undefined ? [modelNameOf(model), ...(served_by ? [served_by] : [])] : [];
}

function modelOnBothSides({ hunts }: State, id: string | undefined, input: Call): string | undefined {
  const stage = hunts.get(id)?.running;
  return stage ? namesOf(input).find((name) => hunts.hasArguedAgainst(stage, name)) : undefined;
}
