export const HUNT_ACTIONS = {};
