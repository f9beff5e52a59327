import type { Menu } from "./menu.js";

export function declarePolicy(_menu: Menu): void {}
