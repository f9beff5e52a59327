import type { Table } from "../table.js";
import { STANDARD } from "./standard.js";
import { STORES } from "./stores.js";
import { SYSTEM } from "./system.js";
import { FRAMEWORK, WEB } from "./web.js";

export const JAVA: Table = { rows: [...WEB, ...STORES, ...SYSTEM, ...STANDARD], framework: FRAMEWORK };
