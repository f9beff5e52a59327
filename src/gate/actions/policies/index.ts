import { applyPolicies } from "./apply-policies.js";

export const POLICY_ACTIONS = { apply_policies: applyPolicies };
