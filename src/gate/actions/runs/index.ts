export const RUN_ACTIONS = {};
