import type { Menu } from "./menu.js";

export function declareAudit(_menu: Menu): void {}
