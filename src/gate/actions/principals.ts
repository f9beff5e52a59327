import * as z from "zod";
import { isOperator } from "../../engagement/principals.js";
import type { State } from "../../engagement/state.js";
import { defineAction } from "../action.js";
import { InvalidRequest } from "../errors.js";
import { name } from "../fields.js";

export const setPrincipal = defineAction({
  summary: "Add a principal, or replace the kind and roles of one.",
  input: z.strictObject({ name, kind: z.enum(["agent", "person"]), roles: z.array(name).max(100) }),

  facts: (state, { input }) => ({
    context: { operator_remains: isOperator(input) || hasOtherOperator(state, input.name) },
  }),

  apply(state, { input }) {
    state.principals.set(input.name, { ...input, roles: [...new Set(input.roles)] });
  },

  explain: ({ decision, input }) =>
    decision === "allow" ? [`The ${input.kind} ${input.name} has the roles: ${input.roles.join(", ") || "none"}.`] : [],
});

export const removePrincipal = defineAction({
  summary: "Remove a principal. What it recorded stays on the record.",
  input: z.strictObject({ name }),

  facts(state, { input }) {
    if (!state.principals.has(input.name)) throw new InvalidRequest(`There is no principal ${input.name}.`);
    return { context: { operator_remains: hasOtherOperator(state, input.name) } };
  },

  apply(state, { input }) {
    state.principals.delete(input.name);
    state.tokens.revokeAll(input.name);
  },

  explain: ({ decision, input }) => (decision === "allow" ? [`${input.name} is removed.`] : []),
});

function hasOtherOperator(state: State, name: string): boolean {
  return [...state.principals.values()].some((principal) => principal.name !== name && isOperator(principal));
}
