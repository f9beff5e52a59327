import type { Menu } from "./menu.js";

export function declareRuns(_menu: Menu): void {}
