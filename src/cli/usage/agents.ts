import type { Menu } from "./menu.js";

export function declareAgents(_menu: Menu): void {}
