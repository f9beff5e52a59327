export const ACCESS_ACTIONS = {};
