// The action table as tools for a model. MCP clients and the model roles of a hunt get the very same ones.
import * as z from "zod";
import type { Principal } from "../../engagement/principals.js";
import type { PolicySet } from "../../policy/policy-set.js";
import { ACTIONS } from "../actions/index.js";
import { MAX_BATCH } from "./batch.js";
import { BATCH, type Tool } from "./tool-call.js";
import { couldAllow } from "./tool-fit.js";

const IDEMPOTENCY_KEY = {
  type: "string",
  description: "Any unique text. Sending the request again with it gives the first answer, and records nothing twice.",
};

let actionTools: readonly Tool[] | undefined;

/** One tool for each action, named as the action. */
export function allTools(): readonly Tool[] {
  actionTools ??= Object.entries(ACTIONS).map(([name, { summary, input, readOnly: read_only = false }]) => {
    const { $schema: _, ...schema } = z.toJSONSchema(input, {
      io: "input",
      unrepresentable: "any",
      override: simplify,
    });
    const properties = { ...schema.properties, ...(!read_only && { idempotency_key: IDEMPOTENCY_KEY }) };
    return { name, description: summary, input_schema: { ...schema, type: "object", properties }, read_only };
  });
  return actionTools;
}

/** Leaves out what costs a model tokens and tells it nothing, or what some hosts cannot compile. The gate checks it all. */
function simplify({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.format !== undefined || jsonSchema.pattern?.includes("\\p{")) delete jsonSchema.pattern;
}

/** The tools that the policies could ever allow this principal. It may call the others too: the gate decides. */
export function toolsFor(policies: PolicySet, principal: Principal): Tool[] {
  const fitting = allTools().filter(({ name }) => couldAllow(policies, name, principal));
  return fitting.length === 0 ? [] : [...fitting, batchOf(fitting)];
}

function batchOf(tools: readonly Tool[]): Tool {
  const action = { type: "string", enum: tools.map(({ name }) => name) };
  const request = { type: "object", properties: { action }, required: ["action"], additionalProperties: true };
  return {
    name: BATCH,
    description:
      `Make up to ${MAX_BATCH} calls at once. Each request is {"action": a tool's name, …its arguments}. ` +
      "They are decided in order, each on its own: a denial does not stop the rest.",
    input_schema: {
      type: "object",
      properties: {
        requests: { type: "array", items: request, minItems: 1, maxItems: MAX_BATCH },
        idempotency_key: IDEMPOTENCY_KEY,
      },
      required: ["requests"],
    },
    read_only: tools.every(({ read_only }) => read_only),
  };
}
