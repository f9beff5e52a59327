import * as z from "zod";
import type { CodeMap } from "../../../analysis/results.js";
import { defineAction } from "../../action.js";

export interface CodeMapObservation {
  /** The evidence hash of the whole map. */
  readonly map: string;
  readonly languages: CodeMap["languages"];
}

export const recordCodeMap = defineAction({
  summary: "Have the gate map the pinned tree: its languages, its routes, and the files that it cannot analyse.",
  input: z.strictObject({}),
  permitFirst: true,

  async observe(_input, world): Promise<CodeMapObservation> {
    const map = await (await world.pinned()).analyst.map();
    return { map: await world.keep(map), languages: map.languages };
  },

  facts: () => ({}),

  async reply({ observed }, world): Promise<CodeMap> {
    return JSON.parse(new TextDecoder().decode(await world.gate.evidence(observed.map)));
  },
});
