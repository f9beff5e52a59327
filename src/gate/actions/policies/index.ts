export const POLICY_ACTIONS = {};
