import type { Menu } from "./menu.js";

export function declareReport(_menu: Menu): void {}
