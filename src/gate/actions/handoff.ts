import * as z from "zod";
import { defineAction } from "../action.js";
import { findingId } from "../fields.js";
import { findingNamed } from "../steps/finding-facts.js";

export const issueSeed = defineAction({
  summary: "Begin a handoff. A report asks this, then `emit_to_seed` for every finding, in one commit.",
  input: z.strictObject({}),
  facts: () => ({}),
});

export const emitToSeed = defineAction({
  summary: "Ask whether a finding belongs in the handoff.",
  input: z.strictObject({ finding: findingId }),
  facts: (state, { input }) => ({ finding: findingNamed(state, input.finding) }),
});
