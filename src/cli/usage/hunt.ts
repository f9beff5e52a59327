import type { Menu } from "./menu.js";

export function declareHunt(_menu: Menu): void {}
