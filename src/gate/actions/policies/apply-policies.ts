import * as z from "zod";
import type { Admission } from "../../../engagement/policy-history.js";
import { isOperator } from "../../../engagement/principals.js";
import { sha256Hex } from "../../../journal/hash.js";
import { encodeBundle, MAX_BUNDLE_BYTES, normalizeBundle, POLICY_FILE_NAME } from "../../../policy/bundle.js";
import { PolicyError } from "../../../policy/errors.js";
import { PolicySet } from "../../../policy/policy-set.js";
import { defineAction } from "../../action.js";
import { InvalidRequest } from "../../errors.js";
import { id, sha256 } from "../../fields.js";

const text = z.string().max(MAX_BUNDLE_BYTES);
const fileName = z
  .string()
  .max(255)
  .refine((name) => POLICY_FILE_NAME.test(name), "Expected a file name such as roles.cedar");
const files = z
  .array(z.strictObject({ name: fileName, text }))
  .min(1)
  .max(1_000)
  .refine(
    (all) => new Set(all.map(({ name }) => name.normalize("NFC"))).size === all.length,
    "Expected each file name once",
  );

export const applyPolicies = defineAction({
  summary: "Pin other policies. They decide from the next entry on.",
  input: z.strictObject({
    bundle: z.strictObject({ schema: text.describe("The text of findgate.cedarschema."), files }),
    break_invariants: z
      .array(id)
      .max(100)
      .default([])
      .describe("The ids of the invariants that these policies may break."),
  }),
  permitFirst: true,

  record: ({ bundle, break_invariants }) => ({
    bundle: sha256Hex(encodeBundle(normalizeBundle(bundle))),
    break_invariants,
  }),
  recorded: z.strictObject({ bundle: sha256, break_invariants: z.array(id) }),

  basis: (state) => JSON.stringify([...state.principals.values()].filter(isOperator)),

  async observe(input, world): Promise<Admission> {
    const principals = [...world.state.principals.values()];
    const { admit } = await import("../../policy/admission.js");
    const bundle = normalizeBundle(input.bundle);
    try {
      const admission = await admit(PolicySet.load(bundle), principals, input.break_invariants);
      world.keepRedacted(encodeBundle(bundle));
      return admission;
    } catch (error) {
      throw error instanceof PolicyError ? new InvalidRequest(error.message) : error;
    }
  },

  facts(state, { input }) {
    // Its bytes would not be stored again, and nothing could be decided without them.
    if (state.withdrawn.has(input.bundle))
      throw new InvalidRequest("This bundle was withdrawn as evidence. Change it first.");
    return {};
  },

  apply(state, { seq, input, observed }) {
    state.pinPolicies({ seq, policies: input.bundle, broken_invariants: observed.broken_invariants });
  },

  explain: ({ input, observed }) => [
    `The policies ${input.bundle} are in force.`,
    ...observed.broken_invariants.map(({ id, status }) => `The invariant ${id} is ${status}, and reports will say so.`),
  ],
});
