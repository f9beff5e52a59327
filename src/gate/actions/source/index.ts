export const SOURCE_ACTIONS = {};
