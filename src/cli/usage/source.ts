import type { Menu } from "./menu.js";

export function declareSource(_menu: Menu): void {}
